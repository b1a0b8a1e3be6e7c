#pragma once

#include "metrics.hpp"
#include "pvcscaling/api/caches.hpp"
#include "pvcscaling/resize/event_throttle.hpp"
#include "pvcscaling/resize/pvc_scaler.hpp"

#include <davit/per_object.hpp>
#include <davit/result.hpp>

#include <chrono>
#include <map>
#include <set>
#include <string>
#include <utility>

namespace pvcscaling {

/// Polls the PVCs of each inspector every `spec.pollInterval`, and updates the inspector's status.
class Reconciler {
 public:
  Reconciler(const Caches& caches, Metrics metrics) : caches_(caches), metrics_(std::move(metrics)) {}

  davit::Result reconcile(davit::Context& ctx, const davit::Key& key);

 private:
  using Clock = std::chrono::steady_clock;

  struct InspectorState {
    std::int64_t generation = 0;
    Clock::time_point next_poll;
    /// The UIDs of the Pods whose sidecars have been scraped since the last full poll began.
    std::set<std::string> scraped_pods;
    std::map<davit::Key, PvcScaler> pvcs;
    EventThrottle event_throttle;

    /// Forgets the PVCs that are no longer selected, and the Pods that mount no selected PVC.
    void keep_only(const SelectedPvcs& selected_pvcs);
  };

  void poll_all(davit::Context& ctx, const davit::Object& inspector, InspectorState& state) const;
  void poll_new_pods(davit::Context& ctx, const davit::Object& inspector, InspectorState& state) const;
  void scale(davit::Context& ctx, const davit::Object& inspector, const SelectedPvcs& selected_pvcs,
             InspectorState& state) const;
  void update_status(davit::Context& ctx, const davit::Object& seen, InspectorState& state) const;
  [[nodiscard]] Json latest_requests(davit::Context& ctx, const davit::Object& inspector,
                                     const InspectorState& state) const;

  const Caches caches_;
  const Metrics metrics_;
  davit::PerObject<InspectorState> states_;
};

}  // namespace pvcscaling
