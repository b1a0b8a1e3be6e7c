#include "sandbox/extensions/warmpool/pool_plan.hpp"

#include "sandbox/core/names.hpp"
#include "sandbox/core/status.hpp"
#include "sandbox/extensions/api/sandbox_template.hpp"

#include <davit/metadata.hpp>
#include <davit/text.hpp>

#include <algorithm>
#include <map>
#include <tuple>

namespace sandbox {

SandboxSummary SandboxSummary::of(const Json& sandbox) {
  constexpr std::size_t max_error_bytes = 512;
  const Json& metadata = sandbox["metadata"];
  const Json& ready = davit::find_condition(sandbox["status"], "Ready");
  const std::string_view error = ready["reason"] == reasons::error ? ready["message"].as_string() : "";
  return {.created = davit::parse_time(metadata["creationTimestamp"].as_string()),
          .terminating = !metadata["deletionTimestamp"].is_null(),
          .ready = davit::is_condition_true(sandbox["status"], "Ready"),
          .has_ip = !sandbox["status"]["podIPs"].empty(),
          .node = std::string(sandbox["status"]["nodeName"].as_string()),
          .template_hash = std::string(metadata["labels"][labels::template_hash].as_string()),
          .template_name = std::string(metadata["annotations"][annotations::template_name].as_string()),
          .fingerprint = sandbox::fingerprint(sandbox["spec"]),
          .spec_hash = std::string(metadata["labels"][labels::spec_hash].as_string()),
          .error = std::string(davit::truncate(error, max_error_bytes))};
}

TemplateRevision TemplateRevision::of(const Json& sandbox_template) {
  const std::string_view name = sandbox_template["metadata"]["name"].as_string();
  const Json spec = sandbox_spec(sandbox_template);
  const std::string text = spec.dump();
  return {std::string(name), name_hash(name), sandbox::fingerprint(spec), name_hash(text), text.size()};
}

bool TemplateRevision::is_stale(const SandboxSummary& pooled) const {
  const bool same_template =
      pooled.template_name.empty() ? pooled.template_hash == hash : pooled.template_name == name;
  // A replacement for a member that was made from this very spec would be changed in the same way.
  const bool same_revision = !spec_hash.empty() && pooled.spec_hash == spec_hash;
  return !same_template || (fingerprint && !same_revision && pooled.fingerprint != fingerprint);
}

TemplateRevision TemplateRevision::required_by(const Json& pool) const {
  TemplateRevision required_revision = *this;
  if (pool["spec"]["updateStrategy"]["type"] != "Recreate") required_revision.fingerprint.reset();
  return required_revision;
}

std::optional<std::string> PoolLimits::violation(std::int64_t wanted,
                                                 const TemplateRevision& revision) const {
  constexpr std::int64_t mib = std::int64_t{1} << 20U;
  if (wanted > replicas)
    return davit::concat("spec.replicas is ", wanted, ", and the setting pools.maxReplicas allows ",
                         replicas);
  if (wanted * static_cast<std::int64_t>(revision.spec_bytes) <= spec_mib * mib) return std::nullopt;
  return davit::concat(wanted, " members of ", revision.spec_bytes,
                       " bytes each are more than the setting pools.maxSpecMiB allows, which is ", spec_mib);
}

bool is_eligible(const SandboxSummary& pooled, const TemplateRevision* required) {
  return !pooled.terminating && pooled.has_ip && !pooled.template_hash.empty() &&
         !(required && required->is_stale(pooled));
}

bool any_waiting_for_ip(std::span<const SandboxSummary* const> sandboxes, const TemplateRevision* required) {
  return std::ranges::any_of(sandboxes, [&](const SandboxSummary* pooled) {
    return !pooled->terminating && !pooled->has_ip && !(required && required->is_stale(*pooled));
  });
}

std::optional<std::size_t> best_for_claim(std::span<const SandboxSummary* const> sandboxes,
                                          const TemplateRevision* required) {
  std::map<std::string_view, std::int64_t> on_node;
  for (const SandboxSummary* pooled : sandboxes) on_node[pooled->node] += pooled->terminating ? 0 : 1;

  std::optional<std::size_t> best;
  std::tuple<bool, std::int64_t, davit::Time> best_rank;
  for (std::size_t i = 0; i < sandboxes.size(); ++i) {
    if (!is_eligible(*sandboxes[i], required)) continue;
    const std::tuple rank(!sandboxes[i]->ready, -on_node[sandboxes[i]->node], sandboxes[i]->created);
    if (best && rank >= best_rank) continue;
    best = i;
    best_rank = rank;
  }
  return best;
}

PoolPlan plan_pool(std::span<const SandboxSummary* const> sandboxes, const std::vector<bool>& must_delete,
                   std::int64_t replicas) {
  PoolPlan plan{.missing = std::max<std::int64_t>(0, replicas - std::ssize(sandboxes))};
  std::vector<std::size_t> kept;
  for (std::size_t i = 0; i < sandboxes.size(); ++i) {
    if (!sandboxes[i]->terminating) (must_delete[i] ? plan.to_delete : kept).push_back(i);
  }
  if (std::ssize(kept) <= replicas) return plan;

  std::ranges::sort(
      kept, {}, [&](std::size_t i) { return std::tuple(!sandboxes[i]->ready, sandboxes[i]->created, i); });
  plan.to_delete.insert(plan.to_delete.end(), kept.rbegin(), kept.rend() - replicas);
  return plan;
}

}  // namespace sandbox
