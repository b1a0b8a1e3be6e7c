#pragma once

#include "pvcscaling/api/policy.hpp"
#include "pvcscaling/usage/volume_stats.hpp"

#include <optional>
#include <string>
#include <vector>

namespace pvcscaling {

/// What the latest reading of a claim means, in the light of the earlier ones.
struct Trend {
  /// Bytes a second, or 0 if the forecast is off, has too few samples, or sees no growth.
  double rate = 0;
  /// What calls for growth, or nothing.
  std::string trigger;
  /// How many samples in a row have had a trigger.
  std::int64_t triggered_samples = 0;
};

/// The recent readings of one claim. It reads no clock.
class UsageHistory {
 public:
  /// Notes the claim's capacity. A reading from before it changed describes a volume that is no more.
  void observe_capacity(Bytes capacity, davit::Time now);
  [[nodiscard]] bool predates_capacity(const VolumeStats& stats) const {
    return stats.time < capacity_changed_;
  }

  /// Takes in one pass. A reading with the time of the last is no new sample.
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
