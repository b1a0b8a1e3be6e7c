// The requests with which the host reads and writes CRDs.
#pragma once

#include "os/cancel_scope.hpp"

#include <davit/json.hpp>

#include <string>

namespace davit::api {
class Client;
}

namespace davit::crds {

/// Returns the CRD's metadata, status and conversion settings, or null if there is no such CRD.
Json read_crd_briefly(api::Client& client, const std::string& name, const os::CancelScope& scope);
Json read_whole_crd(api::Client& client, const std::string& name, const os::CancelScope& scope);

/// Creates the CRD, or updates it if it has a resourceVersion. Returns it as `read_crd_briefly` does.
Json write_crd(api::Client& client, const Json& crd, const os::CancelScope& scope);

/// Waits until the CRD is established and discovery lists it. Throws if that does not happen soon.
void wait_until_established(api::Client& client, const Json& crd, const os::CancelScope& scope);

/// The API server applies a new schema a moment after storing it, and prunes the new fields until then. This
/// waits for up to 5 s until its OpenAPI document has them.
void wait_until_schema_is_served(api::Client& client, const Json& crd, const os::CancelScope& scope);

}  // namespace davit::crds
