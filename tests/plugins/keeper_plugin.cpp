// An operator whose children are listed in the spec of a Bundle.

#include "generated.hpp"

#include <davit/http.hpp>
#include <davit/k8s/autoscaling_v2.hpp>
#include <davit/k8s/batch_v1.hpp>
#include <davit/k8s/rbac_v1.hpp>
#include <davit/operator.hpp>

namespace {

using namespace davit;
using namespace davit::k8s;
using api::Bundle;

void reconcile(Context& ctx, const Bundle& bundle, Bundle::Status& status, Children& out) {
  if (bundle.spec.job) {
    Container container{.image = "a", .name = "a"};
    if (bundle.spec.jobSecret) container.args = {out.read<Secret>(bundle.spec.jobSecret).data["key"]};
    out.keep(Job{.spec = {.template_ = {.spec = {.containers = {container}, .restartPolicy = "Never"}}}});
    out.require_ready();
  }
  if (bundle.spec.outside && !status.mapCount.has_value()) http(ctx, {.url = bundle.spec.outside + "/"});
  if (bundle.spec.password) {
    out.keep(Secret{.metadata = {.name = "password"}, .stringData = {{"key", bundle.spec.password}}},
             {.once = true, .prunable = false});
  }
  if (bundle.spec.echo) {
    Map<std::string> data = out.find<ConfigMap>("echo").value_or(ConfigMap{}).data;
    data.try_emplace("key", "first");
    out.keep(ConfigMap{.data = data, .metadata = {.name = "echo"}});
  }
  std::vector<std::string> names = bundle.spec.maps;
  if (bundle.spec.mapsFrom.has_value()) {
    for (const auto& [name, value] : out.read<ConfigMap>(bundle.spec.mapsFrom).data) names.push_back(name);
  }
  status.mapCount = 0;
  for (const std::string& name : names) {
    if (name.starts_with("throw")) throw std::runtime_error("asked to " + name);
    out.keep(ConfigMap{.data = {{"name", name}}, .metadata = {.name = name}}, {.force = !bundle.spec.polite});
    status.mapCount = status.mapCount + 1;
  }
  if (bundle.spec.claim) {
    out.keep(PersistentVolumeClaim{
        .spec = {.accessModes = {"ReadWriteOnce"}, .resources = {.requests = {{"storage", "1Gi"}}}}});
  }
  if (bundle.spec.role) out.keep(ClusterRole{.metadata = {.name = bundle.metadata.namespace_}});
  if (!bundle.spec.texts.empty()) out.keep(Secret{.stringData = bundle.spec.texts});
  out.set_condition({"HasMaps", names.empty() ? "False" : "True", "Counted", ""});
}

Verdict use_mirror(Context&, const Review&, Json& deployment) {
  edit_as<PodTemplateSpec>(deployment.edit("spec").edit("template"), [](PodTemplateSpec& pod) {
    for (Container& container : pod.spec.containers) {
      if (!container.image.starts_with("mirror/")) container.image = "mirror/" + container.image;
    }
  });
  return allow();
}

struct OlderAutoscaler : HorizontalPodAutoscaler {
  static constexpr Kind kind{"autoscaling/v1", "HorizontalPodAutoscaler"};
};

Verdict check_map(Context&, const ConfigMap& map, const ConfigMap*) {
  return map.data.contains("forbidden") ? deny("data.forbidden: must not be set") : allow();
}

void setup(Setup& setup) {
  auto bundles = setup.operates<Bundle>("keeper", reconcile);
  bundles.owns<ClusterRole, ConfigMap, Job, PersistentVolumeClaim, Secret>().reads<ConfigMap, Secret>();
  bundles.finalizer("example.com/nothing", [](Context&, const Bundle&) {});
  if (setup.config()["others"].as_bool()) {
    setup.operates<Bundle>(
        "second", [](Context&, const Bundle&, Children& out) { out.require(false, "Never", "second"); });
    setup.operates<Pod>("gate", [](Context&, const Pod&, Pod::Status&, Children& out) {
      out.set_condition({"Gate", "True", "Open"});
    });
    setup.operates<Service>("listed", [](Context&, const Service&, Service::Status&, Children& out) {
      out.set_condition({"Listed", "True", "Found"});
    });
  }
  if (setup.config()["twoVersions"].as_bool()) bundles.owns<HorizontalPodAutoscaler, OlderAutoscaler>();
  if (setup.config()["checkMaps"].as_bool())
    setup.operates<ConfigMap>("maps", [](Context&, const ConfigMap&, Children&) {}).validates(check_map);
  if (setup.config()["pruneClaims"].as_bool()) bundles.prunes<PersistentVolumeClaim>();
  if (setup.config()["mirror"].as_bool())
    setup.mutates("mirror.example.com", {kinds::deployment}, use_mirror);
  setup.supports_plans();
}

}  // namespace

DAVIT_PLUGIN(setup, .name = "keeper", .version = "1.0.0", .config_schema = R"(
    type: object
    properties:
      checkMaps: {type: boolean}
      mirror: {type: boolean}
      others: {type: boolean}
      pruneClaims: {type: boolean}
      token: {type: string, format: secret}
      twoVersions: {type: boolean})")
