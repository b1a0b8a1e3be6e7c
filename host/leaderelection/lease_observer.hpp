#pragma once

#include "api/request.hpp"
#include "os/cancel_scope.hpp"

#include <davit/json.hpp>

#include <string_view>

namespace davit::leaderelection {

[[nodiscard]] api::Resource lease_resource();

/// Tells from repeated reads of a Lease whether it is still held. The holder's clock may be wrong, so its
/// timestamps only show that the Lease has changed, and expiry is measured on the local clock.
class LeaseObserver {
 public:
  /// Takes the Lease as it has just been read, or null if it does not exist. A deleted Lease is not free
  /// until its holder can have noticed, so null changes nothing.
  void observe(const Json& lease);

  /// Returns the holder that was last seen. It is empty if the Lease was released or has never been seen.
  [[nodiscard]] std::string_view holder() const { return spec_["holderIdentity"].as_string(); }
  /// Returns whether the Lease has a holder, and has changed within its duration.
  [[nodiscard]] bool is_held() const;

 private:
  Json spec_;
  os::Instant changed_at_;
};

}  // namespace davit::leaderelection
