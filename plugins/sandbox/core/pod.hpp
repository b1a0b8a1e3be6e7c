// What a Sandbox's Pod and volume claims should be.
#pragma once

#include <davit/json.hpp>

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace sandbox {

using davit::Json;

/// The most `volumeClaimTemplates` of one Sandbox.
inline constexpr std::size_t max_volumes = 256;

/// The hash of the Sandbox's name.
std::string tracking_value(const Json& sandbox);

/// The value of the label by which a template's NetworkPolicy selects the Sandbox's Pod, or nothing if the
/// Sandbox was not made from a template.
std::string_view template_hash_of(const Json& sandbox);

/// A new child that has only its identity, its owner and the tracking label.
Json new_child(const Json& sandbox, std::string_view kind, std::string_view name);

/// Throws `davit::Error` if there are more than `max_volumes`.
std::vector<Json> desired_pvcs(const Json& sandbox);

Json desired_pod(const Json& sandbox);

/// `metadata` of a Pod with its labels and annotations brought in step with the Sandbox. Keys that others
/// put there stay.
Json with_sandbox_metadata(Json metadata, const Json& sandbox);

}  // namespace sandbox
