#pragma once

#include "os/cancel_scope.hpp"
#include "plan/planner.hpp"
#include "plan/source.hpp"

namespace davit::plan {

/// Plans again and again until the scope ends, and serves the admin port. It logs each write and effect
/// when it has stood for `settle`, and again when it is no longer wanted.
void run_shadow(const Inputs& inputs, Source& source, os::Duration settle, const os::CancelScope& scope);

}  // namespace davit::plan
