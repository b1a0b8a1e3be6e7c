#pragma once

#include "controller/controller_metrics.hpp"
#include "controller/failing_keys.hpp"
#include "controller/loop_detector.hpp"
#include "controller/recent_warnings.hpp"
#include "controller/work_queue.hpp"
#include "os/cancel_scope.hpp"
#include "os/cleanup.hpp"
#include "os/threads.hpp"

#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <functional>
#include <list>
#include <map>
#include <mutex>
#include <stop_token>
#include <string>
#include <vector>

namespace davit::telemetry {
class Metrics;
}

namespace davit::controller {

/// A work queue and the workers that reconcile its keys. Workers start on demand, and all but the last end
/// when they are idle. This class is thread-safe.
class Controller {
 public:
  struct Options {
    std::string name;
    std::size_t workers = 1;
    os::Duration timeout = std::chrono::minutes(5);
    os::Duration idle_lifetime = std::chrono::seconds(30);
    BackoffPolicy retries;
  };
  using Reconcile = std::function<Result(const WorkQueue::Item&, const os::CancelScope&)>;
  /// Blocks until the controller may run. Returns false if the scope ends first.
  using Prerequisites = std::function<bool(const os::CancelScope&)>;

  Controller(Options options, Reconcile reconcile, telemetry::Metrics& metrics);
  /// Stops the controller, and waits for the reconciles that are running.
  ~Controller();

  /// Adds a key to the work queue without blocking. Keys may be enqueued before `start`.
  void enqueue(const Key& key, std::int32_t priority = 0, os::Duration delay = {}, Cause cause = {});

  /// The reconcile of `key` holds the result while it writes. `write_limit` is the most writes that may be
  /// in flight. No further reconcile starts in that namespace while enough are writing to fill the limit.
  [[nodiscard]] os::Cleanup count_as_writer(const Key& key, std::size_t write_limit);

  [[nodiscard]] LoopDetector& loop_detector() noexcept { return loop_detector_; }
  /// Passes the writes of a finished reconcile to the loop detector, and logs a new loop. Returns the value
  /// for `Result::pause`.
  os::Duration note_effects(const Key& key, std::int64_t generation,
                            const std::vector<LoopDetector::Write>& writes);
  [[nodiscard]] RecentWarnings& own_warnings() noexcept { return own_warnings_; }
  void prune_idle_keys();

  /// Removes the keys that are due, for a caller that reconciles them itself and never calls `start`.
  std::vector<WorkQueue::Item> take_due();

  void start(Prerequisites prerequisites);
  /// Stops starting reconciles, and cancels those that are running.
  void request_stop();
  /// Waits for the workers to end. Returns false if a reconcile is still running when the scope ends.
  bool join(const os::CancelScope& scope);

  struct Status {
    /// `loops` and `failing` each list at most this many keys.
    static constexpr std::size_t most_listed = 20;

    bool started = false;
    std::size_t due = 0;
    std::size_t running = 0;
    std::uint64_t reconciles = 0;
    std::uint64_t errors = 0;
    /// Reconciles per second, averaged over about the last minute.
    double rate = 0;
    /// The keys whose reconciles are still running past their deadline.
    std::vector<Key> overdue;
    /// The loops that began first, and the number of all.
    std::vector<LoopDetector::Loop> loops;
    std::size_t loop_count = 0;
    FailingKeys::Listing failing;
  };
  [[nodiscard]] Status status();
  [[nodiscard]] std::map<std::string, WorkQueue::KeyState> key_states(const Key& key);
  /// Logs each reconcile that has timed out and is still running, once.
  void report_timeouts();

 private:
  struct Run {
    const Key* key = nullptr;
    os::Instant since;
    bool reported = false;
  };

  void report_if_timed_out(Run& run, os::Instant now) const;
  void count(const Result& result, os::Instant now);
  [[nodiscard]] double rate_at(os::Instant now) const;
  void work();
  bool wait_for_work(std::unique_lock<std::mutex>& lock);
  void find_worker(os::Instant now);
  Result run(const WorkQueue::Item& item);
  void track_failure(const WorkQueue::Item& item, const Result& result);
  void refresh_metrics();

  const Options options_;
  const Reconcile reconcile_;
  ControllerMetrics metrics_;
  LoopDetector loop_detector_;
  RecentWarnings own_warnings_;
  std::stop_source stop_;

  std::mutex mutex_;
  WorkQueue queue_{options_.retries, options_.workers};
  FailingKeys failing_{options_.retries.longest};
  std::size_t workers_ = 0;
  // This is true while a new worker has been spawned but has not looked at the queue yet.
  bool worker_starting_ = false;
  // The idle workers. The last one is woken first, so that surplus workers stay idle and end. It is also the
  // one that waits for delayed keys.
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
