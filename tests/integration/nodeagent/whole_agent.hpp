// Runs the node agent as Gardener would: with every job, its config file and its own client certificate.
#pragma once

#include "os/file.hpp"
#include "signer.hpp"
#include "upkeep_fixture.hpp"

namespace davit::test {

inline constexpr std::string_view token_secret = "gardener-valitail";
inline constexpr std::string_view token_path = "/var/lib/valitail/auth-token";
inline constexpr std::string_view secret_name_label = "worker.gardener.cloud/gardener-node-agent-secret-name";

class WholeAgent : public Upkeep {
 protected:
  /// Prepares the machine and the cluster. `controllers` is merged into that part of Gardener's config file.
  void enroll(Validity validity, std::string_view controllers = "{}") {
    set_host_name(name);
    boot_into(machine, "1.0");
    signer.enroll_agent(machine, name, validity);
    machine.write(concat(state_directory, "/zone"), "zone-a\n");
    const Json token{{"secretName", token_secret}, {"path", token_path}};
    const Json own{{"operatingSystemConfig", {{"secretName", name}, {"kubernetesVersion", "1.34.3"}}},
                   {"token", {{"syncConfigs", Json::array({token})}}}};
    write_agent_config(machine, {{"controllers", apply_merge_patch(own, yaml(controllers))}});
    add_secret(std::string(token_secret), "token", "a-token");
    name_secret(name);
    patch_status("addresses: [{type: InternalIP, address: 127.0.0.1}]");
    grant_what_the_authorizer_allows();
  }

  /// Starts the host with the shipped config for Gardener. `settings` is merged into that of the plugin.
  void start_whole(std::string_view settings = "{}") {
    const Json shipped = yaml(os::read_file(source_path("deploy/gardener/nodeagent.yaml")));
    Json own = apply_merge_patch(shipped["plugins"]["nodeagent"]["config"], yaml(settings));
    own.set("kubeletHealthURL", kubelet.server.url());
    for (const char* unset : {"secretName", "kubernetesVersion", "hostName"}) own.set(unset, nullptr);
    HostOptions options = agent_on(machine, name, name, own.dump());
    options.config.set("admission", apply_merge_patch(admission_on(free_port()), shipped["admission"]));
    options.wrapper = uts_entrance();
    // The host's last argument is its ServiceAccount's kubeconfig, which this command replaces.
    options.wrapper.insert(options.wrapper.end(),
                           {"sh", "-c", R"(exec "$1" "$2" "$3" "$4" --kubeconfig "$0")",
                            concat(machine.root(), agent_kubeconfig)});
    host.emplace(cluster, options);
  }

  void name_secret(const std::string& secret) {
    cluster.patch(node_path(), {{"metadata", {{"labels", {{secret_name_label, secret}}}}}});
  }
  [[nodiscard]] std::vector<Audited> agent_requests() const { return cluster.requests_of(agent_user(name)); }

  /// The name of a second Secret for the config, which the agent may also read.
  const std::string next_secret = name + "-next";
  Signer signer{cluster, agent_user(name)};
  KubeletHealth kubelet;

 private:
  /// Gives the agent's user the RBAC rules that come closest to Gardener's authorizer, and no others.
  void grant_what_the_authorizer_allows() {
    const std::string user = agent_user(name);
    const Json cluster_rules = yaml(concat(R"(
      - {apiGroups: [""], resources: [nodes], verbs: [list, watch]}
      - {apiGroups: [""], resources: [pods], verbs: [list, watch, get, delete]}
      - {apiGroups: [certificates.k8s.io], resources: [certificatesigningrequests], verbs: [create, get]}
      - {apiGroups: ["", events.k8s.io], resources: [events], verbs: [create, patch]}
      - {apiGroups: [""], resources: [nodes, nodes/status], verbs: [get, patch, update], resourceNames: [)",
                                           name, "]}"));
    const Json system_rules = yaml(concat(R"(
      - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create]}
      - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [get, list, watch, update],
         resourceNames: [gardener-node-agent-)",
                                          name, ", ", name, R"(]}
      - {apiGroups: [""], resources: [secrets], verbs: [get, list, watch],
         resourceNames: [)",
                                          name, ", ", next_secret, ", ", token_secret, "]}"));
    const std::string_view api = "rbac.authorization.k8s.io/v1";
    const Json metadata{{"name", name + "-authorizer"}};
    for (const auto& [kind, rules] :
         {std::pair("ClusterRole", cluster_rules), std::pair("Role", system_rules)}) {
      const Json role = cluster.apply(
          {{"apiVersion", api}, {"kind", kind}, {"metadata", metadata}, {"rules", rules}}, "kube-system");
      cluster.apply({{"apiVersion", api},
                     {"kind", concat(kind, "Binding")},
                     {"metadata", metadata},
                     {"roleRef", {{"kind", kind}, {"name", metadata["name"]}}},
                     {"subjects", Json::array({{{"kind", "User"}, {"name", user}}})}},
                    "kube-system");
      cluster.wait_for_role(role, user);
    }
  }
};

}  // namespace davit::test
