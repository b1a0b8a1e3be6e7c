#pragma once

#include "rollout_parts.hpp"

namespace davit::test {

inline constexpr std::string_view restart_annotation = "worker.gardener.cloud/restart-systemd-services";

/// Returns a merge patch that sets the Node's restart annotation.
inline Json restart_patch(std::string_view value) {
  return {{"metadata", {{"annotations", {{restart_annotation, value}}}}}};
}

class Upkeep : public NodeAgent {
 protected:
  /// Starts the host, which reaches the API server at `server` if that is not empty.
  void start_jobs(std::string_view settings, const std::string& server = {}) {
    HostOptions options = agent_on(machine, name, name, settings);
    options.ns = name;
    if (!server.empty()) options.cluster.set("server", server);
    host.emplace(cluster, options);
  }

  /// Returns a command prefix that also enters the machine's own UTS namespace.
  [[nodiscard]] std::vector<std::string> uts_entrance() const {
    std::vector<std::string> words = machine.entrance();
    words.emplace_back("--uts");
    return words;
  }

  void set_host_name(const std::string& host_name) const {
    Command command{uts_entrance()};
    command.words.insert(command.words.end(), {"hostname", host_name});
    must(satisfies(run(command), testing::Field(&Finished::status, 0)));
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
};

}  // namespace davit::test
