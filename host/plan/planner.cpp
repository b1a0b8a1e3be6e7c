#include "plan/planner.hpp"

#include "plan/local_host.hpp"
#include "plan/rounds.hpp"

#include <davit/text.hpp>

#include <algorithm>

namespace davit::plan {
namespace {

using Instances = std::list<bridge::Instance>;

/// Makes one plan.
class Planner {
 public:
  Planner(const Inputs& inputs, Source& source, Instances plugins)
      : host_(inputs, source, std::move(plugins)) {}

  Report run(const os::CancelScope& scope) {
    for_each_file(true, [&](const Json& object) { assume_stored(object, scope); });
    host_.start_plugins(scope);
    for_each_file(false, [&](const Json& object) { apply(object, scope); });
    scope.check();
    Rounds(host_.plugins, host_.filler, host_.log, host_.findings).run(scope);

    if (const std::set<std::string> crds = host_.kinds.missing_crds();
        !crds.empty() && !host_.source.is_offline())
      host_.findings.add_warning(
          {}, concat("these CRDs are not installed, and so have no objects yet: ", join(crds, ", ")));
    if (!unseen_kinds_.empty())
      host_.findings.add_warning(
          {}, concat("no plugin reads or admits these kinds in the files: ", join(unseen_kinds_, ", ")));
    Report report = host_.findings.report();
    report.writes = host_.log.writes(host_.kinds);
    return report;
  }

 private:
  // With no cluster, the objects that have a UID are the output of `kubectl get`, and stand for the cluster.
  void for_each_file(bool stored, const std::function<void(const Json&)>& use) {
    for (const auto& [object, place] : host_.inputs.files) {
      if ((host_.source.is_offline() && !object["metadata"]["uid"].as_string().empty()) != stored) continue;
      try {
        use(object);
      } catch (const Error& error) {
        host_.findings.add_error({}, concat(place, ": ", error.what()));
      }
    }
  }

  std::pair<std::shared_ptr<const api::Resource>, Key> locate(const Json& object,
                                                              const os::CancelScope& scope) {
    auto resource = host_.kinds.resolve(object["apiVersion"].as_string(), object["kind"].as_string(), scope);
    std::string ns(object["metadata"]["namespace"].as_string());
    if (ns.empty()) ns = host_.inputs.default_namespace;
    Key key = host_.writer.with_name(*resource, {resource->namespaced ? ns : ""}, object);
    return {std::move(resource), std::move(key)};
  }

  void assume_stored(Json object, const os::CancelScope& scope) {
    const auto [resource, key] = locate(object, scope);
    Json& metadata = object.edit("metadata").set("name", key.name);
    if (resource->namespaced) metadata.set("namespace", key.ns);
    if (metadata["resourceVersion"].as_string().empty())
      metadata.set("resourceVersion", host_.overlay.next_version());
    host_.overlay.assume(*resource, key, json::Object::read(object.dump()));
  }

  void apply(const Json& object, const os::CancelScope& scope) {
    const auto [resource, key] = locate(object, scope);
    const bool is_read = is_read_by_a_plugin(*resource, key);
    if (!is_read && !host_.admission.has_webhook_for(*resource)) unseen_kinds_.insert(resource->kind);
    try {
      host_.overlay.get(*resource, key, scope);
    } catch (const Error& error) {
      // A file may hold kinds that no plugin reads, such as Roles, and the read-only role does not cover
      // those.
      if (error.http_code() != 403 || is_read) throw;
      host_.findings.add_warning({}, concat("the plan may not read ", resource->plural,
                                            ", so it takes those in the files to be new"));
      host_.overlay.assume(*resource, key, nullptr);
    }
    host_.writer.apply(*resource, key, object, host_.source.is_offline(), scope);
  }

  [[nodiscard]] bool is_read_by_a_plugin(const api::Resource& resource, const Key& key) const {
    return std::ranges::any_of(host_.plugins, [&](const bridge::Instance& plugin) {
      const bridge::RbacRules& rbac = plugin.declarations().rbac;
      return rbac.allows({"get", resource.group, resource.plural, key.ns, key.name}) ||
             rbac.allows({"list", resource.group, resource.plural, key.ns});
    });
  }

  LocalHost host_;
  std::set<std::string> unseen_kinds_;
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
