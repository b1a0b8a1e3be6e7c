#pragma once

#include "os/cancel_scope.hpp"

#include <condition_variable>
#include <cstddef>
#include <deque>
#include <functional>
#include <limits>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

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
/// has been idle for a while. A group of jobs, such as those of one namespace, can be limited to some of the
/// threads, so that it cannot block the others. The destructor waits for all jobs.
class ThreadPool {
 public:
  struct Limits {
    std::size_t threads = 1;
    Duration idle_lifetime{};
    std::size_t waiting_jobs = std::numeric_limits<std::size_t>::max();
    std::size_t threads_per_group = std::numeric_limits<std::size_t>::max();
  };

  ThreadPool(std::string name, const Limits& limits) : name_(std::move(name)), limits_(limits) {}
  ~ThreadPool();

  /// Queues `job`, which must not throw. Returns false, and drops the job, if too many are already waiting.
  bool post(std::function<void()> job, std::string_view group = {});

  [[nodiscard]] std::size_t thread_count();

 private:
  struct Group {
    /// The number of its jobs that are running or in `jobs_`.
    std::size_t released = 0;
    /// The jobs that wait because the group is at its limit.
    std::list<std::function<void()>> held;
  };
  using Groups = std::map<std::string, Group, std::less<>>;
  struct Job {
    std::function<void()> run;
    Groups::iterator group;
  };

  void work();
  void release_next(Groups::iterator group);

  const std::string name_;
  const Limits limits_;
  std::mutex mutex_;
  /// The idle threads. The last is woken first, since its memory is still in the CPU's cache, and so that
  /// surplus threads end.
  std::vector<std::shared_ptr<std::condition_variable>> idle_;
  Groups groups_;
  std::deque<Job> jobs_;
  std::size_t held_ = 0;
  std::size_t workers_ = 0;
  std::size_t busy_ = 0;
  bool ending_ = false;
  ThreadGroup threads_;
};

}  // namespace davit::os
