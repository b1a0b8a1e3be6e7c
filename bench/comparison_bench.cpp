// Measures davit against a peer, and against itself at other sizes. docs/performance.md explains the figures.

#include "chart.hpp"
#include "load.hpp"
#include "os/file.hpp"
#include "support/paths.hpp"

#include <davit/patch.hpp>
#include <davit/testing/checks.hpp>
#include <davit/testing/host.hpp>
#include <davit/text.hpp>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iomanip>
#include <iostream>
#include <thread>

namespace davit::test {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view user = "system:serviceaccount:default:controller";
constexpr std::string_view sandbox_crd = "sandboxes.agents.x-k8s.io";
constexpr std::string_view extensions = "extensions.agents.x-k8s.io/v1beta1";

std::string setting(const char* name, const char* fallback = "") {
  const char* const text = std::getenv(name);
  return text && *text != '\0' ? text : fallback;
}

bool has_ready_condition(const Json& object) {
  return condition(object, "Ready")["status"] == "True";
}

Json pod_template(const std::string& name) {
  static const Json spec = pod_spec();
  return {{"metadata", {{"labels", {{"app", name}}}}}, {"spec", spec}};
}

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

/// A control plane on which every controller runs as the same user, with all RBAC permissions.
class Bench {
 public:
  Bench() {
    cluster.apply_yaml(R"(
{apiVersion: v1, kind: ServiceAccount, metadata: {name: controller}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: controller}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
subjects: [{kind: ServiceAccount, name: controller, namespace: default}])");
    kubeconfig_ = folder_.write("kubeconfig", cluster.kubeconfig_for("default", "controller").dump());
    if (setting("UPSTREAM_CRDS").empty()) return;
    for (const auto& file : std::filesystem::directory_iterator(setting("UPSTREAM_CRDS"))) {
      if (file.path().extension() == ".yaml")
        cluster.apply(apply_merge_patch(yaml(os::read_file(file.path())), yaml("spec: {conversion: null}")));
    }
  }

  /// Returns the command for davit with default settings and no leader election. `changes` is YAML to add to
  /// its config.
  [[nodiscard]] Command davit(std::string_view changes = "plugins: {sandbox: {}}") const {
    Json config = yaml("{version: 1, leaderElection: {enabled: false}, admin: {listen: '127.0.0.1:0'}}");
    config.set("admission", admission_on(free_port())).set("stateDir", folder_.path());
    return as_controller({build_path("bin/davit"), "run", "--config",
                          folder_.write("config.yaml", apply_merge_patch(config, yaml(changes)).dump())});
  }

  // Returns the command for the peer, with no client rate limit and as many workers as davit has.
  [[nodiscard]] Command peer() const {
    if (!setting("PEER").empty()) return as_controller({"/bin/sh", "-c", "exec " + setting("PEER")});
    const std::string programs(trim(run({{source_path("scripts/kubernetes-programs"), "--installed"}}).out));
    return as_controller({programs + "/kube-controller-manager", "--kubeconfig", kubeconfig_,
                          "--controllers=statefulset", "--leader-elect=false", "--secure-port=0",
                          "--kube-api-qps=10000", "--kube-api-burst=10000",
                          "--concurrent-statefulset-syncs=100"});
  }

  [[nodiscard]] double writes() const {
    return static_cast<double>(std::ranges::count_if(cluster.requests_of(user), &Audited::is_write));
  }

  /// Deletes its objects afterwards, so that the next controller does not cache them.
  Figures measure(const Command& command, const Workload::Kind& kind, std::size_t count) {
    Figures figures = run_burst(command, kind, count);
    for (const std::string& collection :
         {concat("/apis/", kind.api_version, "/namespaces/default/", kind.plural),
          std::string("/api/v1/namespaces/default/pods"),
          std::string("/apis/apps/v1/namespaces/default/controllerrevisions")}) {
      must(eventually(
          [&] {
            cluster.remove(collection + "?limit=1000");
            return cluster.list(collection + "?limit=1").empty();
          },
          true, 15min));
    }
    return figures;
  }

  Figures run_burst(const Command& command, const Workload::Kind& kind, std::size_t count) {
    std::optional<Process> controller(std::in_place, command);
    if (kind.name == "Sandbox") cluster.wait_for_crd(sandbox_crd);
    Workload load(cluster, kind);
    load.make("first", 1, 1, true);
    settle(*controller);
    Figures figures{{"idle", mebibytes(*controller, "VmHWM")},
                    {"alone", quantile(load.make("alone", 50, 1, true)) * 1000}};
    settle(*controller);

    const double writes_before = writes();
    const double cpu_before = cpu_seconds(*controller);
    os::Instant began = os::Clock::now();
    load.make("burst", count, 8, false);
    figures["wall"] = seconds_since(began);
    settle(*controller);
    figures["cpu"] = cpu_seconds(*controller) - cpu_before;
    figures["peak"] = mebibytes(*controller, "VmHWM");
    figures["writes"] = (writes() - writes_before) / static_cast<double>(count);

    controller.reset();
    began = os::Clock::now();
    controller.emplace(command);
    load.make("restart", 1, 1, true);
    figures["restart wall"] = seconds_since(began);
    settle(*controller);
    figures["restart cpu"] = cpu_seconds(*controller);
    return figures;
  }

  ControlPlane cluster;

 private:
  [[nodiscard]] Command as_controller(std::vector<std::string> words) const {
    return {.words = std::move(words), .environment = {{"KUBECONFIG", kubeconfig_}}};
  }

  Scratch folder_;
  std::string kubeconfig_;
};

void print(std::string_view who, const Figures& figures) {
  std::cout << who << ':';
  for (const auto& [name, value] : figures) std::cout << "  " << name << ' ' << short_number(value);
  std::cout << '\n' << std::flush;
}

double median_of(const std::vector<Figures>& rounds, const std::string& name) {
  std::vector<double> values(rounds.size());
  std::ranges::transform(rounds, values.begin(), [&](const Figures& figures) { return figures.at(name); });
  return quantile(values);
}

TEST(Comparison, WithAPeerOnOneControlPlane) {
  const std::size_t count = std::stoul(setting("COUNT", "2000"));
  const bool has_own_peer = !setting("PEER").empty();
  std::vector<Figures> ours;
  std::vector<Figures> theirs;
  for (int round = 0; round < std::stoi(setting("ROUNDS", "3")); ++round) {
    Bench stage;
    print("davit", ours.emplace_back(stage.measure(stage.davit(), sandboxes(), count)));
    print("peer", theirs.emplace_back(
                      stage.run_burst(stage.peer(), has_own_peer ? sandboxes() : stateful_sets(), count)));
  }

  std::vector<Pair> pairs;
  std::cout << '\n'
            << std::left << std::setw(36) << "Medians" << std::setw(10) << "davit" << std::setw(10) << "peer"
            << "ratio\n";
  for (const auto& [name, title, unit] :
       std::to_array<std::array<std::string, 3>>({{"cpu", "CPU in the burst", "s"},
                                                  {"peak", "Peak memory", "MiB"},
                                                  {"wall", "Until all are ready", "s"},
                                                  {"writes", "Writes for each", ""},
                                                  {"restart cpu", "Restart: CPU", "s"},
                                                  {"restart wall", "Restart: a new one is ready", "s"}})) {
    const Pair& pair = pairs.emplace_back(Pair{title, unit, median_of(ours, name), median_of(theirs, name)});
    std::cout << std::setw(36) << concat(title, unit.empty() ? "" : ", ", unit) << std::setw(10)
              << short_number(pair.ours) << std::setw(10) << short_number(pair.theirs)
              << short_number(pair.ours / pair.theirs) << '\n';
  }
  // Only the standard run replaces the chart that the README shows.
  const bool standard =
      !has_own_peer && setting("UPSTREAM_CRDS").empty() && count == 2000 && ours.size() >= 3;
  const std::string file = standard ? source_path("docs/comparison.svg") : build_path("comparison.svg");
  std::ofstream(file) << draw_chart(
      concat(count, " Sandboxes"),
      has_own_peer ? "the peer" : "kube-controller-manager, with one-replica StatefulSets", pairs);
  std::cout << "\nThe chart is in " << file << '\n';
}

TEST(Scale, OfSandboxes) {
  Bench stage;
  print("davit", stage.run_burst(stage.davit(), sandboxes(), std::stoul(setting("COUNT", "20000"))));
}

TEST(Scale, OfAPool) {
  const auto size = static_cast<std::int64_t>(std::stoul(setting("COUNT", "200")));
  Bench stage;
  const Process host(stage.davit("plugins: {sandbox: {config: {extensions: true}}}"));
  for (const auto* const kind : {"sandboxtemplates", "sandboxwarmpools", "sandboxclaims"})
    stage.cluster.wait_for_crd(concat(kind, ".extensions.agents.x-k8s.io"));
  Workload claims(
      stage.cluster,
      {std::string(extensions), "SandboxClaim", "sandboxclaims",
       [](const std::string&) { return Json{{"warmPoolRef", {{"name", "agent"}}}}; }, has_ready_condition});
  const auto apply = [&](std::string_view kind, const Json& spec) {
    return stage.cluster.apply(
        {{"apiVersion", extensions}, {"kind", kind}, {"metadata", {{"name", "agent"}}}, {"spec", spec}});
  };
  apply("SandboxTemplate", {{"podTemplate", pod_template("agent")}});
  apply("SandboxWarmPool", {{"replicas", size}, {"sandboxTemplateRef", {{"name", "agent"}}}});
  const auto refill = [&] {
    must(eventually(
        [&] {
          settle(host);
          return stage.cluster
              .get(concat("/apis/", extensions,
                          "/namespaces/default/sandboxwarmpools/agent"))["status"]["readyReplicas"]
              .as_int();
        },
        size, 15min));
  };

  for (const std::size_t clients : {1U, 20U}) {
    refill();
    const double cpu_before = cpu_seconds(host);
    const std::vector<double> seconds = claims.make(concat("by-", clients), 100, clients, true);
    refill();
    print(concat(clients, " at once"), {{"median ms", quantile(seconds) * 1000},
                                        {"95th ms", quantile(seconds, 0.95) * 1000},
                                        {"cpu ms each", (cpu_seconds(host) - cpu_before) * 10},
                                        {"peak", mebibytes(host, "VmHWM")}});
  }
}

TEST(Idle, WithAllFivePlugins) {
  Bench stage;
  const Scratch root;
  const Process host(stage.davit(concat(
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
  std::this_thread::sleep_for(1min);
  print("idle", {{"MiB", mebibytes(host, "VmRSS")},
                 {"% of a core", (cpu_seconds(host) - cpu_before) / seconds_since(began) * 100}});
}

}  // namespace
}  // namespace davit::test
