#include "plan/planner.hpp"

#include "bridge/services.hpp"
#include "controller/reconcile_history.hpp"
#include "crash/crash_history.hpp"
#include "manager/host_declarations.hpp"
#include "plan/plan_client.hpp"
#include "plan/rounds.hpp"
#include "telemetry/metrics.hpp"
#include "webhook/router.hpp"

#include <davit/text.hpp>

#include <algorithm>

namespace davit::plan {
namespace {

using Instances = std::list<bridge::Instance>;

webhook::WebhookSet webhooks_of(const config::Config& config, const Instances& plugins) {
  manager::HostDeclarations declared{.config = config};
  for (const bridge::Instance& plugin : plugins) declared.plugins.push_back(plugin.declarations());
  declared.check_names_are_unique();
  return declared.webhook_set(config.admission.service_namespace);
}

/// Owns the parts of one plan. Each member is declared after those that it depends on.
class Planner {
 public:
  Planner(const Inputs& inputs, Source& source, Instances plugins)
      : inputs_(inputs), source_(source), plugins_(std::move(plugins)) {}
  Planner(const Planner&) = delete;
  Planner& operator=(const Planner&) = delete;

  // The plugins use every other member while they run, so they must stop first.
  ~Planner() {
    for (bridge::Instance& plugin : plugins_) plugin.cancel();
    for (bridge::Instance& plugin : plugins_)
      plugin.stop(os::CancelScope().within(inputs_.config.shutdown_timeout));
    plugins_.clear();
  }

  Report run(const os::CancelScope& scope) {
    for_each_file(true, [&](const Json& object) { assume_stored(object, scope); });
    start_plugins(scope);
    for_each_file(false, [&](const Json& object) { apply(object, scope); });
    scope.check();
    Rounds(plugins_, filler_, log_, findings_).run(scope);

    if (const std::set<std::string> crds = kinds_.missing_crds(); !crds.empty() && !source_.is_offline())
      findings_.add_warning(
          {}, concat("these CRDs are not installed, and so have no objects yet: ", join(crds, ", ")));
    if (!unseen_kinds_.empty())
      findings_.add_warning(
          {}, concat("no plugin reads or admits these kinds in the files: ", join(unseen_kinds_, ", ")));
    Report report = findings_.report();
    report.writes = log_.writes(kinds_);
    return report;
  }

 private:
  void start_plugins(const os::CancelScope& scope) {
    services_.namespaces = cache::NamespaceScope::of(inputs_.config.cluster, caches_);
    filler_.catch_up(scope);
    for (bridge::Instance& plugin : plugins_) {
      try {
        plugin.start(services_, scope);
      } catch (const Error& error) {
        findings_.add_error({}, error.what());
      }
    }
    filler_.catch_up(scope);
  }

  // With no cluster, the objects that have a UID are the output of `kubectl get`, and stand for the cluster.
  void for_each_file(bool stored, const std::function<void(const Json&)>& use) {
    for (const auto& [object, place] : inputs_.files) {
      if ((source_.is_offline() && !object["metadata"]["uid"].as_string().empty()) != stored) continue;
      try {
        use(object);
      } catch (const Error& error) {
        findings_.add_error({}, concat(place, ": ", error.what()));
      }
    }
  }

  std::pair<std::shared_ptr<const api::Resource>, Key> locate(const Json& object,
                                                              const os::CancelScope& scope) {
    auto resource = kinds_.resolve(object["apiVersion"].as_string(), object["kind"].as_string(), scope);
    std::string ns(object["metadata"]["namespace"].as_string());
    if (ns.empty()) ns = inputs_.default_namespace;
    Key key = writer_.with_name(*resource, {resource->namespaced ? ns : ""}, object);
    return {std::move(resource), std::move(key)};
  }

  void assume_stored(Json object, const os::CancelScope& scope) {
    const auto [resource, key] = locate(object, scope);
    Json& metadata = object.edit("metadata").set("name", key.name);
    if (resource->namespaced) metadata.set("namespace", key.ns);
    if (metadata["resourceVersion"].as_string().empty())
      metadata.set("resourceVersion", overlay_.next_version());
    overlay_.assume(*resource, key, json::Object::read(object.dump()));
  }

  void apply(const Json& object, const os::CancelScope& scope) {
    const auto [resource, key] = locate(object, scope);
    const bool is_read = is_read_by_a_plugin(*resource, key);
    if (!is_read && !admission_.has_webhook_for(*resource)) unseen_kinds_.insert(resource->kind);
    try {
      overlay_.get(*resource, key, scope);
    } catch (const Error& error) {
      // A file may hold kinds that no plugin reads, such as Roles, and the read-only role does not cover
      // those.
      if (error.http_code() != 403 || is_read) throw;
      findings_.add_warning({}, concat("the plan may not read ", resource->plural,
                                       ", so it takes those in the files to be new"));
      overlay_.assume(*resource, key, nullptr);
    }
    writer_.apply(*resource, key, object, source_.is_offline(), scope);
  }

  [[nodiscard]] bool is_read_by_a_plugin(const api::Resource& resource, const Key& key) const {
    return std::ranges::any_of(plugins_, [&](const bridge::Instance& plugin) {
      const bridge::RbacRules& rbac = plugin.declarations().rbac;
      return rbac.allows({"get", resource.group, resource.plural, key.ns, key.name}) ||
             rbac.allows({"list", resource.group, resource.plural, key.ns});
    });
  }

  const Inputs& inputs_;
  Source& source_;
  Instances plugins_;
  std::set<std::string> unseen_kinds_;

  Findings findings_{source_.is_offline()};
  Kinds kinds_{source_, inputs_.config, plugins_, inputs_.files};
  cache::InformerFactory caches_;
  Overlay overlay_{source_, kinds_, caches_};
  CacheFiller filler_{caches_, plugins_, overlay_, findings_};
  Admission admission_{webhooks_of(inputs_.config, plugins_), plugins_, kinds_, overlay_, findings_};
  WriteLog log_;
  LocalWriter writer_{kinds_, overlay_, admission_, log_};

  // The plugins need these four, but nothing reads them, and they are not kept.
  telemetry::Metrics metrics_;
  crash::CrashHistory crashes_{{}};
  controller::ReconcileHistory history_{0};
  webhook::Router router_{metrics_};

  bridge::Services services_{.make_client =
                                 [this](const std::string& plugin) {
                                   return std::make_shared<PlanClient>(
                                       plugin, PlanClient::Deps{source_, overlay_, writer_, findings_});
                                 },
                             .discovery = kinds_,
                             .caches = caches_,
                             .crashes = crashes_,
                             .history = history_,
                             .webhooks = router_,
                             .metrics = metrics_,
                             .request_shutdown = [] {},
                             .plan = &findings_};
};

// Without this, each cache would retry for a minute, and then fail with the same error.
void check_reachable(Source& source, const os::CancelScope& scope) {
  constexpr std::size_t max_bytes = std::size_t{1} << 20U;
  try {
    source.get_path("/version", max_bytes, scope.within(std::chrono::seconds(30)));
  } catch (const Error& error) {
    throw Error(Code::Unreachable, concat("cannot read from the API server: ", error.what()));
  }
}

}  // namespace

Report make_plan(const Inputs& inputs, Source& source, const os::CancelScope& scope) {
  Instances plugins;
  std::vector<std::string> skipped;
  for (const config::Plugin& plugin : inputs.config.plugins) {
    const bridge::Instance& instance = plugins.emplace_back(inputs.libraries.at(plugin.name), plugin);
    if (instance.declarations().supports_plans || inputs.named_plugins.contains(plugin.name)) continue;
    skipped.push_back(plugin.name);
    plugins.pop_back();
  }
  if (!source.is_offline()) check_reachable(source, scope);

  Report report = Planner(inputs, source, std::move(plugins)).run(scope);
  report.skipped = std::move(skipped);
  source.stop_unused_watches();
  return report;
}

}  // namespace davit::plan
