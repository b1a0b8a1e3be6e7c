#include "sandbox/extensions/template/template_reconciler.hpp"

#include "sandbox/core/backoff.hpp"
#include "sandbox/core/names.hpp"
#include "sandbox/core/tracing.hpp"
#include "sandbox/extensions/api/inherited_annotations.hpp"
#include "sandbox/extensions/api/sandbox_template.hpp"

#include <davit/metadata.hpp>
#include <davit/text.hpp>

#include <algorithm>

namespace sandbox {
namespace {

using davit::Context;
using davit::Object;

constexpr std::size_t max_failure_bytes = 1024;

// A template has no status, so the error is written to an annotation, which the pool and claim controllers
// read too. An empty `failure` removes the annotation.
void report_policy_error(Context& ctx, const Object& sandbox_template, std::string_view failure) {
  failure = davit::truncate(failure, max_failure_bytes);
  if (davit::annotation(sandbox_template.json(), annotations::policy_error) == failure) return;
  const Json value = failure.empty() ? Json() : Json(failure);
  ctx.patch(sandbox_template, {{"metadata", {{"annotations", {{annotations::policy_error, value}}}}}});
  if (!failure.empty()) ctx.warning_event(sandbox_template, policy_not_ready, failure);
}

void delete_policy(Context& ctx, const Object& sandbox_template, const Object& policy) {
  if (!policy.is_owned_by(sandbox_template) && !awaits_finalizer(policy.json())) return;
  ctx.confirm(sandbox_template);
  ctx.remove_if_unchanged(ctx.remove_finalizer(policy, policy_finalizer));
}

}  // namespace

davit::Result TemplateReconciler::reconcile(Context& ctx, const davit::Key& key) {
  auto found = ctx.get(caches_.templates, key);
  if (!found || found->deleting()) {
    annotation_warnings_.erase(key);
    remove_finalizer_if_unused(ctx, key);
    return davit::done();
  }
  trace(ctx, "ReconcileSandboxTemplate", *found);
  annotation_warnings_[*found].report(ctx, *found, template_annotation_problems(found->json()));

  if (const std::string hash = name_hash(key.name); found->label(labels::template_hash) != hash) {
    found = ctx.patch(*found, {{"metadata", {{"labels", {{labels::template_hash, hash}}}}}});
  }
  try {
    reconcile_policy(ctx, *found);
  } catch (const davit::Error& error) {
    if (!is_stale_cache_error(error) && !ctx.cancelled()) report_policy_error(ctx, *found, error.what());
    throw;
  }
  report_policy_error(ctx, *found, {});
  return davit::done();
}

void TemplateReconciler::reconcile_policy(Context& ctx, const Object& sandbox_template) const {
  const auto policy = ctx.get(caches_.policies, policy_key(sandbox_template.key()));
  if (!is_managed(sandbox_template.json())) {
    if (policy) delete_policy(ctx, sandbox_template, *policy);
    return;
  }
  const Json desired = desired_policy(sandbox_template.json(), router_);
  if (!policy) {
    ctx.create(desired);
    return;
  }

  const Json repaired = repaired_policy(policy->json(), desired);
  if (repaired == policy->json() && !awaits_finalizer(policy->json())) return;
  // The cached template may be stale. An older version may allow more traffic, and if the template was
  // deleted, the policy must keep its finalizer.
  ctx.confirm(sandbox_template);
  // A policy that is being deleted is updated too. If the API server rejects the new rules, the policy then
  // keeps its finalizer and stays in effect.
  const Object saved = ctx.save(*policy, repaired);
  if (awaits_finalizer(saved.json())) ctx.remove_finalizer(saved, policy_finalizer);
}

// The garbage collector deletes the NetworkPolicy with its template, but the finalizer keeps it in effect.
// This removes the finalizer once no Sandbox or Pod of the template is left.
void TemplateReconciler::remove_finalizer_if_unused(Context& ctx, const davit::Key& key) const {
  const auto policy = ctx.get(caches_.policies, policy_key(key));
  if (!policy || !awaits_finalizer(policy->json())) return;
  const std::string hash = name_hash(key.name);
  const auto is_selected = [&](const Object& pod) { return pod.label(labels::template_hash) == hash; };
  if (!ctx.lookup(caches_.sandboxes_by_hash, hash_key(key.ns, hash)).empty() ||
      std::ranges::any_of(ctx.list(caches_.pods, key.ns), is_selected)) {
    return;
  }

  const std::string sandboxes = davit::concat(labels::template_hash, "=", hash);
  const std::string pods = davit::concat(sandboxes, ",", labels::tracking);
  if (ctx.fetch_all(sandbox_kind, {.ns = key.ns, .labels = sandboxes}).empty() &&
      ctx.fetch_all(davit::kinds::pod, {.ns = key.ns, .labels = pods}).empty()) {
    ctx.remove_finalizer(*policy, policy_finalizer);
  }
}

}  // namespace sandbox
