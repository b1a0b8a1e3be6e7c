#pragma once

#include "os/cancel_scope.hpp"
#include "os/threads.hpp"

#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <list>
#include <map>
#include <mutex>
#include <string>
#include <thread>

namespace davit::cache {

/// Runs the steps of many tasks on few threads. A task that is waiting uses no thread. This class is
/// thread-safe.
///
/// Each step joins a named queue, and never waits for the steps of another queue. Steps may block, so a slow
/// one does not count against its queue's limit for as long as a spare thread can take its place.
class Scheduler {
 public:
  struct Limits {
    /// How many steps of one queue run at once.
    std::size_t per_queue = 2;
    /// A step is slow once it has run for this long.
    os::Duration slow_after = std::chrono::seconds(1);
    /// How many more steps may run in place of slow ones, in all queues together.
    std::size_t spare = 16;
  };

  /// Says where and when a task's next step runs.
  struct Next {
    std::string queue;
    os::Instant at = os::Instant::min();
  };

  /// Calls a function again and again, but never twice at once. It must not outlive its scheduler.
  class Task {
   public:
    /// `step` must not throw. Its first call is as soon as `queue` has room.
    Task(Scheduler& scheduler, std::string queue, std::function<Next()> step);
    Task(const Task&) = delete;
    Task& operator=(const Task&) = delete;
    ~Task() { stop(); }

    /// Makes the next step due now. If a step is running, that is the one after it. This does not block.
    void wake();
    /// Waits for a step that is running, and prevents any more. A step must not call this.
    void stop();

   private:
    friend Scheduler;
    enum class State : std::uint8_t { Sleeping, Queued, Running, Stopped };

    Scheduler& scheduler_;
    const std::function<Next()> step_;
    // The scheduler's lock guards the members below.
    State state_ = State::Stopped;
    std::string queue_;
    bool woken_ = false;
    bool stopping_ = false;
    os::Instant began_;
    /// The task's entry in `sleeping_`, while it sleeps.
    std::multimap<os::Instant, Task*>::iterator timer_;
  };

  explicit Scheduler(const Limits& limits);

 private:
  struct Queue {
    std::list<Task*> waiting;
    /// The oldest step is first.
    std::list<Task*> running;
  };

  void run_step(Task& task);
  void run_timers(const std::stop_token& stop);

  // The methods below need the lock.
  void enqueue(Task& task);
  void dispatch(Queue& queue);
  void dispatch_all();
  bool has_room(const Queue& queue, os::Instant now);
  void set_alarm(os::Instant time);

  const Limits limits_;
  std::mutex mutex_;
  std::map<std::string, Queue> queues_;
  std::multimap<os::Instant, Task*> sleeping_;
  std::size_t spare_in_use_ = 0;
  /// When the timer thread next looks at the sleeping tasks and the queues.
  os::Instant alarm_ = os::Instant::max();
  std::condition_variable_any alarm_changed_;
  std::condition_variable task_stopped_;
  os::ThreadPool threads_;
  std::jthread timer_thread_;
};

}  // namespace davit::cache
