#pragma once

#include "sandbox/core/child_reconciler.hpp"

#include <davit/setup.hpp>

namespace sandbox {

/// Declares the controllers of templates, warm pools and claims. Returns the gate that holds back the Pods of
/// a template until its NetworkPolicy is in force, and has `sandbox_controller` woken when that changes.
PodGate declare_extensions(davit::Setup& setup, const SandboxCaches& core, const Profiles& profiles,
                           davit::ControllerSetup& sandbox_controller);

}  // namespace sandbox
