#include "cache/scheduler.hpp"

#include "telemetry/log.hpp"

#include <iterator>
#include <limits>
#include <system_error>
#include <utility>

namespace davit::cache {
namespace {

// The queues limit the threads, so the pool does not.
constexpr os::ThreadPool::Limits step_threads{.threads = std::numeric_limits<std::size_t>::max(),
                                              .idle_lifetime = std::chrono::seconds(2)};

}  // namespace

Scheduler::Task::Task(Scheduler& scheduler, std::string queue, std::function<Next()> step)
    : scheduler_(scheduler), step_(std::move(step)), queue_(std::move(queue)) {
  const std::scoped_lock lock(scheduler_.mutex_);
  scheduler_.enqueue(*this);
}

void Scheduler::Task::wake() {
  const std::scoped_lock lock(scheduler_.mutex_);
  if (state_ == State::Running) woken_ = true;
  if (state_ != State::Sleeping) return;
  scheduler_.sleeping_.erase(timer_);
  scheduler_.enqueue(*this);
}

void Scheduler::Task::stop() {
  std::unique_lock lock(scheduler_.mutex_);
  stopping_ = true;
  scheduler_.task_stopped_.wait(lock, [this] { return state_ != State::Running; });
  if (state_ == State::Sleeping) scheduler_.sleeping_.erase(timer_);
  if (state_ == State::Queued) scheduler_.queues_[queue_].waiting.remove(this);
  state_ = State::Stopped;
}

Scheduler::Scheduler(const Limits& limits)
    : limits_(limits),
      threads_("cache", step_threads),
      timer_thread_([this](const std::stop_token& stop) { run_timers(stop); }) {}

void Scheduler::run_step(Task& task) {
  Next next = task.step_();

  const std::scoped_lock lock(mutex_);
  Queue& queue = queues_[task.queue_];
  const bool frees_spare = queue.running.size() > limits_.per_queue;
  if (frees_spare) --spare_in_use_;
  queue.running.remove(&task);
  task.queue_ = std::move(next.queue);
  if (task.stopping_) {
    task.state_ = Task::State::Stopped;
    task_stopped_.notify_all();
  } else if (std::exchange(task.woken_, false) || next.at <= os::Clock::now()) {
    enqueue(task);
  } else {
    task.state_ = Task::State::Sleeping;
    task.timer_ = sleeping_.emplace(next.at, &task);
    set_alarm(next.at);
  }
  frees_spare ? dispatch_all() : dispatch(queue);
}

void Scheduler::run_timers(const std::stop_token& stop) {
  os::name_thread("cache timers");
  std::unique_lock lock(mutex_);
  while (!stop.stop_requested()) {
    alarm_ = os::Instant::max();
    const os::Instant now = os::Clock::now();
    while (!sleeping_.empty() && sleeping_.begin()->first <= now)
      enqueue(*sleeping_.extract(sleeping_.begin()).mapped());
    if (!sleeping_.empty()) set_alarm(sleeping_.begin()->first);
    dispatch_all();
    std::erase_if(queues_, [](const auto& entry) {
      return entry.second.waiting.empty() && entry.second.running.empty();
    });
    const os::Instant alarm = alarm_;
    os::CancelScope(stop, alarm).wait(alarm_changed_, lock, [&] { return alarm_ < alarm; });
  }
}

void Scheduler::enqueue(Task& task) {
  Queue& queue = queues_[task.queue_];
  queue.waiting.push_back(&task);
  task.state_ = Task::State::Queued;
  dispatch(queue);
}

void Scheduler::dispatch(Queue& queue) {
  const os::Instant now = os::Clock::now();
  while (!queue.waiting.empty() && has_room(queue, now)) {
    Task& task = *queue.waiting.front();
    try {
      threads_.post([this, &task] { run_step(task); });
    } catch (const std::system_error& error) {
      log::warning("cannot start a thread for a cache", {{"error", error.what()}});
      return set_alarm(now + limits_.slow_after);
    }
    if (queue.running.size() >= limits_.per_queue) ++spare_in_use_;
    queue.running.splice(queue.running.end(), queue.waiting, queue.waiting.begin());
    task.state_ = Task::State::Running;
    task.began_ = now;
  }
}

void Scheduler::dispatch_all() {
  for (auto& [name, queue] : queues_) dispatch(queue);
}

// If the queue will have room once a step has become slow, this also sets the alarm for that time.
bool Scheduler::has_room(const Queue& queue, os::Instant now) {
  if (queue.running.size() < limits_.per_queue) return true;
  if (spare_in_use_ >= limits_.spare) return false;
  const Task& oldest_counted =
      **std::prev(queue.running.end(), static_cast<std::ptrdiff_t>(limits_.per_queue));
  const os::Instant slow_at = oldest_counted.began_ + limits_.slow_after;
  if (now < slow_at) set_alarm(slow_at);
  return now >= slow_at;
}

void Scheduler::set_alarm(os::Instant time) {
  if (time >= alarm_) return;
  alarm_ = time;
  alarm_changed_.notify_one();
}

}  // namespace davit::cache
