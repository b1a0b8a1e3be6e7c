#include "extensions.hpp"

#include "sandbox/core/names.hpp"
#include "sandbox/extensions/api/inherited_annotations.hpp"
#include "sandbox/extensions/claim/claim_reconciler.hpp"
#include "sandbox/extensions/template/template_reconciler.hpp"
#include "sandbox/extensions/warmpool/pool_metrics.hpp"
#include "sandbox/extensions/warmpool/pool_reconciler.hpp"

#include <davit/metadata.hpp>
#include <davit/text.hpp>
#include <davit/typed.hpp>

#include <functional>
#include <iterator>
#include <stdexcept>

namespace sandbox {
namespace {

using davit::Context;
using davit::Key;
using davit::Object;
using Keys = std::vector<Key>;

davit::Indexer by_reference(std::string_view field) {
  return [field](const Object& object) { return std::vector{referenced(object, field).to_string()}; };
}

Keys keys_in(const Context& ctx, davit::Index index, const Key& value) {
  return keys_of(ctx.lookup(index, value.to_string()));
}

std::vector<std::string> orphan_values(const Object& sandbox) {
  const auto hash = sandbox.label(labels::warm_pool);
  if (!hash || sandbox.owner()) return {};
  return {hash_key(sandbox.ns(), *hash)};
}

std::vector<std::string> hash_in_label(const Object& object) {
  const auto hash = object.label(labels::template_hash);
  if (!hash) return {};
  return {hash_key(object.ns(), *hash)};
}

// Maps a NetworkPolicy to a template by name and not by owner. A policy with another owner matters too,
// because its deletion frees the name.
Keys template_key_of_policy(const Object& policy) {
  const std::string_view name = policy.name();
  if (!name.ends_with(policy_suffix)) return {};
  return {{std::string(policy.ns()), std::string(name.substr(0, name.size() - policy_suffix.size()))}};
}

std::string hash_of_template(const Key& key) {
  return hash_key(key.ns, name_hash(key.name));
}

std::vector<std::string> hash_of_policy(const Object& policy) {
  const Keys owner = template_key_of_policy(policy);
  if (owner.empty()) return {};
  return {hash_of_template(owner.front())};
}

bool policy_error_changed(const Object& before, const Object& after) {
  return davit::annotation(before.json(), annotations::policy_error) !=
         davit::annotation(after.json(), annotations::policy_error);
}

// Enqueues the keys that `dependents` returns for a template, whenever the template or its NetworkPolicy
// changes.
void watch_templates(davit::ControllerSetup& controller, const ExtensionCaches& caches,
                     const std::function<Keys(const Context&, const Key&)>& dependents) {
  const auto of_template = [dependents](const Context& ctx, const Object& sandbox_template) {
    return dependents(ctx, sandbox_template.key());
  };
  const auto of_policy = [dependents](const Context& ctx, const Object& policy) {
    const Keys owner = template_key_of_policy(policy);
    return owner.empty() ? Keys() : dependents(ctx, owner.front());
  };
  const auto is_relevant_change = [](const Object& before, const Object& after) {
    return davit::generation_changed(before, after) || policy_error_changed(before, after) ||
           inherited_annotations_differ(before.json(), after.json());
  };
  controller.watches(caches.templates, of_template, is_relevant_change).watches(caches.policies, of_policy);
}

void declare_templates(davit::Setup& setup, const ExtensionCaches& caches, const RouterPods& router) {
  setup.allow(template_kind, {"patch"});
  setup.allow(template_kind, "finalizers", {"update"});
  setup.allow(network_policy_kind, {"create", "patch", "delete"});

  // The reconciler's own write of the error annotation must not enqueue the template, which would bypass the
  // backoff.
  const auto is_not_error_report = [](const Object& before, const Object& after) {
    return davit::generation_changed(before, after) || !policy_error_changed(before, after) ||
           inherited_annotations_differ(before.json(), after.json());
  };
  const auto template_of_policy = [](const Context&, const Object& policy) {
    return template_key_of_policy(policy);
  };
  // A NetworkPolicy that is being deleted keeps its finalizer until the last Sandbox and Pod that it selects
  // are gone. So their events enqueue its template's key.
  const auto template_of_deleted_policy = [caches](const Context& ctx, const Object& selected) {
    for (const std::string& hash : hash_in_label(selected)) {
      for (const Object& policy : ctx.lookup(caches.policies_by_hash, hash)) {
        if (policy.deleting()) return template_key_of_policy(policy);
      }
    }
    return Keys();
  };
  const auto relabelled = [](const Object& before, const Object& after) {
    return before.label(labels::template_hash) != after.label(labels::template_hash);
  };
  davit::ControllerOptions options = davit::ControllerOptions::from_settings(setup.config()["templates"]);
  // The backoff is capped at a minute, because Pods cannot start until the NetworkPolicy is written.
  options.longest_retry = std::chrono::minutes(1);
  setup.controller("sandboxtemplate", std::make_shared<TemplateReconciler>(caches, router), options)
      .reconciles(caches.templates, is_not_error_report)
      .watches(caches.policies, template_of_policy)
      .watches(caches.sandboxes, template_of_deleted_policy, relabelled)
      .watches(caches.pods, template_of_deleted_policy, relabelled);
}

PoolSettings read_pool_settings(const Json& settings) {
  const auto duration = [&](std::string_view name) {
    return davit::parse_duration(settings[name].as_string());
  };
  const PoolSettings parsed{.max_batch = settings["maxBatch"].as_int(),
                            .readiness_grace = duration("readinessGrace"),
                            .unschedulable_recheck = duration("unschedulableRecheck"),
                            .evictable = settings["evictable"].as_bool(),
                            .refill_delay = duration("refillDelay"),
                            .refill_rate = settings["refillRate"].as_double(),
                            .limits = {settings["maxReplicas"].as_int(), settings["maxSpecMiB"].as_int()}};
  if (parsed.readiness_grace.count() <= 0 || parsed.unschedulable_recheck.count() <= 0) {
    throw std::invalid_argument("pools.readinessGrace and pools.unschedulableRecheck must be above 0s");
  }
  return parsed;
}

void declare_pools(davit::Setup& setup, const ExtensionCaches& caches, const PoolSettings& settings,
                   const std::shared_ptr<PoolCache>& pool_cache, const PolicyChecker& policy_checker,
                   davit::Index pools_by_template) {
  setup.allow(sandbox_kind, {"create"});
  setup.allow(pool_kind, "status", {"patch"});
  setup.allow(pool_kind, "finalizers", {"update"});
  declare_pool_metrics(setup, caches.pools);

  const auto pool_of_sandbox = [pool_cache](const Context&, const Object& sandbox) {
    const auto owner = sandbox.owner();
    if (!owner || !owner->is(pool_kind)) return Keys();
    const Key pool{std::string(sandbox.ns()), std::string(owner->name)};
    pool_cache->mark_changed(pool, sandbox.name());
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
  davit::ControllerSetup controller = setup.controller(
      "sandboxwarmpool", std::make_shared<PoolReconciler>(caches, pool_cache, policy_checker, settings),
      davit::ControllerOptions::from_settings(setup.config()["pools"]));
  controller.reconciles(caches.pools)
      .watches(caches.sandboxes, pool_of_sandbox)
      .watches(caches.sandboxes, pools_of_orphan)
      .reads(caches.pods);
  watch_templates(controller, caches, [pools_by_template](const Context& ctx, const Key& sandbox_template) {
    return keys_in(ctx, pools_by_template, sandbox_template);
  });
}

MetadataRules read_rules(const Json& settings, const Profiles& profiles) {
  MetadataRules rules{.profile_keys = profiles.annotation_keys()};
  for (const Json& domain : settings["labelDomains"].items())
    rules.label_domains.emplace_back(domain.as_string());
  for (const Json& key : settings["allowedKeys"].items()) rules.allowed_keys.emplace(key.as_string());
  return rules;
}

void declare_claims(davit::Setup& setup, const ExtensionCaches& caches, Binder binder,
                    davit::Index pools_by_template) {
  const Json& settings = setup.config()["claims"];
  const auto reconciler = std::make_shared<ClaimReconciler>(
      caches, std::move(binder), ClaimMetrics(setup),
      ClaimSettings{settings["events"].as_bool(), settings["annotateFirstObserved"].as_bool()});
  setup.allow(claim_kind, {"patch", "delete"});
  setup.allow(claim_kind, "status", {"patch"});
  setup.allow(claim_kind, "finalizers", {"update"});

  const davit::Index by_pool = setup.index(caches.claims, by_reference("warmPoolRef"));
  const auto claims_of_pool = [by_pool](const Context& ctx, const Object& pool) {
    return keys_in(ctx, by_pool, pool.key());
  };
  const auto claims_of_template = [=](const Context& ctx, const Key& sandbox_template) {
    Keys keys;
    for (const Key& pool : keys_in(ctx, pools_by_template, sandbox_template))
      std::ranges::move(keys_in(ctx, by_pool, pool), std::back_inserter(keys));
    // A bound claim depends on the template of its Sandbox, even if its pool is changed or deleted.
    for (const Object& sandbox : ctx.lookup(caches.sandboxes_by_hash, hash_of_template(sandbox_template))) {
      if (const auto owner = sandbox.owner(); owner && owner->is(claim_kind))
        keys.push_back({sandbox_template.ns, std::string(owner->name)});
    }
    return keys;
  };
  const auto names_another_template = [](const Object& before, const Object& after) {
    return referenced(before, "sandboxTemplateRef") != referenced(after, "sandboxTemplateRef");
  };
  // A Sandbox that has a claim's name but is not owned by it blocks the claim until it is deleted.
  const auto same_name = [caches](const Context& ctx, const Object& sandbox) {
    const auto claim = ctx.get(caches.claims, sandbox.key());
    return claim && !sandbox.is_owned_by(*claim) ? Keys{sandbox.key()} : Keys();
  };
  const davit::Index by_sandbox = setup.index(caches.claims, [](const Object& claim) {
    const std::string_view name = annotated_sandbox(claim);
    return name.empty() ? std::vector<std::string>() : std::vector{davit::concat(claim.ns(), "/", name)};
  });
  // A restored Sandbox has no owner reference, so its claim is found by the `sandbox-name` annotation.
  const auto claims_of_orphan = [by_sandbox](const Context& ctx, const Object& sandbox) {
    return sandbox.owner() ? Keys() : keys_in(ctx, by_sandbox, sandbox.key());
  };
  davit::ControllerSetup controller =
      setup.controller("sandboxclaim", reconciler, davit::ControllerOptions::from_settings(settings));
  controller.reconciles(caches.claims)
      .owns(caches.sandboxes, claim_kind)
      .owns(caches.policies, claim_kind)
      .watches(caches.sandboxes, same_name)
      .watches(caches.sandboxes, claims_of_orphan)
      .watches(caches.pools, claims_of_pool, names_another_template)
      .reads(caches.pods);
  watch_templates(controller, caches, claims_of_template);
}

}  // namespace

PodGate declare_extensions(davit::Setup& setup, const SandboxCaches& core, const Profiles& profiles,
                           davit::ControllerSetup& sandbox_controller) {
  const davit::Cache templates = setup.watch(template_kind);
  const davit::Cache policies = setup.watch(network_policy_kind);
  const auto hash_of_name = [](const Object& sandbox_template) {
    return std::vector{hash_of_template(sandbox_template.key())};
  };
  const ExtensionCaches caches{.sandboxes = core.sandboxes,
                               .pods = core.pods,
                               .templates = templates,
                               .pools = setup.watch(pool_kind),
                               .claims = setup.watch(claim_kind),
                               .policies = policies,
                               .orphans = setup.index(core.sandboxes, orphan_values),
                               .templates_by_hash = setup.index(templates, hash_of_name),
                               .policies_by_hash = setup.index(policies, hash_of_policy),
                               .sandboxes_by_hash = setup.index(core.sandboxes, hash_in_label)};
  const davit::Index pools_by_template = setup.index(caches.pools, by_reference("sandboxTemplateRef"));
  const Json& settings = setup.config()["templates"];
  const RouterPods router{std::string(settings["routerNamespace"].as_string()),
                          davit::from_json<davit::Map<std::string>>(settings["routerLabels"])};
  const PolicyChecker policy_checker(caches, router);
  const PoolSettings pool_settings = read_pool_settings(setup.config()["pools"]);
  const auto pool_cache = std::make_shared<PoolCache>(pool_settings.readiness_grace);
  declare_templates(setup, caches, router);
  declare_pools(setup, caches, pool_settings, pool_cache, policy_checker, pools_by_template);
  declare_claims(setup, caches,
                 Binder(caches, pool_cache, policy_checker, read_rules(setup.config()["claims"], profiles)),
                 pools_by_template);

  watch_templates(sandbox_controller, caches, [caches](const Context& ctx, const Key& sandbox_template) {
    return keys_of(ctx.lookup(caches.sandboxes_by_hash, hash_of_template(sandbox_template)));
  });
  return [policy_checker](const Context& ctx, const Object& sandbox) {
    const auto policy_problem = policy_checker.check_sandbox(ctx, sandbox);
    return policy_problem ? std::optional(policy_problem->message) : std::nullopt;
  };
}

}  // namespace sandbox
