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

/// Threads that come and go, and can all be waited for. The destructor waits.
class ThreadGroup {
 public:
  ~ThreadGroup() { join({}); }

  /// `body` must not throw.
  void spawn(std::string name, std::function<void()> body);

  /// Returns false if some are still running when the scope ends.
  bool join(const CancelScope& scope);

 private:
  std::mutex mutex_;
  std::condition_variable_any idle_;
  std::list<std::thread> running_;
  std::thread finished_;  // Joined by the next one to finish, so that at most one stack lingers.
};

/// Runs jobs in order, on threads that start when none is free and end when idle. The destructor waits for
/// all of the jobs.
class ThreadPool {
 public:
  struct Limits {
    std::size_t threads = 1;
    Duration idle_lifetime{};
    std::size_t waiting_jobs = std::numeric_limits<std::size_t>::max();
  };

  ThreadPool(std::string name, const Limits& limits) : name_(std::move(name)), limits_(limits) {}
  ~ThreadPool();

  /// `job` must not throw. Returns false, having dropped it, if too many are waiting.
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
