#pragma once

#include <davit/context.hpp>

#include <string>
#include <string_view>

namespace sandbox {

/// Begins the reconcile's span as a child of the object's trace context. If tracing is on and the object has
/// no trace context, returns the annotation value to write on it. Otherwise returns an empty string.
std::string trace(davit::Context& ctx, std::string_view span, const davit::Object& object);

}  // namespace sandbox
