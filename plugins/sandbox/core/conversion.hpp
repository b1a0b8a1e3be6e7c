#pragma once

#include <davit/json.hpp>

#include <string>
#include <string_view>

namespace sandbox {

/// Converts a Sandbox from v1alpha1 to v1beta1, or the reverse.
void convert_sandbox(davit::Json& sandbox, std::string_view api_version);

// The conversions of all four kinds share the functions below.

/// Returns true for a conversion from v1alpha1 to v1beta1, and false for the reverse. Throws `davit::Error`
/// for any other pair of versions.
bool is_to_v1beta1(const davit::Json& object, std::string_view api_version);

/// Removes an annotation. Returns its value, or null if it was absent.
davit::Json take_annotation(davit::Json& object, std::string_view key);

/// Returns the key of the annotation in which agent-sandbox saves a copy of the v1alpha1 object.
std::string saved_state_key(const davit::Json& object);

}  // namespace sandbox
