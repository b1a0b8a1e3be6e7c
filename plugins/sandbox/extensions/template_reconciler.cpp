#include "template_reconciler.hpp"

#include "../names.hpp"
#include "../tracing.hpp"

#include <davit/text.hpp>

namespace sandbox {

davit::Result TemplateReconciler::operator()(davit::Context& ctx, const davit::Key& key) const {
  const auto found = ctx.get(caches.templates, key);
  if (!found || found->deleting()) return davit::done();
  const davit::Object& sandbox_template = *found;
  trace(ctx, "ReconcileSandboxTemplate", sandbox_template);

  if (const std::string hash = name_hash(key.name); sandbox_template.label(labels::template_hash) != hash) {
    ctx.patch(sandbox_template, {{"metadata", {{"labels", {{labels::template_hash, hash}}}}}});
  }

  const auto policy = ctx.get(caches.policies, {key.ns, davit::concat(key.name, policy_suffix)});
  const bool owned = policy && policy->is_owned_by(sandbox_template);
  if (sandbox_template["spec"]["networkPolicyManagement"] == "Unmanaged") {
    if (owned) ctx.remove(*policy);
    return davit::done();
  }

  const Json desired = desired_policy(sandbox_template.json(), router);
  if (!policy) {
    ctx.create(desired);
  } else if (owned) {
    ctx.save(*policy, Json(policy->json()).set("spec", desired["spec"]));
  } else {
    return davit::failed_terminally(
        davit::concat("the NetworkPolicy ", policy->name(), " is not this template's, and is left alone"));
  }
  return davit::done();
}

}  // namespace sandbox
