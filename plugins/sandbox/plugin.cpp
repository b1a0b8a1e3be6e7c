#include "crds.hpp"
#include "embedded.hpp"
#include "extensions.hpp"
#include "sandbox/core/metrics.hpp"
#include "sandbox/core/names.hpp"
#include "sandbox/core/restore.hpp"
#include "sandbox/core/sandbox_reconciler.hpp"

#include <davit/plugin.hpp>

#include <functional>
#include <memory>

namespace sandbox {
namespace {

namespace kinds = davit::kinds;

Profiles read_profiles(const davit::Setup& setup) {
  Json profiles = setup.read_yaml(embedded::profiles_yaml);
  for (const auto& [name, profile] : setup.config()["profiles"].members()) profiles.set(name, profile);
  return {std::move(profiles), std::string(setup.config()["defaultProfile"].as_string())};
}

// Maps a child that has no owner reference, as after a restore, to the Sandbox that its name and tracking
// label point to.
std::vector<davit::Key> enqueue_former_owner(const davit::Context& /*ctx*/, const davit::Object& child) {
  if (child.owner()) return {};
  const std::string_view name = sandbox_of_orphan(child.name(), child.label(labels::tracking).value_or(""));
  if (name.empty()) return {};
  return {{std::string(child.ns()), std::string(name)}};
}

void setup(davit::Setup& setup) {
  declare_crds(setup);

  // With the label selector, memory use depends on the number of Sandboxes and not on the size of the
  // cluster.
  const SandboxCaches caches{
      .sandboxes = setup.watch(sandbox_kind),
      .pods = setup.watch(kinds::pod, {.labels = labels::tracking,
                                       .keep = {"spec.nodeName", "status.conditions", "status.phase",
                                                "status.podIPs", "status.reason"}}),
      .services = setup.watch(kinds::service, {.labels = labels::tracking}),
      .pvcs =
          setup.watch(kinds::persistent_volume_claim, {.labels = labels::tracking, .metadata_only = true})};

  setup.allow(sandbox_kind, {"patch", "delete"});
  setup.allow(sandbox_kind, "status", {"patch"});
  setup.allow(sandbox_kind, "finalizers", {"update"});
  setup.allow(kinds::pod, {"create", "patch", "delete"});
  setup.allow(kinds::service, {"create", "patch", "delete"});
  // The plugin never deletes a PVC. But the admission plugin OwnerReferencesPermissionEnforcement lets only
  // those who may delete an object change its owner references, as an adoption does.
  setup.allow(kinds::persistent_volume_claim, {"create", "patch", "delete"});
  setup.records_events();

  const Json& config = setup.config();
  const Profiles profiles = read_profiles(setup);
  const auto reconciler = std::make_shared<SandboxReconciler>(
      caches, profiles,
      SandboxSettings{.cluster_domain = std::string(config["clusterDomain"].as_string()),
                      .annotate_pod_name = config["annotatePodName"].as_bool()},
      IdleReconciler(setup));
  davit::ControllerSetup controller =
      setup.controller("sandbox", reconciler, davit::ControllerOptions::from_settings(config));
  controller.reconciles(caches.sandboxes);
  for (const davit::Cache children : {caches.pods, caches.services, caches.pvcs})
    controller.owns(children, sandbox_kind).watches(children, enqueue_former_owner);

  setup.supports_plans();
  declare_metrics(setup, caches.sandboxes);
  if (config["extensions"].as_bool())
    reconciler->set_gate(declare_extensions(setup, caches, profiles, controller));
}

}  // namespace
}  // namespace sandbox

DAVIT_PLUGIN(sandbox::setup, .name = "sandbox", .version = SANDBOX_VERSION,
             .description = "Runs the Sandboxes, warm pools and claims of the agent-sandbox API",
             .config_schema = embedded::settings_yaml)
