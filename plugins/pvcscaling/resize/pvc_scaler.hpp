#pragma once

#include "pvcscaling/api/caches.hpp"
#include "pvcscaling/resize/event_throttle.hpp"
#include "pvcscaling/resize/status.hpp"
#include "pvcscaling/resize/usage_history.hpp"
#include "pvcscaling/usage/selected_pvcs.hpp"

#include <optional>
#include <string>

namespace pvcscaling {

/// Manages one selected PVC across polls: decides whether to resize it, resizes it, and records its Events. A
/// restart loses this object, so nothing that prevents a second resize may be stored only here.
class PvcScaler {
 public:
  /// What `scale` needs from the current poll.
  struct ScaleContext {
    davit::Context& ctx;
    const Caches& caches;
    const davit::Object& inspector;
    const SelectedPvc& selected;
  };

  /// Records the PVC's UID and capacity, and resets this object if the UID has changed. Call it before the
  /// scrape, so that `scale` can discard the stats if the capacity changes during the scrape.
  void observe(const davit::Key& key, const std::optional<davit::Object>& pvc);

  void scale(const ScaleContext& poll, ScrapeResult scrape);

  [[nodiscard]] const VolumeStatus& volume() const noexcept { return volume_; }
  /// Returns whether the PVC's latest resize request should be copied to `status.pvcScalingStatus`.
  [[nodiscard]] bool keeps_records() const noexcept { return keeps_records_; }

 private:
  struct PvcSnapshot;

  [[nodiscard]] PvcSnapshot take_snapshot(const ScaleContext& poll, std::optional<davit::Object> pvc) const;
  void resize(const ScaleContext& poll, PvcSnapshot& snapshot, const Trend& trend, Decision& decision);
  void track_resize(const ScaleContext& poll, const PvcSnapshot& snapshot, davit::Time now);
  void record_warnings(const ScaleContext& poll, const PvcSnapshot& snapshot, davit::Time now);
  void record_event(const ScaleContext& poll, const PvcSnapshot& snapshot, bool is_warning,
                    std::string_view reason, std::string_view message) const;

  std::string uid_;
  UsageHistory history_;
  EventThrottle event_throttle_;
  VolumeStatus volume_;
  bool keeps_records_ = false;
  /// The size that the plugin has requested and the PVC's capacity has not yet been seen to reach, or 0.
  Bytes pending_size_ = 0;
  std::optional<davit::Time> waiting_since_;
};

}  // namespace pvcscaling
