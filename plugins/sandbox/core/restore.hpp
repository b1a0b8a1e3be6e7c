// Lets objects find each other after a restore from backup, which gives them new UIDs and drops their owner
// references and status.
//
// A SandboxClaim and its Sandbox share a binding: the annotation `davit/binding`, which holds the "NAME/UID"
// that the claim had when it was bound. A user who may only create claims can neither write it on a Sandbox
// nor guess it.
#pragma once

#include <davit/json.hpp>

#include <optional>
#include <string>
#include <string_view>

namespace sandbox {

using davit::Json;

/// Returns the object's "NAME/UID".
std::string identity(const Json& object);

/// Returns whether `recorded`, a "NAME/UID" from an annotation, has the object's name. An object that was
/// copied under another name has the original's annotations, and they must not apply to the copy.
bool has_name_of(std::string_view recorded, const Json& object);

/// Returns whether the Sandbox has no controller, and was bound to this claim or to the claim that this one
/// was restored from.
bool is_orphan_of_claim(const Json& sandbox, const Json& claim);

/// Returns whether the claim's annotations show that it was bound while its status does not. A restored claim
/// is in this state until it has a Sandbox again.
bool was_restored_after_binding(const Json& claim);

/// Returns why a restored claim must wait for its old Sandbox, or nothing if it may bind another. `named` is
/// the Sandbox `name`, which the claim refers to but cannot adopt. It is null if the API server has no such
/// Sandbox.
std::optional<std::string> reason_to_wait_for_sandbox(const Json& claim, std::string_view name,
                                                      const Json& named);

/// Returns whether the Sandbox was restored and has not found all its PVCs yet. A missing PVC must not be
/// created then: the Sandbox would get an empty volume, and the restore would fail on the name.
bool awaits_volumes(const Json& sandbox);

/// Returns the binding annotation for the Sandbox's children. It is empty unless the Sandbox was
/// cold-started.
std::string_view binding_for_children(const Json& sandbox);

/// Returns whether a child that has the tracking label and no controller used to belong to this Sandbox. The
/// label depends only on the Sandbox's name, and the author of a claim chooses the name of a cold-started
/// Sandbox. So for such a Sandbox, unless it was restored, the child must have the same binding too.
bool is_orphan_of_sandbox(const Json& child, const Json& sandbox);

/// Returns the name of the Sandbox that a child's name and tracking label point to, or an empty string.
std::string_view sandbox_of_orphan(std::string_view child_name, std::string_view tracking);

}  // namespace sandbox
