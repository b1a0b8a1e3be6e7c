#pragma once

#include <davit/json.hpp>
#include <davit/kind.hpp>
#include <davit/time.hpp>

#include <cstdint>
#include <string>
#include <string_view>

namespace davit {

// The returned views point into the object, and are empty if it lacks the field.

std::string_view name_of(const Json& object);
std::string_view annotation(const Json& object, std::string_view key);
void annotate(Json& object, std::string_view key, std::string_view value);

/// Returns whether the object has a deletionTimestamp.
bool is_deleting(const Json& object);
bool has_finalizer(const Json& object, std::string_view finalizer);

/// Returns the owner reference that makes `owner` the controller of another object. It sets
/// blockOwnerDeletion, so a cluster with OwnerReferencesPermissionEnforcement also requires the RBAC
/// permission to update the owner's `finalizers`.
Json controller_reference(const Json& owner);

/// Returns whether the object's controller has that group and kind. The API version is ignored.
bool is_controlled_by(const Json& object, const Kind& kind);

struct Condition {
  std::string type;
  std::string status;  ///< This is "True", "False" or "Unknown".
  std::string reason;
  std::string message;
};

/// Returns the entry of that type in `status.conditions`, or null.
const Json& find_condition(const Json& status, std::string_view type);

/// Returns whether the condition of that type has the status "True".
bool is_condition_true(const Json& status, std::string_view type);

/// Adds or replaces an entry of `status.conditions`. Its lastTransitionTime changes only when its status
/// does.
void set_condition(Json& status, const Condition& condition, std::int64_t generation, Time at);

void remove_condition(Json& status, std::string_view type);

}  // namespace davit
