#pragma once

#include <davit/json.hpp>

#include <string>
#include <string_view>

namespace sandbox {

/// Turns a Sandbox of either version into the other.
void convert_sandbox(davit::Json& sandbox, std::string_view api_version);

// What the conversions of all four kinds share.

/// Whether the conversion is from v1alpha1 to v1beta1. Throws `davit::Error` unless it is that or the
/// reverse.
bool is_to_v1beta1(const davit::Json& object, std::string_view api_version);

/// Removes an annotation, and returns its value or null.
davit::Json take_annotation(davit::Json& object, std::string_view key);

/// The annotation in which agent-sandbox saves a copy of the v1alpha1 object.
std::string saved_state_key(const davit::Json& object);

}  // namespace sandbox
