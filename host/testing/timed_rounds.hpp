#pragma once

#include "controller/work_queue.hpp"
#include "plan/local_host.hpp"

#include <davit/time.hpp>

#include <cstddef>
#include <map>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

namespace davit::offline {

/// Runs reconciles one at a time, in rounds, on a clock that moves only when it is told to. While this
/// exists, `davit::now` follows that clock in the whole process.
class TimedRounds {
 public:
  /// Throws `Code::Invalid` if another one exists.
  TimedRounds();
  TimedRounds(const TimedRounds&) = delete;
  TimedRounds& operator=(const TimedRounds&) = delete;
  ~TimedRounds();

  /// Runs each key that is due now or within `duration`, at its time. Throws if they never settle.
  void advance(plan::LocalHost& host, os::Duration duration);
  /// Enqueues a key with a delay. Any thread may call this.
  void add_timer(const std::string& controller, const Key& key, os::Duration delay);
  /// Forgets all timers and failures.
  void clear();

  /// Describes the keys whose latest reconcile has failed.
  [[nodiscard]] std::vector<std::string> errors() const;

 private:
  struct Timer {
    std::string controller;
    Key key;
    os::Instant due;
  };

  void settle(plan::LocalHost& host);
  /// Returns "CONTROLLER KEY" for each key that has run.
  std::vector<std::string> run_round(plan::LocalHost& host);
  /// Returns the controller's queue, after moving the keys that have been enqueued since the last round to
  /// it.
  controller::WorkQueue& refill(davit_controller& controller);
  controller::Result reconcile(bridge::Instance& plugin, davit_controller& controller,
                               const controller::WorkQueue::Item& item);

  std::map<std::string, controller::WorkQueue> queues_;
  std::map<std::string, std::string> failures_;
  std::mutex timers_mutex_;
  std::vector<Timer> timers_;
};

}  // namespace davit::offline
