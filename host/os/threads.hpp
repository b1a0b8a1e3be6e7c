#pragma once

#include "os/cancel_scope.hpp"

#include <condition_variable>
#include <cstddef>
#include <deque>
#include <functional>
#include <limits>
#include <list>
#include <mutex>
#include <string>
#include <string_view>
#include <thread>

namespace davit::os {

/// Names the calling thread for `top` and debuggers. The kernel keeps 15 bytes.
void name_thread(std::string_view name);

/// A set of threads that can all be joined at once. The destructor joins them.
class ThreadGroup {
 public:
  ~ThreadGroup() { join({}); }

  /// `body` must not throw.
  void spawn(std::string name, std::function<void()> body);

  /// Waits for all threads to finish. Returns false if some are still running when the scope ends.
  bool join(const CancelScope& scope);

 private:
  std::mutex mutex_;
  std::condition_variable_any idle_;
  std::list<std::thread> running_;
  // The last thread that finished. The next one to finish joins it, so at most one unused stack stays mapped.
  std::thread finished_;
};

/// Runs jobs in the order in which they were posted. A thread is started when none is free, and ends when it
/// has been idle for a while. The destructor waits for all jobs.
class ThreadPool {
 public:
  struct Limits {
    std::size_t threads = 1;
    Duration idle_lifetime{};
    std::size_t waiting_jobs = std::numeric_limits<std::size_t>::max();
  };

  ThreadPool(std::string name, const Limits& limits) : name_(std::move(name)), limits_(limits) {}
  ~ThreadPool();

  /// Queues `job`, which must not throw. Returns false, and drops the job, if too many are already waiting.
  bool post(std::function<void()> job);

  [[nodiscard]] std::size_t thread_count();

 private:
  void work();

  const std::string name_;
  const Limits limits_;
  std::mutex mutex_;
  std::condition_variable job_came_;
  std::deque<std::function<void()>> jobs_;
  std::size_t workers_ = 0;
  std::size_t busy_ = 0;
  bool ending_ = false;
  ThreadGroup threads_;
};

}  // namespace davit::os
