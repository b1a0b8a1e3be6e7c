#include "embedded.hpp"
#include "metrics.hpp"
#include "pvcscaling/api/names.hpp"
#include "pvcscaling/usage/selected_pvcs.hpp"
#include "pvcscaling/webhook/injector.hpp"
#include "reconciler.hpp"

#include <davit/injection.hpp>
#include <davit/plugin.hpp>

#include <functional>
#include <memory>

namespace pvcscaling {
namespace {

namespace kinds = davit::kinds;
using davit::Object;

void declare_crd(davit::Setup& setup) {
  const Json container =
      Json::parse(embedded::pod_spec_json)["properties"]["containers"]["items"]["properties"];
  const std::string quantity = container["resources"]["properties"]["limits"]["additionalProperties"].dump();
  setup.crd(setup.read_yaml(embedded::pod_disk_inspector_yaml,
                            {{"Condition", embedded::condition_json},
                             {"Quantity", quantity},
                             {"SecurityContext", container["securityContext"].dump()}}));
}

davit::Indexer by_keys(std::vector<davit::Key> (*keys_of)(const Object&)) {
  return [keys_of](const Object& pod) {
    std::vector<std::string> values;
    for (const davit::Key& key : keys_of(pod)) values.push_back(key.to_string());
    return values;
  };
}

Caches declare_caches(davit::Setup& setup) {
  // Pods opt in with an annotation, which no selector can match. So every Pod is watched, and the cache keeps
  // only the fields that the plugin reads.
  const davit::Cache pods = setup.watch(
      kinds::pod,
      {.keep = {"spec.containers.name", "spec.initContainers.name", "spec.nodeName", "spec.volumes.ephemeral",
                "spec.volumes.name", "spec.volumes.persistentVolumeClaim", "status.phase", "status.podIP"}});
  return {.inspectors = setup.watch(inspector_kind),
          .pods = pods,
          .pvcs = setup.watch(kinds::persistent_volume_claim),
          .storage_classes = setup.watch(kinds::storage_class, {.keep = {"allowVolumeExpansion"}}),
          .pods_by_inspector = setup.index(pods, by_keys(inspectors_of)),
          .pods_by_pvc = setup.index(pods, by_keys(pvcs_of))};
}

bool pod_ip_changed(const Object& before, const Object& after) {
  return !inspectors_of(after).empty() && before["status"]["podIP"] != after["status"]["podIP"];
}

void setup(davit::Setup& setup) {
  declare_crd(setup);
  const Caches caches = declare_caches(setup);
  const Metrics metrics = declare_metrics(setup);

  setup.allow(kinds::persistent_volume_claim, {"patch"});
  setup.allow(inspector_kind, "status", {"patch"});
  // This permission is optional because `get nodes/proxy` also allows running commands in every Pod of a
  // node.
  setup.allow_optionally(kubelet_role, kinds::node, "proxy", {"get"});
  setup.records_events();
  setup.supports_plans();
  davit::NamespacePolicy::allow_reading(setup);

  const std::string annotations = "object.metadata.annotations";
  const std::string opted_in =
      davit::concat("has(", annotations, ") && '", annotation_key("enabled"), "' in ", annotations);
  setup.mutates("mpod.sidecar-injector.kb.io", {kinds::pod},
                std::bind_front(&Injector::admit, std::make_shared<Injector>(caches, metrics.injections)),
                {.operations = {"CREATE"},
                 .conditions = {{"opted-in", opted_in}},
                 .ignore_failure = true,
                 .has_side_effects = true,
                 .path = "/mutate-v1-pod-sidecar-injector"});

  // The timeout is long enough to poll 5,000 sidecars that all hang, at 32 scrapes at a time. Status updates
  // must not enqueue the inspector, because its status changes whenever the usage does.
  setup
      .controller("PVCScaling", std::make_shared<Reconciler>(caches, metrics),
                  {.workers = 16, .timeout = std::chrono::minutes(30)})
      .reconciles(caches.inspectors, davit::generation_changed)
      .watches(
          caches.pods, [](const davit::Context&, const Object& pod) { return inspectors_of(pod); },
          pod_ip_changed)
      .reads(caches.pvcs)
      .reads(caches.storage_classes);
}

}  // namespace
}  // namespace pvcscaling

DAVIT_PLUGIN(pvcscaling::setup, .name = "pvcscaling", .version = PVCSCALING_VERSION,
             .description = "Grows volumes before they fill")
