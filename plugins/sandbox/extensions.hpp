#pragma once

#include "sandbox/core/child_reconciler.hpp"

#include <davit/setup.hpp>

namespace sandbox {

/// Declares the controllers of SandboxTemplates, SandboxWarmPools and SandboxClaims. Returns the gate that
/// blocks a template's Pods until its NetworkPolicy is in place. It also adds the watches that enqueue
/// Sandboxes in `sandbox_controller` when that changes.
PodGate declare_extensions(davit::Setup& setup, const SandboxCaches& core, const Profiles& profiles,
                           davit::ControllerSetup& sandbox_controller);

}  // namespace sandbox
