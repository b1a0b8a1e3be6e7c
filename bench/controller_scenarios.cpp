#include "controller_scenarios.hpp"

#include <davit/metadata.hpp>
#include <davit/testing/checks.hpp>
#include <davit/text.hpp>

#include <optional>
#include <thread>

namespace davit::test {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view extensions = "extensions.agents.x-k8s.io/v1beta1";

bool has_ready_condition(const Json& object) {
  return condition(object, "Ready")["status"] == "True";
}

bool is_ready_and_annotated(const Json& claim) {
  return has_ready_condition(claim) && !annotation(claim, "agents.x-k8s.io/sandbox-name").empty() &&
         !annotation(claim, "agents.x-k8s.io/controller-first-observed-at").empty();
}

Json pod_template(const std::string& name) {
  static const Json spec = pod_spec();
  return {{"metadata", {{"labels", {{"app", name}}}}}, {"spec", spec}};
}

ControlPlane& once_served(ControlPlane& cluster) {
  for (const auto* const kind : {"sandboxtemplates", "sandboxwarmpools", "sandboxclaims"})
    cluster.wait_for_crd(concat(kind, ".extensions.agents.x-k8s.io"));
  return cluster;
}

}  // namespace

Workload::Kind sandboxes() {
  return {"agents.x-k8s.io/v1beta1", "Sandbox", "sandboxes",
          [](const std::string& name) { return Json{{"podTemplate", pod_template(name)}}; },
          has_ready_condition};
}

Workload::Kind stateful_sets() {
  const auto spec = [](const std::string& name) {
    return Json{
        {"replicas", 1}, {"selector", {{"matchLabels", {{"app", name}}}}}, {"template", pod_template(name)}};
  };
  return {"apps/v1", "StatefulSet", "statefulsets", spec,
          [](const Json& set) { return set["status"]["readyReplicas"].as_int() == 1; }};
}

Figures measure_burst(Stage& stage, const Command& command, const Workload::Kind& kind, std::size_t count) {
  std::optional<Process> controller(std::in_place, command);
  if (kind.name == "Sandbox") stage.cluster.wait_for_crd("sandboxes.agents.x-k8s.io");
  Workload load(stage.cluster, kind);
  load.make("first", 1, 1, true);
  settle(*controller);
  Figures figures{{"idle", mebibytes(*controller, "VmHWM")},
                  {"alone", quantile(load.make("alone", 50, 1, true)) * 1000}};
  settle(*controller);

  const double writes_before = stage.writes();
  const double cpu_before = cpu_seconds(*controller);
  os::Instant began = os::Clock::now();
  load.make("burst", count, 8, false);
  figures["wall"] = seconds_since(began);
  settle(*controller);
  figures["cpu"] = cpu_seconds(*controller) - cpu_before;
  figures["peak"] = mebibytes(*controller, "VmHWM");
  figures["writes"] = (stage.writes() - writes_before) / static_cast<double>(count);

  controller.reset();
  began = os::Clock::now();
  controller.emplace(command);
  load.make("restart", 1, 1, true);
  figures["restart wall"] = seconds_since(began);
  settle(*controller);
  figures["restart cpu"] = cpu_seconds(*controller);
  return figures;
}

WarmPool::WarmPool(Stage& stage, const Process& host, std::size_t size, bool awaits_annotations)
    : claims(once_served(stage.cluster),
             {std::string(extensions), "SandboxClaim", "sandboxclaims",
              [](const std::string&) { return Json{{"warmPoolRef", {{"name", "agent"}}}}; },
              awaits_annotations ? is_ready_and_annotated : has_ready_condition}),
      cluster_(stage.cluster),
      host_(host),
      size_(size) {
  const auto apply = [&](std::string_view kind, const Json& spec) {
    return cluster_.apply(
        {{"apiVersion", extensions}, {"kind", kind}, {"metadata", {{"name", "agent"}}}, {"spec", spec}});
  };
  apply("SandboxTemplate", {{"podTemplate", pod_template("agent")}});
  apply("SandboxWarmPool", {{"replicas", size}, {"sandboxTemplateRef", {{"name", "agent"}}}});
  await_full();
}

void WarmPool::await_full() {
  const std::string pool = concat("/apis/", extensions, "/namespaces/default/sandboxwarmpools/agent");
  const auto ready_replicas = [&] {
    settle(host_);
    return cluster_.get(pool)["status"]["readyReplicas"];
  };
  must(eventually(ready_replicas, Json(size_), 15min));
}

Figures measure_claims(Stage& stage, const Build& build, const ClaimLoad& load) {
  constexpr std::size_t count = 100;
  const Process host(stage.davit(build, "plugins: {sandbox: {config: {extensions: true}}}"));
  WarmPool pool(stage, host, load.pool_size, load.awaits_annotations);
  const double writes_before = stage.writes();
  const double cpu_before = cpu_seconds(host);
  const std::vector<double> seconds =
      pool.claims.make(concat("by-", load.clients), count, load.clients, true);
  pool.await_full();
  return {{"median ms", quantile(seconds) * 1000},
          {"95th ms", quantile(seconds, 0.95) * 1000},
          {"cpu ms each", (cpu_seconds(host) - cpu_before) * 1000 / count},
          {"writes each", (stage.writes() - writes_before) / count},
          {"peak", mebibytes(host, "VmHWM")}};
}

Figures measure_idling(Stage& stage, const Build& build, std::chrono::seconds duration) {
  const Scratch root;
  const Process host(stage.davit(
      build,
      concat(
          R"({leaderElection: {enabled: true}, plugins: {sandbox: {config: {extensions: true}}, pvcscaling: {},
    sidecar: {}, operator: {}, nodeagent: {config: {secretName: none, kubernetesVersion: '1.34', hostName: none, dryRun: true, root: ')",
          root.path(), "', systemdAddress: 'unix:path=", root.path("none"), "'}}}}")));
  for (const auto* const last : {"atomix-typed", "movie-history", "PVCScaling"}) {
    must(eventually([&] { return host.err(); },
                    testing::HasSubstr(concat("controller started controller=", last)), 2min));
  }
  settle(host);
  const double cpu_before = cpu_seconds(host);
  const os::Instant began = os::Clock::now();
  std::this_thread::sleep_for(duration);
  Figures figures{{"MiB", mebibytes(host, "VmRSS")},
                  {"% of a core", (cpu_seconds(host) - cpu_before) / seconds_since(began) * 100}};
  stage.retire(host);
  return figures;
}

}  // namespace davit::test
