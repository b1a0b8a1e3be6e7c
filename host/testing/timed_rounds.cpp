#include "timed_rounds.hpp"

#include "bridge/callbacks.hpp"
#include "clock.hpp"
#include "plan/rounds.hpp"

#include <davit/text.hpp>

#include <algorithm>
#include <atomic>

namespace davit::offline {
namespace {

using Outcome = controller::Result::Kind;

// A plugin asks for the time without naming its instance, so a process can have only one such clock.
constinit std::atomic<bool> clock_is_taken = false;
constinit std::atomic<Time> clock_time{Time()};

// The work queues count in instants of the steady clock, whose epoch is arbitrary.
os::Instant instant_now() {
  return os::Instant(clock_time.load().time_since_epoch());
}

void move_clock_to(os::Instant instant) {
  clock_time =
      std::max(clock_time.load(), Time(std::chrono::ceil<Time::duration>(instant.time_since_epoch())));
}

std::string title_of(const davit_controller& controller, const Key& key) {
  return concat(controller.options.name, " ", key.to_string());
}

}  // namespace

TimedRounds::TimedRounds() {
  if (clock_is_taken.exchange(true))
    throw Error(Code::Invalid, "only one OfflineCluster may exist at a time");
  // A Kubernetes timestamp has whole seconds, so a deadline that is computed from one is then met exactly.
  clock_time = std::chrono::floor<std::chrono::seconds>(now());
  detail::use_clock([] { return clock_time.load(); });
}

TimedRounds::~TimedRounds() {
  detail::use_clock(nullptr);
  clock_is_taken = false;
}

void TimedRounds::advance(plan::LocalHost& host, os::Duration duration) {
  constexpr std::size_t most_stops = 100'000;
  const os::Instant end = instant_now() + duration;
  for (std::size_t stops = 0; stops < most_stops; ++stops) {
    settle(host);
    if (instant_now() >= end) return;
    os::Instant next = end;
    for (const auto& [name, queue] : queues_) {
      // A key that is due and has not run belongs to a controller that cannot start.
      if (queue.next_due() > instant_now()) next = std::min(next, queue.next_due());
    }
    move_clock_to(next);
  }
  throw Error(Code::Failed,
              concat("more than ", most_stops, " timers are due within ", format_duration(duration)));
}

void TimedRounds::settle(plan::LocalHost& host) {
  constexpr std::size_t most_reconciles = 100'000;
  constexpr std::size_t most_named = 5;
  for (std::size_t rounds = 1, reconciles = 0;; ++rounds) {
    host.filler.catch_up({});
    std::vector<std::string> ran = run_round(host);
    if (ran.empty()) return;
    reconciles += ran.size();
    if (rounds <= plan::Rounds::most_rounds && reconciles <= most_reconciles) continue;

    ran.resize(std::min(ran.size(), most_named));
    for (std::string& title : ran) {
      if (const auto failure = failures_.find(title); failure != failures_.end())
        title += concat(" (", failure->second, ")");
    }
    throw Error(Code::Failed, concat("not settling: after ", rounds - 1,
                                     " rounds, these keys are still reconciled: ", join(ran, ", ")));
  }
}

std::vector<std::string> TimedRounds::run_round(plan::LocalHost& host) {
  std::vector<std::string> ran;
  for (bridge::Instance& plugin : host.plugins) {
    if (plugin.state() != bridge::Instance::State::Running) continue;
    for (davit_controller& controller : plugin.handles().controllers) {
      controller::WorkQueue& queue = refill(controller);
      if (!plan::has_synced_caches(plugin, controller)) continue;
      std::vector<controller::WorkQueue::Item> due;
      while (auto item = queue.take(instant_now())) due.push_back(std::move(*item));
      for (const controller::WorkQueue::Item& item : due) {
        controller::Result result = reconcile(plugin, controller, item);
        // The pause for a loop is measured on the real clock, and would make a loop look settled.
        result.pause = {};
        queue.finish(item, result, instant_now());
        if (result.kind == Outcome::Conflict) queue.add(item.key, item.priority, {}, instant_now());
        ran.push_back(title_of(controller, item.key));
      }
    }
  }
  return ran;
}

controller::WorkQueue& TimedRounds::refill(davit_controller& controller) {
  const std::string& name = controller.options.name;
  controller::WorkQueue& queue = queues_.try_emplace(name, controller.options.retries).first->second;
  for (controller::WorkQueue::Item& item : controller.running->take_due())
    queue.add(item.key, item.priority, {}, instant_now(), std::move(item.cause));
  const std::scoped_lock lock(timers_mutex_);
  for (const Timer& timer : timers_) {
    if (timer.controller == name) queue.add(timer.key, 0, timer.due - instant_now(), instant_now());
  }
  std::erase_if(timers_, [&](const Timer& timer) { return timer.controller == name; });
  return queue;
}

controller::Result TimedRounds::reconcile(bridge::Instance& plugin, davit_controller& controller,
                                          const controller::WorkQueue::Item& item) {
  controller::Result result;
  try {
    if (plan::is_in_selected_namespace(plugin, item.key))
      result =
          bridge::reconcile(plugin, controller, item, os::CancelScope().within(controller.options.timeout));
  } catch (const std::exception& error) {
    result = {.kind = Outcome::Error, .message = error.what()};
  }
  if (result.kind == Outcome::Done || result.kind == Outcome::RequeueAfter) {
    failures_.erase(title_of(controller, item.key));
  } else {
    failures_[title_of(controller, item.key)] = result.message;
  }
  return result;
}

void TimedRounds::add_timer(const std::string& controller, const Key& key, os::Duration delay) {
  const std::scoped_lock lock(timers_mutex_);
  timers_.push_back({controller, key, instant_now() + delay});
}

void TimedRounds::clear() {
  queues_.clear();
  failures_.clear();
  const std::scoped_lock lock(timers_mutex_);
  timers_.clear();
}

std::vector<std::string> TimedRounds::errors() const {
  std::vector<std::string> errors;
  errors.reserve(failures_.size());
  for (const auto& [title, message] : failures_) errors.push_back(concat(title, ": ", message));
  return errors;
}

}  // namespace davit::offline
