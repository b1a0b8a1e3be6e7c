// What a Sandbox's Pod and volume claims should be.
#pragma once

#include <davit/json.hpp>

#include <string>
#include <vector>

namespace sandbox {

using davit::Json;

/// The hash of the Sandbox's name.
std::string tracking_value(const Json& sandbox);

/// A new child that has only its identity, its owner and the tracking label.
Json new_child(const Json& sandbox, std::string_view kind, std::string_view name);

std::vector<Json> desired_claims(const Json& sandbox);

Json desired_pod(const Json& sandbox);

/// `metadata` of a Pod with its labels and annotations brought in step with the Sandbox. Keys that others
/// put there stay.
Json with_sandbox_metadata(Json metadata, const Json& sandbox);

}  // namespace sandbox
