#include "controller/controller.hpp"

#include "telemetry/log.hpp"
#include "telemetry/metrics.hpp"

#include <davit/text.hpp>
#include <davit/time.hpp>

#include <algorithm>
#include <cmath>
#include <system_error>
#include <utility>
#include <vector>

namespace davit::controller {
namespace {

constexpr std::chrono::duration<double> rate_window = std::chrono::minutes(1);

}  // namespace

Controller::Controller(Options options, Reconcile reconcile, telemetry::Metrics& metrics)
    : options_(std::move(options)),
      reconcile_(std::move(reconcile)),
      metrics_(options_.name, options_.workers),
      exposed_(metrics.expose(metrics_.registry(), [this] { refresh_metrics(); })) {}

Controller::~Controller() {
  request_stop();
}

void Controller::enqueue(const Key& key, std::int32_t priority, os::Duration delay, Cause cause) {
  if (cause.is_fresh_change()) loop_detector_.note_trigger(key, cause.object);
  const std::scoped_lock lock(mutex_);
  const os::Instant now = os::Clock::now();
  const os::Instant was_due = queue_.next_due();
  if (queue_.add(key, priority, delay, now, std::move(cause))) metrics_.added();
  if (queue_.next_due() != was_due) find_worker(now);
}

os::Cleanup Controller::count_as_writer(const Key& key, std::size_t write_limit) {
  if (write_limit == 0) return {};
  const std::scoped_lock lock(mutex_);
  // Half as many again as the limit are enough to fill a slot as soon as it is free.
  queue_.begin_write(key, (write_limit * 3 + 1) / 2);
  return os::Cleanup([this, &key] {
    const std::scoped_lock ending(mutex_);
    // The workers that were writing may all go on to something slow, so the queue may now need another
    // worker.
    if (queue_.end_write(key)) find_worker(os::Clock::now());
  });
}

os::Duration Controller::note_effects(const Key& key, std::int64_t generation,
                                      const std::vector<LoopDetector::Write>& writes) {
  const auto [pause, found] = loop_detector_.finish(key, generation, writes, os::Clock::now());
  if (found) {
    log::warning("a key keeps writing in a loop, and is slowed down",
                 {{"controller", options_.name},
                  {"key", key.to_string()},
                  {"object", found->object},
                  {"fields", davit::join(found->fields, ", ")}});
  }
  return pause;
}

void Controller::prune_idle_keys() {
  const os::Instant now = os::Clock::now();
  loop_detector_.loops(now);
  own_warnings_.prune(now);
}

std::vector<WorkQueue::Item> Controller::take_due() {
  const std::scoped_lock lock(mutex_);
  const os::Instant now = os::Clock::now();
  std::vector<WorkQueue::Item> items;
  while (auto item = queue_.take(now)) {
    queue_.finish(*item, {}, now);
    items.push_back(std::move(*item));
  }
  return items;
}

void Controller::start(Prerequisites prerequisites) {
  threads_.spawn(options_.name, [this, prerequisites = std::move(prerequisites)] {
    if (!prerequisites(os::CancelScope(stop_.get_token()))) return;
    log::info("controller started", {{"controller", options_.name}, {"workers", concat(options_.workers)}});
    {
      const std::scoped_lock lock(mutex_);
      workers_ = 1;
    }
    work();
  });
}

void Controller::request_stop() {
  stop_.request_stop();
  const std::scoped_lock lock(mutex_);
  for (std::condition_variable* idle : idle_) idle->notify_one();
}

bool Controller::join(const os::CancelScope& scope) {
  return threads_.join(scope);
}

void Controller::work() {
  std::unique_lock lock(mutex_);
  worker_starting_ = false;
  while (!stop_.stop_requested()) {
    const os::Instant now = os::Clock::now();
    if (const auto item = queue_.take(now)) {
      find_worker(now);
      const auto current = runs_.insert(runs_.end(), {&item->key, now});
      lock.unlock();
      const Result result = run(*item);
      lock.lock();
      const os::Instant ended = os::Clock::now();
      report_if_timed_out(*current, ended);
      runs_.erase(current);
      count(result, ended);
      queue_.finish(*item, result, ended);
    } else if (!wait_for_work(lock)) {
      break;
    }
  }
  --workers_;
}

// Waits until a key is due. Returns false if this worker has been idle for so long that it should end.
bool Controller::wait_for_work(std::unique_lock<std::mutex>& lock) {
  std::condition_variable wake;
  const auto place = idle_.insert(idle_.end(), &wake);
  const os::Instant idle_until = os::Clock::now() + options_.idle_lifetime;
  bool stays = true;
  while (!stop_.stop_requested()) {
    const os::Instant now = os::Clock::now();
    const bool last = idle_.back() == &wake;
    if (last && queue_.next_due() <= now) break;
    if (!last && idle_until <= now) {
      stays = false;
      break;
    }
    // The last idle worker also wakes periodically, since another may have become the last.
    wake.wait_until(lock, last ? std::min(queue_.next_due(), now + options_.idle_lifetime) : idle_until);
  }
  idle_.erase(place);
  return stays;
}

// Wakes or starts a worker, if one is needed to take the next key when it is due.
void Controller::find_worker(os::Instant now) {
  const os::Instant due = queue_.next_due();
  if (due == os::Instant::max() || stop_.stop_requested()) return;
  if (!idle_.empty()) {
    if (due < now + options_.idle_lifetime) idle_.back()->notify_one();
    return;
  }
  if (worker_starting_ || workers_ == 0 || workers_ >= options_.workers) return;
  try {
    threads_.spawn(options_.name, [this] { work(); });
    ++workers_;
    worker_starting_ = true;
  } catch (const std::system_error& error) {
    log::debug("cannot start another worker", {{"controller", options_.name}, {"error", error.what()}});
  }
}

Result Controller::run(const WorkQueue::Item& item) {
  const os::Instant began = os::Clock::now();
  const os::CancelScope scope = os::CancelScope(stop_.get_token()).within(options_.timeout);
  Result result;
  try {
    result = reconcile_(item, scope);
  } catch (const std::exception& error) {
    result = {.kind = Result::Kind::Error, .message = error.what(), .panicked = true};
  }
  const os::Instant ended = os::Clock::now();
  metrics_.finished(item, result, ended - began, ended >= scope.deadline());

  if (result.kind != Result::Kind::Done && result.kind != Result::Kind::RequeueAfter) {
    const bool expected = result.kind == Result::Kind::Conflict || scope.cancelled();
    const std::string key = item.key.to_string();
    log::write(expected ? log::Level::Debug : log::Level::Error, "reconcile failed",
               {{{"controller", options_.name}, {"key", key}, {"error", result.message}}});
  }
  if (!scope.cancelled()) track_failure(item, result);
  return result;
}

void Controller::track_failure(const WorkQueue::Item& item, const Result& result) {
  {
    const std::scoped_lock lock(mutex_);
    const os::Instant now = os::Clock::now();
    failing_.note(item, result, now);
    if (!result.record_warning || !failing_.take_warning(item.key, now)) return;
  }
  try {
    result.record_warning();
  } catch (const std::exception& error) {
    log::debug("cannot record an event", {{"controller", options_.name}, {"error", error.what()}});
  }
}

void Controller::count(const Result& result, os::Instant now) {
  ++reconciles_;
  if (result.is_error()) ++errors_;
  rate_ = rate_at(now) + 1 / rate_window.count();
  rated_ = now;
}

double Controller::rate_at(os::Instant now) const {
  return rate_ * std::exp((rated_ - now) / rate_window);
}

void Controller::report_if_timed_out(Run& run, os::Instant now) const {
  if (now - run.since < options_.timeout || std::exchange(run.reported, true)) return;
  log::error("a reconcile timed out, and is cancelled", {{"controller", options_.name},
                                                         {"key", run.key->to_string()},
                                                         {"deadline", format_duration(options_.timeout)}});
}

void Controller::report_timeouts() {
  const std::scoped_lock lock(mutex_);
  for (Run& one : runs_) report_if_timed_out(one, os::Clock::now());
}

Controller::Status Controller::status() {
  const std::scoped_lock lock(mutex_);
  const os::Instant now = os::Clock::now();
  Status status{.started = workers_ > 0,
                .running = runs_.size(),
                .reconciles = reconciles_,
                .errors = errors_,
                .rate = rate_at(now),
                .loops = loop_detector_.loops(now),
                .failing = failing_.list(Status::most_listed, now)};
  status.loop_count = status.loops.size();
  std::ranges::sort(status.loops, {}, &LoopDetector::Loop::since);
  status.loops.resize(std::min(status.loop_count, Status::most_listed));
  for (const auto& [priority, depth] : queue_.depths(now)) status.due += depth;
  for (const Run& one : runs_) {
    if (now - one.since >= options_.timeout) status.overdue.push_back(*one.key);
  }
  return status;
}

std::map<std::string, WorkQueue::KeyState> Controller::key_states(const Key& key) {
  const std::scoped_lock lock(mutex_);
  return queue_.key_states(key);
}

void Controller::refresh_metrics() {
  const std::scoped_lock lock(mutex_);
  const os::Instant now = os::Clock::now();
  std::vector<os::Duration> running;
  running.reserve(runs_.size());
  for (const Run& one : runs_) running.push_back(now - one.since);
  metrics_.refresh(queue_.depths(now), running, loop_detector_.loops(now).size());
}

}  // namespace davit::controller
