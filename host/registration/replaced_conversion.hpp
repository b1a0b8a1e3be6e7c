// Pure functions that record on a CRD the conversion settings that a host replaces, and put them back. The
// CRD needs only its metadata and `spec.conversion`.
#pragma once

#include <davit/json.hpp>

#include <string>
#include <string_view>

namespace davit::registration {

/// This annotation names the host that converts a CRD.
inline constexpr std::string_view converter_annotation = "davit/converter";
/// This annotation names that host's release, unless the two have the same name.
inline constexpr std::string_view release_annotation = "davit/release";
/// This label names the host that is to restore a CRD's conversion, so that it can list such CRDs.
inline constexpr std::string_view restorer_label = "davit/restores-conversion";

/// Call this before `host` sets the CRD's `spec.conversion` to `wanted`, while it holds `lease`. The present
/// settings are recorded unless davit wrote them under that Lease, or they already lead to this host.
void record_replaced_conversion(Json& crd, const Json& wanted, std::string_view host, std::string_view lease);

/// Returns the Lease under which the record was made, as "NAMESPACE/NAME", or an empty string if there is
/// none.
std::string lease_of_replaced_conversion(const Json& crd);

/// Puts the recorded settings back and removes the record. Settings that someone else has written since stay.
void restore_replaced_conversion(Json& crd);

void forget_replaced_conversion(Json& crd);

}  // namespace davit::registration
