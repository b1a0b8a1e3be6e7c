#pragma once

#include "operator/api/names.hpp"

#include <davit/key.hpp>

#include <chrono>
#include <map>
#include <mutex>
#include <optional>

namespace kuberik {

using Clock = std::chrono::steady_clock;

/// Slows the objects that change during each of their Plays, as they do when a frame edits them. Safe from
/// any thread.
class LoopLimiter {
 public:
  /// How many Plays in a row an object may change during before the next one waits.
  static constexpr int max_without_delay = 10;
  static constexpr std::chrono::seconds longest_wait{600};

  struct Wait {
    Clock::duration left{};
    /// Whether the wait began with this call.
    bool is_new = false;
  };

  /// Notes that the object has changed while its Play `run` was unfinished.
  void record_change(const davit::Key& key, RunNumber run);
  /// How long the Play that follows `last` must still wait. The wait doubles with each further Play.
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
