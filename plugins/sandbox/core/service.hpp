// What a Sandbox's Service should be.
#pragma once

#include <davit/json.hpp>

namespace sandbox {

using davit::Json;

/// One named port for each distinct number and protocol among the containers that keep running.
Json service_ports(const Json& pod_spec);

Json desired_service(const Json& sandbox);

/// `spec` of a Service with its selector restored; and its ports too, if the Sandbox asks for a Service.
Json repaired_service_spec(Json spec, const Json& sandbox);

}  // namespace sandbox
