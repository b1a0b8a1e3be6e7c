// What an inspector's status should say.
#pragma once

#include "pvcscaling/resize/decision.hpp"

#include <davit/key.hpp>

#include <optional>
#include <string_view>
#include <vector>

namespace pvcscaling {

/// How a pass left one claim.
struct VolumeStatus {
  davit::Key pvc;
  Decision decision{State::NoData, "it has not been read yet"};
  Bytes capacity = 0;
  Bytes max_size = 0;
  std::optional<VolumeStats> stats;
  /// Of the latest reading, in this pass or an earlier one.
  std::optional<davit::Time> last_stats_time;
  double rate = 0;
  /// A resize has been under way for longer than the timeout.
  bool stalled = false;
  /// The claim exists, and no other inspector has it.
  bool exports_metrics = false;
  // Since the claim was enrolled.
  std::int64_t resizes_requested = 0;
  std::int64_t resizes_rejected = 0;

  /// The reason for which it needs a person, or nothing.
  [[nodiscard]] std::string_view degraded_reason() const;
};

/// `volumes` are in order of claim. `requests` is the new `pvcScalingStatus`.
Json inspector_status(const Json& inspector, const std::vector<VolumeStatus>& volumes, Json requests,
                      davit::Time now);

}  // namespace pvcscaling
