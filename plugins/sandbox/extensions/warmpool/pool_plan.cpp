#include "sandbox/extensions/warmpool/pool_plan.hpp"

#include "sandbox/core/names.hpp"
#include "sandbox/core/status.hpp"
#include "sandbox/extensions/api/blueprint.hpp"

#include <davit/metadata.hpp>
#include <davit/text.hpp>

#include <algorithm>
#include <map>
#include <tuple>

namespace sandbox {

MemberFacts MemberFacts::of(const Json& sandbox) {
  constexpr std::size_t max_error_bytes = 512;
  const Json& metadata = sandbox["metadata"];
  const Json& ready = davit::find_condition(sandbox["status"], "Ready");
  const std::string_view error = ready["reason"] == reasons::error ? ready["message"].as_string() : "";
  return {.created = davit::parse_time(metadata["creationTimestamp"].as_string()),
          .terminating = !metadata["deletionTimestamp"].is_null(),
          .ready = davit::is_condition_true(sandbox["status"], "Ready"),
          .has_address = !sandbox["status"]["podIPs"].empty(),
          .node = std::string(sandbox["status"]["nodeName"].as_string()),
          .template_hash = std::string(metadata["labels"][labels::template_hash].as_string()),
          .template_name = std::string(metadata["annotations"][annotations::template_name].as_string()),
          .fingerprint = sandbox::fingerprint(sandbox["spec"]),
          .spec_hash = std::string(metadata["labels"][labels::blueprint_hash].as_string()),
          .error = std::string(davit::truncate(error, max_error_bytes))};
}

Blueprint Blueprint::of(const Json& sandbox_template) {
  const std::string_view name = sandbox_template["metadata"]["name"].as_string();
  const Json spec = sandbox_spec(sandbox_template);
  const std::string text = spec.dump();
  return {std::string(name), name_hash(name), sandbox::fingerprint(spec), name_hash(text), text.size()};
}

bool Blueprint::is_stale(const MemberFacts& member) const {
  const bool same_template =
      member.template_name.empty() ? member.template_hash == hash : member.template_name == name;
  // A replacement for a member that was made from this very spec would be changed in the same way.
  const bool made_from_it = !spec_hash.empty() && member.spec_hash == spec_hash;
  return !same_template || (fingerprint && !made_from_it && member.fingerprint != fingerprint);
}

Blueprint Blueprint::demanded_by(const Json& pool) const {
  Blueprint demanded = *this;
  if (pool["spec"]["updateStrategy"]["type"] != "Recreate") demanded.fingerprint.reset();
  return demanded;
}

std::optional<std::string> PoolLimits::objection(std::int64_t wanted, const Blueprint& blueprint) const {
  constexpr std::int64_t mib = std::int64_t{1} << 20U;
  if (wanted > replicas)
    return davit::concat("spec.replicas is ", wanted, ", and the setting pools.maxReplicas allows ",
                         replicas);
  if (wanted * static_cast<std::int64_t>(blueprint.spec_bytes) <= spec_mib * mib) return std::nullopt;
  return davit::concat(wanted, " members of ", blueprint.spec_bytes,
                       " bytes each are more than the setting pools.maxSpecMiB allows, which is ", spec_mib);
}

bool is_eligible(const MemberFacts& member, const Blueprint* only_fresh) {
  return !member.terminating && member.has_address && !member.template_hash.empty() &&
         !(only_fresh && only_fresh->is_stale(member));
}

bool any_lacks_only_an_address(std::span<const MemberFacts* const> members, const Blueprint* only_fresh) {
  return std::ranges::any_of(members, [&](const MemberFacts* member) {
    return !member->terminating && !member->has_address && !(only_fresh && only_fresh->is_stale(*member));
  });
}

std::optional<std::size_t> best_member(std::span<const MemberFacts* const> members,
                                       const Blueprint* only_fresh) {
  std::map<std::string_view, std::int64_t> on_node;
  for (const MemberFacts* member : members) on_node[member->node] += member->terminating ? 0 : 1;

  std::optional<std::size_t> best;
  std::tuple<bool, std::int64_t, davit::Time> best_rank;
  for (std::size_t i = 0; i < members.size(); ++i) {
    if (!is_eligible(*members[i], only_fresh)) continue;
    const std::tuple rank(!members[i]->ready, -on_node[members[i]->node], members[i]->created);
    if (best && rank >= best_rank) continue;
    best = i;
    best_rank = rank;
  }
  return best;
}

PoolPlan plan_pool(std::span<const MemberFacts* const> members, const std::vector<bool>& condemned,
                   std::int64_t replicas) {
  PoolPlan plan{.missing = std::max<std::int64_t>(0, replicas - std::ssize(members))};
  std::vector<std::size_t> kept;
  for (std::size_t i = 0; i < members.size(); ++i) {
    if (!members[i]->terminating) (condemned[i] ? plan.doomed : kept).push_back(i);
  }
  if (std::ssize(kept) <= replicas) return plan;

  std::ranges::sort(kept, {},
                    [&](std::size_t i) { return std::tuple(!members[i]->ready, members[i]->created, i); });
  plan.doomed.insert(plan.doomed.end(), kept.rbegin(), kept.rend() - replicas);
  return plan;
}

}  // namespace sandbox
