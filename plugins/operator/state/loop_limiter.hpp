#pragma once

#include "operator/api/names.hpp"

#include <davit/key.hpp>

#include <chrono>
#include <map>
#include <mutex>
#include <optional>

namespace kuberik {

using Clock = std::chrono::steady_clock;

/// Delays the Plays of an object that changes during each of its Plays, as happens when a frame edits the
/// object. It is thread-safe.
class LoopLimiter {
 public:
  /// Once an object has changed during this many consecutive Plays, its next Play is delayed.
  static constexpr int max_without_delay = 10;
  static constexpr std::chrono::seconds longest_wait{600};

  struct Wait {
    Clock::duration left{};
    /// Whether the wait began with this call to `wait_after`.
    bool is_new = false;
  };

  /// Records that the object changed while its Play with the number `run` was unfinished.
  void record_change(const davit::Key& key, RunNumber run);
  /// Returns how much longer the Play after the one with the number `last` must wait. The wait doubles with
  /// each further Play, and is reset by a Play during which the object did not change.
  Wait wait_after(const davit::Key& key, RunNumber last, Clock::time_point now);
  void forget(const davit::Key& key);

 private:
  struct Loop {
    RunNumber run = 0;
    int length = 0;
    std::optional<Clock::time_point> next_start;
  };

  std::mutex mutex_;
  std::map<davit::Key, Loop> loops_;
};

}  // namespace kuberik
