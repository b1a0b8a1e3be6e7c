#pragma once

#include "os/scope.hpp"

#include <condition_variable>
#include <cstddef>
#include <deque>
#include <functional>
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
  bool join(const Scope& scope);

 private:
  std::mutex mutex_;
  std::condition_variable_any idle_;
  std::list<std::thread> running_;
  std::thread finished_;  // Joined by the next one to finish, so that at most one stack lingers.
};

/// Runs jobs in order on up to `limit` threads, which exist only while there is work.
/// The destructor waits for all of them.
class ThreadPool {
 public:
  ThreadPool(std::string name, std::size_t limit) : name_(std::move(name)), limit_(limit) {}

  /// `job` must not throw.
  void post(std::function<void()> job);

 private:
  void work();

  const std::string name_;
  const std::size_t limit_;
  std::mutex mutex_;
  std::deque<std::function<void()>> jobs_;
  std::size_t workers_ = 0;
  ThreadGroup threads_;
};

}  // namespace davit::os
