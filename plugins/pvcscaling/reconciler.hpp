#pragma once

#include "metrics.hpp"
#include "pvcscaling/api/caches.hpp"
#include "pvcscaling/resize/claim_scaler.hpp"
#include "pvcscaling/resize/reminders.hpp"

#include <davit/per_object.hpp>
#include <davit/result.hpp>

#include <chrono>
#include <map>
#include <set>
#include <string>
#include <utility>

namespace pvcscaling {

/// Gives each inspector a pass over its claims at its interval, and keeps its status.
class Reconciler {
 public:
  Reconciler(const Caches& caches, Metrics metrics) : caches_(caches), metrics_(std::move(metrics)) {}

  davit::Result reconcile(davit::Context& ctx, const davit::Key& key);

 private:
  using Clock = std::chrono::steady_clock;

  struct Notes {
    std::int64_t generation = 0;
    Clock::time_point next_pass;
    /// The Pods whose sidecars have been asked, by UID.
    std::set<std::string> asked;
    std::map<davit::Key, ClaimScaler> claims;
    Reminders reminders;

    /// Forgets the PVCs and Pods that are no longer enrolled.
    void keep_only(const Enrolment& enrolment);
  };

  void full_pass(davit::Context& ctx, const davit::Object& inspector, Notes& notes) const;
  void read_new_pods(davit::Context& ctx, const davit::Object& inspector, Notes& notes) const;
  void scale(davit::Context& ctx, const davit::Object& inspector, const Enrolment& enrolment,
             Notes& notes) const;
  void report(davit::Context& ctx, const davit::Object& seen, Notes& notes) const;
  [[nodiscard]] Json latest_requests(davit::Context& ctx, const davit::Object& inspector,
                                     const Notes& notes) const;

  const Caches caches_;
  const Metrics metrics_;
  davit::PerObject<Notes> notes_;
};

}  // namespace pvcscaling
