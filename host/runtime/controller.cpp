#include "runtime/controller.hpp"

#include "telemetry/log.hpp"
#include "telemetry/metrics.hpp"

#include <davit/text.hpp>

#include <algorithm>
#include <system_error>
#include <utility>
#include <vector>

namespace davit::runtime {

Controller::Controller(Options options, Reconcile reconcile, telemetry::Metrics& metrics)
    : options_(std::move(options)),
      reconcile_(std::move(reconcile)),
      metrics_(options_.name, options_.workers),
      exposed_(metrics.expose(metrics_.registry(), [this] { refresh_metrics(); })) {}

Controller::~Controller() {
  request_stop();
}

void Controller::enqueue(const Key& key, std::int32_t priority, os::Duration delay) {
  const std::scoped_lock lock(mutex_);
  const os::Instant now = os::Clock::now();
  const os::Instant was_due = queue_.next_due();
  if (queue_.add(key, priority, delay, now)) metrics_.added();
  if (queue_.next_due() != was_due) find_worker(now);
}

void Controller::start(Prerequisites prerequisites) {
  threads_.spawn(options_.name, [this, prerequisites = std::move(prerequisites)] {
    if (!prerequisites(os::Scope(stop_.get_token()))) return;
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

bool Controller::join(const os::Scope& scope) {
  return threads_.join(scope);
}

void Controller::work() {
  std::unique_lock lock(mutex_);
  summoned_ = false;
  while (!stop_.stop_requested()) {
    const os::Instant now = os::Clock::now();
    if (const auto item = queue_.take(now)) {
      find_worker(now);
      const auto since = running_since_.insert(running_since_.end(), now);
      lock.unlock();
      const Result result = run(*item);
      lock.lock();
      running_since_.erase(since);
      queue_.finish(*item, result, os::Clock::now());
    } else if (!wait_for_work(lock)) {
      break;
    }
  }
  --workers_;
}

// Returns false when this worker should end.
bool Controller::wait_for_work(std::unique_lock<std::mutex>& lock) {
  std::condition_variable wake;
  const auto place = idle_.insert(idle_.end(), &wake);
  const os::Instant retirement = os::Clock::now() + options_.idle_lifetime;
  bool stays = true;
  while (!stop_.stop_requested()) {
    const os::Instant now = os::Clock::now();
    const bool last = idle_.back() == &wake;
    if (last && queue_.next_due() <= now) break;
    if (!last && retirement <= now) {
      stays = false;
      break;
    }
    // The last one comes round now and then too, since another may have taken its place.
    wake.wait_until(lock, last ? std::min(queue_.next_due(), now + options_.idle_lifetime) : retirement);
  }
  idle_.erase(place);
  return stays;
}

// Sees to it that someone will take the next key when it is due.
void Controller::find_worker(os::Instant now) {
  const os::Instant due = queue_.next_due();
  if (due == os::Instant::max() || stop_.stop_requested()) return;
  if (!idle_.empty()) {
    if (due < now + options_.idle_lifetime) idle_.back()->notify_one();
    return;
  }
  if (summoned_ || workers_ == 0 || workers_ >= options_.workers) return;
  try {
    threads_.spawn(options_.name, [this] { work(); });
    ++workers_;
    summoned_ = true;
  } catch (const std::system_error& error) {
    log::debug("going on with fewer workers", {{"controller", options_.name}, {"error", error.what()}});
  }
}

Result Controller::run(const WorkQueue::Item& item) {
  const os::Instant began = os::Clock::now();
  const os::Scope scope = os::Scope(stop_.get_token()).within(options_.timeout);
  Result result;
  try {
    result = reconcile_(item, scope);
  } catch (const std::exception& error) {
    result = {.kind = Result::Kind::Error, .message = error.what(), .panicked = true};
  }
  const os::Instant ended = os::Clock::now();
  metrics_.finished(item, result, ended - began, ended >= scope.deadline());

  if (result.kind != Result::Kind::Done && result.kind != Result::Kind::RequeueAfter) {
    const bool expected = result.kind == Result::Kind::Raced || scope.cancelled();
    const std::string key = item.key.to_string();
    log::write(expected ? log::Level::Debug : log::Level::Error, "reconcile failed",
               {{{"controller", options_.name}, {"key", key}, {"error", result.message}}});
  }
  return result;
}

void Controller::refresh_metrics() {
  const std::scoped_lock lock(mutex_);
  const os::Instant now = os::Clock::now();
  std::vector<os::Duration> running;
  running.reserve(running_since_.size());
  for (const os::Instant since : running_since_) running.push_back(now - since);
  metrics_.refresh(queue_.depths(now), running);
}

}  // namespace davit::runtime
