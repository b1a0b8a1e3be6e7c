#include "leaderelection/lease_observer.hpp"

namespace davit::leaderelection {

api::Resource lease_resource() {
  return {"coordination.k8s.io", "v1", "Lease", "leases"};
}

void LeaseObserver::observe(const Json& lease) {
  if (lease.is_null() || lease["spec"] == spec_) return;
  spec_ = lease["spec"];
  changed_at_ = os::Clock::now();
}

bool LeaseObserver::is_held() const {
  return !holder().empty() &&
         os::Clock::now() - changed_at_ < std::chrono::seconds(spec_["leaseDurationSeconds"].as_int());
}

}  // namespace davit::leaderelection
