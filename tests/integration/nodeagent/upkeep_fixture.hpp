#pragma once

#include "fixture.hpp"

#include <davit/patch.hpp>

namespace davit::test {

inline constexpr std::string_view restart_annotation = "worker.gardener.cloud/restart-systemd-services";

/// Returns a merge patch that sets the Node's restart annotation.
inline Json restart_patch(std::string_view value) {
  return {{"metadata", {{"annotations", {{restart_annotation, value}}}}}};
}

/// Returns the options of a host that runs the plugin on `machine`, for the Node and the Secret called
/// `name`. `settings` is merged into the plugin's config.
inline HostOptions agent_options(const Machine& machine, const std::string& name, const Json& settings) {
  const Json config{{"secretName", name},
                    {"kubernetesVersion", "1.34.3"},
                    {"hostName", name},
                    {"settleTime", "0s"},
                    {"root", machine.root()},
                    {"systemdAddress", concat("unix:path=", machine.root(), "/run/systemd/private")}};
  return {.config = {{"plugins", {{"nodeagent", {{"config", apply_merge_patch(config, settings)}}}}}},
          .ns = name,
          .wrapper = machine.entrance()};
}

/// Writes a NodeAgentConfiguration with these `controllers` to /etc/agent.
inline void write_agent_config(const Machine& machine, const Json& controllers) {
  const Json config{{"apiVersion", "nodeagent.config.gardener.cloud/v1alpha1"},
                    {"kind", "NodeAgentConfiguration"},
                    {"controllers", controllers}};
  machine.write("/etc/agent/config.yaml", config.dump());
}

class Upkeep : public NodeAgent {
 protected:
  /// Starts the host, which reaches the API server at `server` if that is not empty.
  void start_jobs(std::string_view settings, const std::string& server = {}) {
    HostOptions options = agent_options(machine, name, yaml(settings));
    if (!server.empty()) options.cluster.set("server", server);
    host.emplace(cluster, options);
  }

  [[nodiscard]] std::string heartbeat_path() const {
    return "/apis/coordination.k8s.io/v1/namespaces/kube-system/leases/gardener-node-agent-" + name;
  }
  void patch_status(std::string_view status) {
    cluster.patch(node_path() + "/status", {{"status", yaml(status)}});
  }
  void request_restart(std::string_view value) { cluster.patch(node_path(), restart_patch(value)); }
  bool has_restart_request() {
    return cluster.get(node_path())["metadata"]["annotations"].contains(restart_annotation);
  }

  /// Waits until a job's controller, such as "nodeagent-units", has finished `count` more runs.
  void await_runs(const std::string& controller, int count) const {
    const auto runs = [&] { return runs_of(controller); };
    must(eventually(runs, testing::Ge(runs() + count)));
  }
  void await_first_run(const std::string& controller) const {
    must(eventually([&] { return runs_of(controller); }, testing::Gt(0)));
  }
  [[nodiscard]] double runs_of(const std::string& controller) const {
    return host->metric("controller_runtime_reconcile_total", {{"controller", controller}}).value_or(0);
  }
};

}  // namespace davit::test
