// How objects find each other again after a restore, which gives them new UIDs, no owners and no status.
//
// A claim and its Sandbox share a binding: the annotation "NAME/UID" of the claim at the time it was bound.
// Whoever may only create claims can neither write it on a Sandbox nor guess it.
#pragma once

#include <davit/json.hpp>

#include <optional>
#include <string>
#include <string_view>

namespace sandbox {

using davit::Json;

/// "NAME/UID".
std::string identity(const Json& object);

/// Whether a recorded identity has the object's name. A copy under another name has the annotations of the
/// original, but they are not about the copy.
bool has_name_of(std::string_view recorded, const Json& object);

/// Whether the Sandbox has no controller, and was bound to this claim or to the one that it was restored
/// from.
bool is_orphan_of_claim(const Json& sandbox, const Json& claim);

/// Whether the claim's annotations show that it was bound, while its status does not. A restore leaves a
/// claim so, until it has a Sandbox again.
bool was_restored_after_binding(const Json& claim);

/// Why such a claim must wait for its old Sandbox, or nothing if it may bind another. `named` is the Sandbox
/// that it names but cannot take back, or null if the API server has none of that name.
std::optional<std::string> reason_to_wait_for_sandbox(const Json& claim, std::string_view name,
                                                      const Json& named);

/// Whether the Sandbox was restored and has not found all its PVCs yet. Making one would leave it an empty
/// volume, and would take the name that the restore needs.
bool awaits_volumes(const Json& sandbox);

/// The binding that the Sandbox's children carry. Only those of a cold start have one.
std::string_view binding_for_children(const Json& sandbox);

/// Whether a child that has the tracking label and no controller was left by this Sandbox. A claim chooses
/// the name of its cold Sandbox, so for a new one the label, which only follows from the name, proves
/// nothing.
bool is_orphan_of_sandbox(const Json& child, const Json& sandbox);

/// The name of the Sandbox that a child's name and tracking label point to, or nothing.
std::string_view sandbox_of_orphan(std::string_view child_name, std::string_view tracking);

}  // namespace sandbox
