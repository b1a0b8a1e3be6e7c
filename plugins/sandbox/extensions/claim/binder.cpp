#include "sandbox/extensions/claim/binder.hpp"

#include "sandbox/core/backoff.hpp"
#include "sandbox/core/names.hpp"
#include "sandbox/core/restore.hpp"
#include "sandbox/core/status.hpp"
#include "sandbox/extensions/api/inherited_annotations.hpp"
#include "sandbox/extensions/claim/claim_status.hpp"
#include "sandbox/extensions/claim/claimed_sandbox.hpp"
#include "sandbox/extensions/warmpool/replacement.hpp"

#include <davit/error.hpp>
#include <davit/metadata.hpp>
#include <davit/names.hpp>
#include <davit/text.hpp>

#include <algorithm>
#include <exception>

namespace sandbox {
namespace {

using davit::concat;
using davit::Context;
using davit::Object;

// How long after its creation a claim waits for a pooled Sandbox to get an IP. A Sandbox that has almost
// started is ready sooner than a new one.
constexpr std::chrono::seconds max_wait_for_ip(2);
constexpr std::string_view template_not_found = "TemplateNotFound";

// Returns the object, or throws a ConditionError with `reason`. Clients treat these reasons as final, so a
// cache miss is confirmed with the API server first.
Object get_required(Context& ctx, davit::Cache cache, const davit::Kind& kind, const davit::Key& key,
                    std::string_view reason) {
  auto found = ctx.get(cache, key);
  if (!found && davit::is_dns_subdomain(key.name)) found = ctx.fetch(kind, key);
  if (!found)
    throw davit::ConditionError(reason, concat("there is no ", kind.name, " ", davit::quote(key.name)));
  return std::move(*found);
}

// Builds the Sandbox for a cold start. Clients treat a rejection as final, and the cached template may be
// stale, so a rejection is checked again against the template on the API server.
Json confirmed_cold_sandbox(Context& ctx, const Object& claim, const Object& sandbox_template) {
  try {
    return cold_sandbox(claim.json(), sandbox_template.json());
  } catch (const davit::ConditionError&) {
    const auto current = ctx.fetch(template_kind, sandbox_template.key());
    if (!current) throw;
    return cold_sandbox(claim.json(), current->json());
  }
}

// Returns the template that the Sandbox was created from. Only the template shows which of the Pod's labels
// and annotations came from it, so without it none can be changed.
Object require_own_template(Context& ctx, davit::Cache templates, const Object& sandbox) {
  const std::string name(davit::annotation(sandbox.json(), annotations::template_name));
  if (sandbox.label(labels::template_hash) != name_hash(name))
    throw davit::ConditionError(template_not_found,
                                "the SandboxTemplate of the claim's Sandbox no longer exists");
  return get_required(ctx, templates, template_kind, {std::string(sandbox.ns()), name}, template_not_found);
}

std::string_view sandbox_in_status(const Object& claim) {
  return claim["status"]["sandbox"]["name"].as_string();
}

// Returns whether the claim's status or annotation names a Sandbox. The annotation of an expired claim is
// ignored, since it is only a record of the past.
bool names_a_sandbox(const Object& claim) {
  return !sandbox_in_status(claim).empty() ||
         (!annotated_sandbox(claim).empty() && ready_reason(claim["status"]) != claim_expired);
}

// Returns the key of the Sandbox that the claim had last, if it had one. A cold-started Sandbox has the
// claim's name, and no annotation names it.
davit::Key last_sandbox(const Object& claim) {
  std::string_view name = sandbox_in_status(claim);
  if (name.empty()) name = annotated_sandbox(claim);
  return {std::string(claim.ns()), std::string(name.empty() ? claim.name() : name)};
}

davit::ConditionError name_conflict_error(const Object& claim) {
  return {reasons::error,
          concat("the Sandbox ", claim.name(), " already exists, and is not controlled by this claim")};
}

}  // namespace

std::string_view annotated_sandbox(const Object& claim) {
  return claim["metadata"]["annotations"][annotations::sandbox_name].as_string(
      claim.label(annotations::sandbox_name).value_or(""));
}

Binder::Lookup Binder::look_up(Context& ctx, const Object& claim) const {
  const davit::Key key = last_sandbox(claim);
  auto named = ctx.get(caches_.sandboxes, key);
  if (named && named->is_owned_by(claim)) return {.sandbox = std::move(named)};

  // A claim that binds another Sandbox loses its volumes. The cache may be stale, so only the API server can
  // confirm that the claim's Sandbox is gone.
  const bool restored = was_restored_after_binding(claim.json());
  if ((restored || names_a_sandbox(claim)) && davit::is_dns_subdomain(key.name)) {
    named = ctx.fetch(sandbox_kind, key);
    if (named && named->is_owned_by(claim)) return {.sandbox = std::move(named)};
  }

  if (named && is_orphan_of_claim(named->json(), claim.json()))
    return {.sandbox = ctx.save(*named, with_claim_as_owner(named->json(), claim.json()))};
  if (std::vector<Object> owned = ctx.owned_by(caches_.sandboxes, claim); !owned.empty())
    return {.sandbox = std::move(owned.front())};
  if (!restored) return {};
  return {.reason_to_wait = reason_to_wait_for_sandbox(claim.json(), key.name, json_of(named))};
}

// A claim can control two Sandboxes if a host is killed with an adoption in flight, and that write succeeds
// after the next host has adopted another Sandbox.
void Binder::delete_extra_sandboxes(Context& ctx, const Object& claim, const Object& kept) const {
  if (kept.deleting() || sandbox_in_status(claim) != kept.name()) return;
  for (const Object& extra : ctx.owned_by(caches_.sandboxes, claim)) {
    if (extra.name() == kept.name() || extra.deleting()) continue;
    // A newer status may name `extra`, and `kept` may have been deleted. So both the claim and `kept` are
    // read from the API server first. `confirm` throws if an object differs from its cached copy.
    ctx.confirm(claim);
    ctx.confirm(kept);
    ctx.remove_if_unchanged(extra);
  }
}

std::optional<Object> Binder::bind(Context& ctx, const Object& claim,
                                   std::optional<PendingBind>& pending) const {
  // The claim's Sandbox may be gone because the claim has expired or was deleted, and the cached claim is
  // stale. It must not get a new Sandbox then.
  if (names_a_sandbox(claim)) ctx.confirm(claim);

  check_additional_metadata(claim.json(), rules_);
  check_env_and_volumes(claim.json(), rules_);
  const PoolAndTemplate source = pool_and_template_of(ctx, claim);
  if (const auto policy_problem = policy_checker_.check_template(ctx, source.sandbox_template))
    throw davit::ConditionError(policy_not_ready, policy_problem->message);
  // An earlier write may have bound a Sandbox without the cache showing it. That write is repeated before
  // another Sandbox is chosen. Its resourceVersion, or the name that it creates, keeps it from applying
  // twice.
  if (pending && !pending->pooled) return start_cold(ctx, claim, source, pending);
  if (pending) {
    if (auto sandbox = adopt(ctx, claim, source, Object(*pending->pooled), pending)) return sandbox;
  }

  if (ctx.get(caches_.sandboxes, claim.key())) throw name_conflict_error(claim);
  if (must_start_cold(claim.json())) return start_cold(ctx, claim, source, pending);

  // Sandboxes that could not be adopted stay reserved in `tried`, because a stale cache would offer them
  // again.
  for (std::vector<PoolCache::Reservation> tried;;) {
    PoolCache::ReserveResult result = reserve(ctx, claim, source);
    if (!result.pooled) {
      const davit::Time created = davit::parse_time(claim["metadata"]["creationTimestamp"].as_string());
      // A young claim waits if a pooled Sandbox is about to get an IP, or if a failed adoption has shown that
      // the cache is stale. The caller requeues it. A plan shows what happens when that wait ends.
      if ((result.ip_pending || !tried.empty()) && davit::now() < created + max_wait_for_ip && !ctx.is_plan())
        return std::nullopt;
      return start_cold(ctx, claim, source, pending);
    }
    const Object& pooled = *tried.emplace_back(std::move(result.pooled));
    // A Sandbox's status keeps the IP of a Pod that is terminating, and lags behind one that has finished.
    if (std::ranges::none_of(ctx.owned_by(caches_.pods, pooled), is_live_pod, &Object::json)) continue;
    if (auto sandbox = adopt(ctx, claim, source, pooled, pending)) return sandbox;
  }
}

void Binder::sync_metadata(Context& ctx, const Object& claim, const Object& sandbox) const {
  if (sandbox.deleting()) return;
  auto sandbox_template = policy_checker_.template_of(ctx, sandbox);
  // The template is required only if the Sandbox's metadata must change. It is then read from the API server.
  if (!sandbox_template && !is_claim_metadata_applied(sandbox.json(), claim.json()))
    sandbox_template = require_own_template(ctx, caches_.templates, sandbox);

  Json edited = with_inherited_annotations(with_claim_as_owner(sandbox.json(), claim.json()), claim.json(),
                                           json_of(sandbox_template), davit::now());
  // Rejected keys are removed from the Sandbox, because an older release or an earlier setting may have
  // allowed them.
  if (sandbox_template) {
    const Json permitted = without_rejected_metadata(claim.json(), sandbox_template->json(), rules_);
    edited = with_claim_metadata(std::move(edited), permitted, sandbox_template->json());
  }
  ctx.save(sandbox, edited);

  check_additional_metadata(claim.json(), rules_);
  if (!sandbox_template) return;
  check_metadata_conflicts(claim.json(), sandbox_template->json());
  // Only a failed write of the NetworkPolicy makes a bound claim not Ready. An update in progress does not.
  if (const auto policy_problem = policy_checker_.check_template(ctx, *sandbox_template);
      policy_problem && policy_problem->failed)
    throw davit::ConditionError(policy_not_ready, policy_problem->message);
}

PoolCache::ReserveResult Binder::reserve(const Context& ctx, const Object& claim,
                                         const PoolAndTemplate& source) const {
  const TemplateRevision required =
      pool_cache_->revision(source.pool, source.sandbox_template).required_by(source.pool.json());
  PoolCache::ReserveResult result =
      pool_cache_->reserve(SandboxReader::of(ctx, caches_.sandboxes), source.pool, &required,
                           /*preferred=*/annotated_sandbox(claim));
  // `revision` and `reserve` create state for the pool. If the pool has just been deleted, no later reconcile
  // would free that state.
  if (!ctx.get(caches_.pools, source.pool.key())) pool_cache_->remove_pool(source.pool.key());
  return result;
}

Binder::PoolAndTemplate Binder::pool_and_template_of(Context& ctx, const Object& claim) const {
  Object pool =
      get_required(ctx, caches_.pools, pool_kind, referenced(claim, "warmPoolRef"), "WarmPoolNotFound");
  Object sandbox_template = get_required(ctx, caches_.templates, template_kind,
                                         referenced(pool, "sandboxTemplateRef"), template_not_found);
  return {std::move(pool), std::move(sandbox_template)};
}

// Adopts a pooled Sandbox in one write, which is conditional on its resourceVersion. Returns nothing if
// another client changed the Sandbox first.
std::optional<Object> Binder::adopt(Context& ctx, const Object& claim, const PoolAndTemplate& source,
                                    const Object& pooled, std::optional<PendingBind>& pending) {
  const Json& sandbox_template = source.sandbox_template.json();
  const Json adopted =
      adopted_sandbox(with_inherited_annotations(pooled.json(), claim.json(), sandbox_template, davit::now()),
                      claim.json(), sandbox_template);
  std::exception_ptr failure;
  try {
    Object sandbox = ctx.save(pooled, adopted);
    pending.reset();
    return sandbox;
  } catch (const davit::Error& error) {
    if (may_have_happened(error)) pending = PendingBind{pooled};
    if (!error.is_conflict() && !error.is_not_found()) throw;
    failure = std::current_exception();
  }
  // The conflict may come from this claim's own write: an earlier attempt, or one that the host retried.
  auto current = ctx.fetch(sandbox_kind, pooled.key());
  if (current && current->is_owned_by(claim)) {
    pending = PendingBind{pooled};  // The bind stays pending until the cache shows it.
    return current;
  }
  pending.reset();
  // The Sandbox has not changed, so the conflict was on another object, such as a ResourceQuota. Fail, so
  // that the same Sandbox is tried again.
  if (current && current->resource_version() == pooled.resource_version()) std::rethrow_exception(failure);
  return std::nullopt;
}

Object Binder::start_cold(Context& ctx, const Object& claim, const PoolAndTemplate& source,
                          std::optional<PendingBind>& pending) {
  try {
    Object sandbox =
        ctx.create(with_inherited_annotations(confirmed_cold_sandbox(ctx, claim, source.sandbox_template),
                                              claim.json(), source.sandbox_template.json(), davit::now()));
    pending.reset();
    return sandbox;
  } catch (const davit::Error& error) {
    if (may_have_happened(error)) pending = PendingBind{};
    if (!error.is_already_exists()) throw;
  }
  auto existing = ctx.fetch(sandbox_kind, claim.key());
  if (!existing || !existing->is_owned_by(claim)) {
    pending.reset();
    throw name_conflict_error(claim);
  }
  pending = PendingBind{};  // The bind stays pending until the cache shows it.
  return std::move(*existing);
}

}  // namespace sandbox
