#include "sandbox/extensions/claim/binder.hpp"

#include "sandbox/core/backoff.hpp"
#include "sandbox/core/names.hpp"
#include "sandbox/core/restore.hpp"
#include "sandbox/core/status.hpp"
#include "sandbox/extensions/claim/claim_status.hpp"
#include "sandbox/extensions/claim/claimed_sandbox.hpp"

#include <davit/error.hpp>
#include <davit/metadata.hpp>
#include <davit/names.hpp>
#include <davit/text.hpp>

#include <exception>

namespace sandbox {
namespace {

using davit::concat;
using davit::Context;
using davit::Object;

// From the claim's creation. A member that is nearly there beats a cold start.
constexpr std::chrono::seconds max_wait_for_ip(2);
constexpr std::string_view template_not_found = "TemplateNotFound";

// Clients give up on these reasons, so a cache that is merely behind must never cause one.
Object get_required(Context& ctx, davit::Cache cache, const davit::Kind& kind, const davit::Key& key,
                    std::string_view reason) {
  auto found = ctx.get(cache, key);
  if (!found && davit::is_dns_subdomain(key.name)) found = ctx.fetch(kind, key);
  if (!found)
    throw davit::ConditionError(reason, concat("there is no ", kind.name, " ", davit::quote(key.name)));
  return std::move(*found);
}

// The same goes for what a template forbids, which may have just been allowed.
Json confirmed_cold_sandbox(Context& ctx, const Object& claim, const Object& sandbox_template) {
  try {
    return cold_sandbox(claim.json(), sandbox_template.json());
  } catch (const davit::ConditionError&) {
    const auto current = ctx.fetch(template_kind, sandbox_template.key());
    if (!current) throw;
    return cold_sandbox(claim.json(), current->json());
  }
}

// Only the template tells which of the Pod's keys are its own, so without it none can be changed.
Object require_own_template(Context& ctx, davit::Cache templates, const Object& sandbox) {
  const std::string name(davit::annotation(sandbox.json(), annotations::template_name));
  if (sandbox.label(labels::template_hash) != name_hash(name))
    throw davit::ConditionError(template_not_found, "the SandboxTemplate of the claim's Sandbox is gone");
  return get_required(ctx, templates, template_kind, {std::string(sandbox.ns()), name}, template_not_found);
}

std::string_view sandbox_in_status(const Object& claim) {
  return claim["status"]["sandbox"]["name"].as_string();
}

// An expired claim keeps its annotation only as a record.
bool names_a_sandbox(const Object& claim) {
  return !sandbox_in_status(claim).empty() ||
         (!annotated_sandbox(claim).empty() && ready_reason(claim["status"]) != claim_expired);
}

// The Sandbox that the claim had last, if it had one. A cold one has the claim's name, and no annotation.
davit::Key last_sandbox(const Object& claim) {
  std::string_view name = sandbox_in_status(claim);
  if (name.empty()) name = annotated_sandbox(claim);
  return {std::string(claim.ns()), std::string(name.empty() ? claim.name() : name)};
}

davit::ConditionError name_conflict_error(const Object& claim) {
  return {reasons::error, concat("the Sandbox ", claim.name(), " exists, and is not this claim's")};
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

  // A claim that binds another Sandbox loses its volumes. The cache may be late, so only the API server can
  // say that the claim has lost the Sandbox that it had.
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

// A host that was killed can leave an adoption in flight, which lands after its successor has made another.
void Binder::delete_extra_sandboxes(Context& ctx, const Object& claim, const Object& kept) const {
  if (kept.deleting() || sandbox_in_status(claim) != kept.name()) return;
  for (const Object& extra : ctx.owned_by(caches_.sandboxes, claim)) {
    if (extra.name() == kept.name() || extra.deleting()) continue;
    // Clients may know the other one from a newer status, and it may be the only one left.
    ctx.confirm(claim);
    ctx.confirm(kept);
    ctx.remove_if_unchanged(extra);
  }
}

std::optional<Object> Binder::bind(Context& ctx, const Object& claim,
                                   std::optional<PendingBind>& pending) const {
  // The Sandbox may be gone because the claim has expired or been deleted, and then nothing must run again.
  if (names_a_sandbox(claim)) ctx.confirm(claim);

  check_additional_metadata(claim.json(), rules_);
  check_additions(claim.json(), rules_);
  const PoolAndTemplate source = pool_and_template_of(ctx, claim);
  if (const auto policy_problem = policy_checker_.check_template(ctx, source.sandbox_template))
    throw davit::ConditionError(policy_not_ready, policy_problem->message);
  // Sending the same write again settles it: of the two, only one can succeed.
  if (pending && !pending->pooled) return start_cold(ctx, claim, source, pending);
  if (pending) {
    if (auto sandbox = adopt(ctx, claim, source, Object(*pending->pooled), pending)) return sandbox;
  }

  if (ctx.get(caches_.sandboxes, claim.key())) throw name_conflict_error(claim);
  if (must_start_cold(claim.json())) return start_cold(ctx, claim, source, pending);

  // Those that are lost stay reserved, since the cache may go on offering them for a moment.
  for (std::vector<PoolCache::Reservation> tried;;) {
    PoolCache::ReserveResult result = reserve(ctx, claim, source);
    if (!result.pooled) {
      const davit::Time created = davit::parse_time(claim["metadata"]["creationTimestamp"].as_string());
      if ((result.ip_pending || !tried.empty()) && davit::now() < created + max_wait_for_ip)
        return std::nullopt;
      return start_cold(ctx, claim, source, pending);
    }
    if (auto sandbox = adopt(ctx, claim, source, *tried.emplace_back(std::move(result.pooled)), pending))
      return sandbox;
  }
}

void Binder::sync_metadata(Context& ctx, const Object& claim, const Object& sandbox) const {
  if (sandbox.deleting()) return;
  auto sandbox_template = policy_checker_.template_of(ctx, sandbox);
  if (!sandbox_template && !has_additional_metadata(sandbox.json(), claim.json()))
    sandbox_template = require_own_template(ctx, caches_.templates, sandbox);

  Json edited = with_claim_as_owner(sandbox.json(), claim.json());
  // What the rules refuse is taken off, since an older release or setting may have let it through.
  if (sandbox_template) {
    const Json permitted = without_rejected_metadata(claim.json(), sandbox_template->json(), rules_);
    edited = with_claim_metadata(std::move(edited), permitted, sandbox_template->json());
  }
  ctx.save(sandbox, edited);

  check_additional_metadata(claim.json(), rules_);
  if (!sandbox_template) return;
  check_against_template(claim.json(), sandbox_template->json());
  // A policy that is only being updated does not take every running claim out of Ready.
  if (const auto policy_problem = policy_checker_.check_template(ctx, *sandbox_template);
      policy_problem && policy_problem->failed)
    throw davit::ConditionError(policy_not_ready, policy_problem->message);
}

PoolCache::ReserveResult Binder::reserve(const Context& ctx, const Object& claim,
                                         const PoolAndTemplate& source) const {
  const TemplateRevision required =
      pool_cache_->revision(source.pool, source.sandbox_template).required_by(source.pool.json());
  PoolCache::ReserveResult result = pool_cache_->reserve(SandboxReader::of(ctx, caches_.sandboxes),
                                                         source.pool, &required, annotated_sandbox(claim));
  // If the pool has just been deleted, its controller will not come back to free what the stock now holds.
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

// One write, conditional on the member's version. Returns none if someone else has changed it first.
std::optional<Object> Binder::adopt(Context& ctx, const Object& claim, const PoolAndTemplate& source,
                                    const Object& pooled, std::optional<PendingBind>& pending) {
  const Json adopted = adopted_sandbox(pooled.json(), claim.json(), source.sandbox_template.json());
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
  // The change may be our own: an earlier try, or one that the host repeated for us.
  auto current = ctx.fetch(sandbox_kind, pooled.key());
  if (current && current->is_owned_by(claim)) {
    pending = PendingBind{pooled};  // The cache has yet to show it.
    return current;
  }
  pending.reset();
  // The conflict was over something else, such as a ResourceQuota, so the member is still worth another try.
  if (current && current->resource_version() == pooled.resource_version()) std::rethrow_exception(failure);
  return std::nullopt;
}

Object Binder::start_cold(Context& ctx, const Object& claim, const PoolAndTemplate& source,
                          std::optional<PendingBind>& pending) {
  try {
    Object sandbox = ctx.create(confirmed_cold_sandbox(ctx, claim, source.sandbox_template));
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
  pending = PendingBind{};  // The cache has yet to show it.
  return std::move(*existing);
}

}  // namespace sandbox
