#pragma once

#include "os/scope.hpp"

#include <condition_variable>
#include <cstddef>
#include <deque>
#include <functional>
#include <list>
#include <mutex>
#include <thread>

namespace davit::net {

/// Runs jobs on threads that start when none is free and end when idle, so that a quiet server has none.
class HandlerPool {
 public:
  HandlerPool(std::size_t max_threads, os::Duration idle_timeout);
  /// Drops the jobs that have not begun, and waits for those that have.
  ~HandlerPool();

  /// `job` must not throw.
  void run(std::function<void()> job);

  [[nodiscard]] std::size_t thread_count() const;

 private:
  void work(std::list<std::thread>::iterator self);

  const std::size_t max_threads_;
  const os::Duration idle_timeout_;

  mutable std::mutex mutex_;
  std::condition_variable work_came_;
  std::condition_variable thread_ended_;
  std::deque<std::function<void()>> jobs_;
  std::list<std::thread> threads_;
  /// A thread cannot join itself, so each one that ends joins the one that ended before it.
  std::thread last_ended_;
  std::size_t busy_ = 0;
  bool stopping_ = false;
};

}  // namespace davit::net
