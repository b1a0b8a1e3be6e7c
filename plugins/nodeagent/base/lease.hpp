// What the heartbeat's Lease and the Lease of serial updates share.
#pragma once

#include <davit/json.hpp>
#include <davit/kind.hpp>
#include <davit/metadata.hpp>

namespace nodeagent {

inline constexpr davit::Kind lease_kind{"coordination.k8s.io/v1", "Lease", "leases"};

/// Returns the reference that makes `owner` the controller of a Lease. It has no blockOwnerDeletion, because
/// that can need the permission to update the owner's finalizers, which Gardener does not give.
inline davit::Json lease_owner_reference(const davit::Json& owner) {
  davit::Json reference = davit::controller_reference(owner);
  reference.erase("blockOwnerDeletion");
  return reference;
}

}  // namespace nodeagent
