#pragma once

#include "pvcscaling/api/caches.hpp"
#include "pvcscaling/resize/event_throttle.hpp"
#include "pvcscaling/resize/status.hpp"
#include "pvcscaling/resize/usage_history.hpp"
#include "pvcscaling/usage/selected_pvcs.hpp"

#include <optional>
#include <string>

namespace pvcscaling {

/// Looks after one enrolled claim from pass to pass: decides, resizes, and raises its events.
/// Nothing that guards against a second resize is kept here, since a restart loses it.
class PvcScaler {
 public:
  /// One pass's view of the claim's surroundings.
  struct ScaleContext {
    davit::Context& ctx;
    const Caches& caches;
    const davit::Object& inspector;
    const SelectedPvc& selected;
  };

  /// Call it before usage is read, so that a change of capacity during the read is noticed.
  void observe(const davit::Key& key, const std::optional<davit::Object>& pvc);

  void scale(const ScaleContext& poll, ScrapeResult scrape);

  [[nodiscard]] const VolumeStatus& volume() const noexcept { return volume_; }
  /// Whether the inspector's status should list the claim's latest request.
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
  /// The size of our request that has not been seen to complete, or 0.
  Bytes pending_size_ = 0;
  std::optional<davit::Time> waiting_since_;
};

}  // namespace pvcscaling
