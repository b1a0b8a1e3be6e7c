#include "conversion.hpp"
#include "embedded.hpp"
#include "metrics.hpp"
#include "names.hpp"
#include "reconciler.hpp"

#include <davit/patch.hpp>
#include <davit/plugin.hpp>

#include <functional>
#include <memory>

namespace sandbox {
namespace {

namespace kinds = davit::kinds;

void declare_crd(davit::Setup& setup) {
  Json crd = setup.read_yaml(embedded::sandbox_yaml,
                             {{"PodSpec", embedded::pod_spec_json},
                              {"PersistentVolumeClaimSpec", embedded::persistent_volume_claim_spec_json}});
  if (setup.config()["v1alpha1"].as_bool()) {
    Json& versions = crd.edit("spec").edit("versions");
    versions.push(
        davit::apply_merge_patch(versions.item(0), setup.read_yaml(embedded::sandbox_v1alpha1_yaml)));
    setup.converts(sandbox_kind, convert_sandbox);
  }
  setup.crd(crd);
}

void setup(davit::Setup& setup) {
  declare_crd(setup);

  // With the selector, memory follows the number of Sandboxes and not the size of the cluster.
  const Caches caches{
      .sandboxes = setup.watch(sandbox_kind),
      .pods = setup.watch(kinds::pod,
                          {.labels = labels::tracking,
                           .keep = {"spec.nodeName", "status.conditions", "status.phase", "status.podIPs"}}),
      .services = setup.watch(kinds::service, {.labels = labels::tracking}),
      .claims =
          setup.watch(kinds::persistent_volume_claim, {.labels = labels::tracking, .metadata_only = true})};

  setup.allow(sandbox_kind, {"patch", "delete"});
  setup.allow(sandbox_kind, "status", {"patch"});
  setup.allow(sandbox_kind, "finalizers", {"update"});
  setup.allow(kinds::pod, {"create", "patch", "delete"});
  setup.allow(kinds::service, {"create", "patch", "delete"});
  setup.allow(kinds::persistent_volume_claim, {"create", "patch"});
  setup.records_events();

  const Json& config = setup.config();
  const auto reconciler =
      std::make_shared<Reconciler>(caches, std::string(config["clusterDomain"].as_string()));
  setup
      .controller("sandbox", std::bind_front(&Reconciler::reconcile, reconciler),
                  {.workers = static_cast<std::uint32_t>(config["workers"].as_int())})
      .reconciles(caches.sandboxes)
      .owns(caches.pods, sandbox_kind)
      .owns(caches.services, sandbox_kind)
      .owns(caches.claims, sandbox_kind);

  declare_metrics(setup, caches.sandboxes);
}

}  // namespace
}  // namespace sandbox

DAVIT_PLUGIN(sandbox::setup, .name = "sandbox", .version = SANDBOX_VERSION,
             .description = "Runs the Sandboxes of the agent-sandbox API",
             .config_schema = embedded::settings_yaml)
