// Builds the desired Pod and PVCs of a Sandbox.
#pragma once

#include <davit/json.hpp>

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace sandbox {

using davit::Json;

/// The maximum number of `volumeClaimTemplates` in one Sandbox.
inline constexpr std::size_t max_volumes = 256;

/// Returns the value of the tracking label, which is the hash of the Sandbox's name.
std::string tracking_value(const Json& sandbox);

/// Returns the value of the label by which a template's NetworkPolicy selects the Sandbox's Pod. It is empty
/// if the Sandbox was not created from a template.
std::string_view template_hash_of(const Json& sandbox);

/// Returns a new child object with only its kind, name, namespace, owner reference and tracking label set.
Json new_child(const Json& sandbox, std::string_view kind, std::string_view name);

/// Throws `davit::Error` if the Sandbox has more than `max_volumes` entries in `volumeClaimTemplates`.
std::vector<Json> desired_pvcs(const Json& sandbox);

Json desired_pod(const Json& sandbox);

/// Returns a Pod's `metadata` with its labels and annotations updated to match the Sandbox. Keys that other
/// clients added are kept.
Json with_sandbox_metadata(Json metadata, const Json& sandbox);

}  // namespace sandbox
