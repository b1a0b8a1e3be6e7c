#pragma once

#include "sandbox/extensions/api/caches.hpp"
#include "sandbox/extensions/template/network_policy.hpp"

#include <davit/result.hpp>

#include <utility>

namespace sandbox {

/// Reconciles SandboxTemplates: labels each, and maintains its NetworkPolicy for as long as a Pod may need
/// it.
class TemplateReconciler {
 public:
  TemplateReconciler(const ExtensionCaches& caches, RouterPods router)
      : caches_(caches), router_(std::move(router)) {}

  davit::Result operator()(davit::Context& ctx, const davit::Key& key) const;

 private:
  void reconcile_policy(davit::Context& ctx, const davit::Object& sandbox_template) const;
  void remove_finalizer_if_unused(davit::Context& ctx, const davit::Key& key) const;

  ExtensionCaches caches_;
  RouterPods router_;
};

}  // namespace sandbox
