#pragma once

#include <davit/context.hpp>

#include <string>
#include <string_view>

namespace sandbox {

/// Begins the reconcile's span under the object's trace context. If tracing is on and the object has none,
/// returns the one to write on it; else nothing.
std::string trace(davit::Context& ctx, std::string_view span, const davit::Object& object);

}  // namespace sandbox
