// Builds the status of an inspector.
#pragma once

#include "pvcscaling/resize/decision.hpp"

#include <davit/key.hpp>

#include <optional>
#include <string_view>
#include <vector>

namespace pvcscaling {

/// What the latest poll found and decided for one PVC.
struct VolumeStatus {
  davit::Key pvc;
  Decision decision{State::NoData, "the PVC has not been polled yet"};
  Bytes capacity = 0;
  Bytes max_size = 0;
  std::optional<VolumeStats> stats;
  /// The time of the latest stats, which may come from an earlier poll.
  std::optional<davit::Time> last_stats_time;
  double rate = 0;
  /// Whether a resize has been in progress for longer than `resizeTimeout`.
  bool stalled = false;
  /// Whether the PVC has metric series. It has them if it exists and no older inspector selects it.
  bool exports_metrics = false;
  // These two counters start at 0 when the PVC is selected.
  std::int64_t resizes_requested = 0;
  std::int64_t resizes_rejected = 0;

  /// Returns the reason that this PVC gives the Degraded condition, or an empty string if the PVC is healthy.
  [[nodiscard]] std::string_view degraded_reason() const;
};

/// Returns the inspector's new status. `volumes` must be sorted by PVC. `requests` is the new
/// `pvcScalingStatus`.
Json inspector_status(const Json& inspector, const std::vector<VolumeStatus>& volumes, Json requests,
                      davit::Time now);

}  // namespace pvcscaling
