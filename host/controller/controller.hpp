#pragma once

#include "controller/controller_metrics.hpp"
#include "controller/loop_detector.hpp"
#include "controller/work_queue.hpp"
#include "os/cancel_scope.hpp"
#include "os/cleanup.hpp"
#include "os/threads.hpp"

#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <functional>
#include <list>
#include <mutex>
#include <stop_token>
#include <string>
#include <vector>

namespace davit::telemetry {
class Metrics;
}

namespace davit::controller {

/// A work queue and the workers that drain it. Workers start when keys wait for one, and all but the
/// last end when idle. Safe from any thread.
class Controller {
 public:
  struct Options {
    std::string name;
    std::size_t workers = 1;
    os::Duration timeout = std::chrono::minutes(5);
    os::Duration idle_lifetime = std::chrono::seconds(30);
    Retries retries;
    /// While this many workers are in a write no other is started, since it would only wait its turn.
    /// 0: no such limit.
    std::size_t enough_writers = 0;
  };
  using Reconcile = std::function<Result(const WorkQueue::Item&, const os::CancelScope&)>;
  /// Blocks until the controller may run. Returns false if the scope ends first.
  using Prerequisites = std::function<bool(const os::CancelScope&)>;

  Controller(Options options, Reconcile reconcile, telemetry::Metrics& metrics);
  /// Stops, and waits for the reconciles that are running.
  ~Controller();

  /// Never blocks. Keys may be queued before `start`.
  void enqueue(const Key& key, std::int32_t priority = 0, os::Duration delay = {}, Cause cause = {});

  /// A reconcile holds this while it writes.
  [[nodiscard]] os::Cleanup count_as_writer();

  [[nodiscard]] LoopDetector& loop_detector() noexcept { return loop_detector_; }
  /// Takes the writes of a reconcile that has ended, and reports a loop. Returns the pause for its `Result`.
  os::Duration note_effects(const Key& key, std::int64_t generation,
                            const std::vector<LoopDetector::Write>& writes);
  void forget_quiet_keys() { loop_detector_.loops(os::Clock::now()); }

  void start(Prerequisites prerequisites);
  /// Takes no more keys, and cancels the reconciles that are running.
  void request_stop();
  /// Returns false if a reconcile is still running when the scope ends.
  bool join(const os::CancelScope& scope);

  struct Status {
    bool started = false;
    std::size_t due = 0;
    std::size_t running = 0;
    std::uint64_t reconciles = 0;
    std::uint64_t errors = 0;
    /// Reconciles a second, over about the last minute.
    double rate = 0;
    /// Those that are still running past their deadline.
    std::vector<Key> overdue;
    std::vector<LoopDetector::Loop> loops;
  };
  [[nodiscard]] Status status();
  [[nodiscard]] std::map<std::string, WorkQueue::Standing> standing(const Key& key);
  /// Logs each reconcile that is past its deadline, once.
  void report_overruns();

 private:
  struct Run {
    const Key* key = nullptr;
    os::Instant since;
    bool reported = false;
  };

  void report_if_overrun(Run& run, os::Instant now) const;
  void count(const Result& result, os::Instant now);
  [[nodiscard]] double rate_at(os::Instant now) const;
  void work();
  bool wait_for_work(std::unique_lock<std::mutex>& lock);
  void find_worker(os::Instant now);
  Result run(const WorkQueue::Item& item);
  void refresh_metrics();

  const Options options_;
  const Reconcile reconcile_;
  ControllerMetrics metrics_;
  LoopDetector loop_detector_;
  std::stop_source stop_;

  std::mutex mutex_;
  WorkQueue queue_{options_.retries};
  std::size_t workers_ = 0;
  std::size_t writers_ = 0;
  bool summoned_ = false;  // A worker is on its way to look at the queue.
  // The last one is woken first, so that spare workers stay idle and end. It also watches the clock.
  std::list<std::condition_variable*> idle_;
  std::list<Run> runs_;
  std::uint64_t reconciles_ = 0;
  std::uint64_t errors_ = 0;
  double rate_ = 0;
  os::Instant rated_;

  os::Cleanup exposed_;
  os::ThreadGroup threads_;
};

}  // namespace davit::controller
