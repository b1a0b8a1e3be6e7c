#pragma once

#include "caches.hpp"
#include "network_policy.hpp"

#include <davit/result.hpp>

namespace sandbox {

/// Labels each SandboxTemplate, and keeps its NetworkPolicy.
struct TemplateReconciler {
  davit::Result operator()(davit::Context& ctx, const davit::Key& key) const;

  ExtensionCaches caches;
  Router router;
};

}  // namespace sandbox
