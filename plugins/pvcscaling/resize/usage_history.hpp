#pragma once

#include "pvcscaling/api/policy.hpp"
#include "pvcscaling/usage/volume_stats.hpp"

#include <optional>
#include <string>
#include <vector>

namespace pvcscaling {

/// What a PVC's latest volume stats show when they are combined with the earlier samples.
struct Trend {
  /// The growth of usage in bytes per second. It is 0 if the forecast is off, has too few samples, or finds
  /// no growth.
  double rate = 0;
  /// Why the PVC should grow, such as "85% of its space is used", or an empty string if it should not.
  std::string trigger;
  /// How many consecutive samples have had a trigger.
  std::int64_t triggered_samples = 0;
};

/// Keeps the recent usage samples of one PVC. It never reads the clock: callers pass in every time.
class UsageHistory {
 public:
  /// Records the PVC's capacity and when it last changed. Stats from before that change describe the volume
  /// at its old size, and `predates_capacity` returns true for them.
  void observe_capacity(Bytes capacity, davit::Time now);
  [[nodiscard]] bool predates_capacity(const VolumeStats& stats) const {
    return stats.time < capacity_changed_;
  }

  /// Adds the result of one poll. Stats with the same timestamp as the previous ones do not count as a new
  /// sample.
  Trend add(const std::optional<VolumeStats>& stats, const Policy& policy);

 private:
  struct Sample {
    davit::Time time;
    Bytes used = 0;
  };

  void add_sample(const VolumeStats& stats, Duration window);
  [[nodiscard]] double rate(Duration window) const;

  Bytes capacity_ = 0;
  davit::Time capacity_changed_ = davit::Time::min();
  std::optional<davit::Time> last_time_;
  Bytes total_ = 0;
  std::int64_t triggered_samples_ = 0;
  std::vector<Sample> samples_;
};

}  // namespace pvcscaling
