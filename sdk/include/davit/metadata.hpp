#pragma once

#include <davit/json.hpp>
#include <davit/kind.hpp>
#include <davit/time.hpp>

#include <cstdint>
#include <string>
#include <string_view>

namespace davit {

// The views point into the object, and are empty if it lacks the field.

std::string_view name_of(const Json& object);
std::string_view annotation(const Json& object, std::string_view key);
void annotate(Json& object, std::string_view key, std::string_view value);

/// Whether it has a deletionTimestamp.
bool is_deleting(const Json& object);
bool has_finalizer(const Json& object, std::string_view finalizer);

/// The owner reference that makes `owner` the controller of another object. It blocks the owner's
/// deletion, which strict clusters allow only with the right to update the owner's `finalizers`.
Json controller_reference(const Json& owner);

/// Whether the object's controller is of that group and kind. A reference's version says nothing.
bool is_controlled_by(const Json& object, const Kind& kind);

struct Condition {
  std::string type;
  std::string status;  ///< "True", "False" or "Unknown".
  std::string reason;
  std::string message;
};

/// The entry of that type in `status.conditions`, or null.
const Json& find_condition(const Json& status, std::string_view type);

/// Whether the condition of that type is "True".
bool is_condition_true(const Json& status, std::string_view type);

/// Adds or replaces an entry of `status.conditions`. Its transition time moves only when its status does.
void set_condition(Json& status, const Condition& condition, std::int64_t generation, Time at);

void remove_condition(Json& status, std::string_view type);

}  // namespace davit
