#include "extensions.hpp"

#include "../names.hpp"
#include "claim_reconciler.hpp"
#include "pool_reconciler.hpp"
#include "template_reconciler.hpp"

#include <davit/text.hpp>

#include <functional>
#include <iterator>
#include <stdexcept>

namespace sandbox {
namespace {

using davit::Context;
using davit::Key;
using davit::Object;
using Keys = std::vector<Key>;

davit::ControllerOptions workers_of(const Json& settings) {
  return {.workers = static_cast<std::uint32_t>(settings["workers"].as_int())};
}

davit::Indexer by_reference(std::string_view field) {
  return [field](const Object& object) { return std::vector{referenced(object, field).to_string()}; };
}

Keys keys_in(const Context& ctx, davit::Index index, const Key& value) {
  return keys_of(ctx.lookup(index, value.to_string()));
}

std::vector<std::string> orphan_values(const Object& sandbox) {
  const auto hash = sandbox.label(labels::warm_pool);
  if (!hash || sandbox.owner()) return {};
  return {davit::concat(sandbox.ns(), "/", *hash)};
}

// A policy of the name matters to the template whoever controls it, since its going frees the name.
Keys namesake_of_policy(const Context& /*ctx*/, const Object& policy) {
  const std::string_view name = policy.name();
  if (!name.ends_with(policy_suffix)) return {};
  return {{std::string(policy.ns()), std::string(name.substr(0, name.size() - policy_suffix.size()))}};
}

void declare_templates(davit::Setup& setup, const ExtensionCaches& caches) {
  const Json& settings = setup.config()["templates"];
  setup.allow(template_kind, {"patch"});
  setup.allow(template_kind, "finalizers", {"update"});
  setup.allow(network_policy_kind, {"create", "patch", "delete"});
  const Router router{std::string(settings["routerNamespace"].as_string()), settings["routerLabels"]};
  setup.controller("sandboxtemplate", TemplateReconciler{caches, router}, workers_of(settings))
      .reconciles(caches.templates)
      .watches(caches.policies, namesake_of_policy);
}

void declare_pools(davit::Setup& setup, const ExtensionCaches& caches, const std::shared_ptr<Stock>& stock,
                   davit::Index pools_by_template) {
  const Json& settings = setup.config()["pools"];
  const auto duration = [&](std::string_view name) {
    return davit::parse_duration(settings[name].as_string());
  };
  const PoolSettings parsed{.max_batch = settings["maxBatch"].as_int(),
                            .readiness_grace = duration("readinessGrace"),
                            .unschedulable_recheck = duration("unschedulableRecheck"),
                            .evictable = settings["evictable"].as_bool(),
                            .refill_delay = duration("refillDelay"),
                            .refill_rate = settings["refillRate"].as_double()};
  if (parsed.readiness_grace.count() <= 0 || parsed.unschedulable_recheck.count() <= 0) {
    throw std::invalid_argument("pools.readinessGrace and pools.unschedulableRecheck must be above 0s");
  }
  setup.allow(sandbox_kind, {"create"});
  setup.allow(pool_kind, "status", {"patch"});
  setup.allow(pool_kind, "finalizers", {"update"});

  const auto pool_of_member = [stock](const Context&, const Object& sandbox) {
    const auto owner = sandbox.owner();
    if (!owner || !owner->is(pool_kind)) return Keys();
    const Key pool{std::string(sandbox.ns()), std::string(owner->name)};
    stock->note(pool, sandbox.name());
    return Keys{pool};
  };
  const auto pools_of_orphan = [caches](const Context& ctx, const Object& sandbox) {
    Keys keys;
    if (orphan_values(sandbox).empty()) return keys;
    for (const Object& pool : ctx.list(caches.pools, sandbox.ns())) {
      if (sandbox.label(labels::warm_pool) == name_hash(pool.name())) keys.push_back(pool.key());
    }
    return keys;
  };
  const auto pools_of_template = [pools_by_template](const Context& ctx, const Object& source) {
    return keys_in(ctx, pools_by_template, source.key());
  };
  setup
      .controller("sandboxwarmpool", std::make_shared<PoolReconciler>(caches, stock, parsed),
                  workers_of(settings))
      .reconciles(caches.pools)
      .watches(caches.sandboxes, pool_of_member)
      .watches(caches.sandboxes, pools_of_orphan)
      .watches(caches.templates, pools_of_template, davit::generation_changed)
      .reads(caches.pods);
}

void declare_claims(davit::Setup& setup, const ExtensionCaches& caches, const std::shared_ptr<Stock>& stock,
                    davit::Index pools_by_template) {
  const Json& settings = setup.config()["claims"];
  std::vector<std::string> domains;
  for (const Json& domain : settings["labelDomains"].items()) domains.emplace_back(domain.as_string());
  const auto reconciler = std::make_shared<ClaimReconciler>(
      caches, Binder(caches, stock, std::move(domains)), ClaimMetrics(setup),
      ClaimSettings{settings["events"].as_bool(), settings["annotateFirstObserved"].as_bool()});
  setup.allow(claim_kind, {"patch", "delete"});
  setup.allow(claim_kind, "status", {"patch"});
  setup.allow(claim_kind, "finalizers", {"update"});

  const davit::Index by_pool = setup.index(caches.claims, by_reference("warmPoolRef"));
  const auto claims_of_pool = [by_pool](const Context& ctx, const Object& pool) {
    return keys_in(ctx, by_pool, pool.key());
  };
  const auto claims_of_template = [=](const Context& ctx, const Object& source) {
    Keys keys;
    for (const Key& pool : keys_in(ctx, pools_by_template, source.key()))
      std::ranges::move(keys_in(ctx, by_pool, pool), std::back_inserter(keys));
    return keys;
  };
  const auto names_another_template = [](const Object& before, const Object& after) {
    return referenced(before, "sandboxTemplateRef") != referenced(after, "sandboxTemplateRef");
  };
  // A Sandbox that has a claim's name is in its way until it goes.
  const auto namesake = [caches](const Context& ctx, const Object& sandbox) {
    const auto claim = ctx.get(caches.claims, sandbox.key());
    return claim && !sandbox.is_owned_by(*claim) ? Keys{sandbox.key()} : Keys();
  };
  setup.controller("sandboxclaim", reconciler, workers_of(settings))
      .reconciles(caches.claims)
      .owns(caches.sandboxes, claim_kind)
      .owns(caches.policies, claim_kind)
      .watches(caches.sandboxes, namesake)
      .watches(caches.pools, claims_of_pool, names_another_template)
      .watches(caches.templates, claims_of_template, davit::generation_changed);
}

}  // namespace

void declare_extensions(davit::Setup& setup, davit::Cache sandboxes, davit::Cache pods) {
  const ExtensionCaches caches{.sandboxes = sandboxes,
                               .pods = pods,
                               .templates = setup.watch(template_kind),
                               .pools = setup.watch(pool_kind),
                               .claims = setup.watch(claim_kind),
                               .policies = setup.watch(network_policy_kind),
                               .orphans = setup.index(sandboxes, orphan_values)};
  const davit::Index pools_by_template = setup.index(caches.pools, by_reference("sandboxTemplateRef"));
  const auto stock = std::make_shared<Stock>(sandboxes);
  declare_templates(setup, caches);
  declare_pools(setup, caches, stock, pools_by_template);
  declare_claims(setup, caches, stock, pools_by_template);
}

}  // namespace sandbox
