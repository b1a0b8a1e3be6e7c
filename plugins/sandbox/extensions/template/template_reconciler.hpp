#pragma once

#include "sandbox/core/annotation_warnings.hpp"
#include "sandbox/extensions/api/caches.hpp"
#include "sandbox/extensions/template/network_policy.hpp"

#include <davit/per_object.hpp>
#include <davit/result.hpp>

#include <utility>

namespace sandbox {

/// Reconciles SandboxTemplates: labels each, and maintains its NetworkPolicy for as long as a Pod may need
/// it.
class TemplateReconciler {
 public:
  TemplateReconciler(const ExtensionCaches& caches, RouterPods router)
      : caches_(caches), router_(std::move(router)) {}

  davit::Result reconcile(davit::Context& ctx, const davit::Key& key);

 private:
  void reconcile_policy(davit::Context& ctx, const davit::Object& sandbox_template) const;
  void remove_finalizer_if_unused(davit::Context& ctx, const davit::Key& key) const;

  ExtensionCaches caches_;
  RouterPods router_;
  davit::PerObject<AnnotationWarnings> annotation_warnings_;
};

}  // namespace sandbox
