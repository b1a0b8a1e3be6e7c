// Builds the desired Service of a Sandbox.
#pragma once

#include <davit/json.hpp>

namespace sandbox {

using davit::Json;

/// Returns one named Service port for each distinct port number and protocol of the Pod's containers and
/// sidecar containers.
Json service_ports(const Json& pod_spec);

Json desired_service(const Json& sandbox);

/// Returns a Service's `spec` with the selector reset. The ports are reset too if the Sandbox has `service:
/// true`.
Json repaired_service_spec(Json spec, const Json& sandbox);

}  // namespace sandbox
