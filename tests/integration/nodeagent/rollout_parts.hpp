// What the tests and the sweeps of serial and in-place updates share.
#pragma once

#include "fixture.hpp"
#include "support/scripted_server.hpp"

#include <davit/base64.hpp>
#include <davit/patch.hpp>

#include <atomic>

namespace davit::test {

inline constexpr std::string_view result_label = "node.machine.sapcloud.io/update-result";
inline constexpr std::string_view reason_annotation = "node.machine.sapcloud.io/update-failed-reason";
inline constexpr std::string_view os_annotation =
    "node-agent.gardener.cloud/updating-operating-system-version";
inline constexpr std::string_view cpu_manager_state = "/var/lib/kubelet/cpu_manager_state";

/// Returns the options of a host whose agent manages `machine`. `more` is merged into the plugin's config.
inline HostOptions agent_on(const Machine& machine, const std::string& node, const std::string& secret,
                            std::string_view more) {
  const Json settings{{"secretName", secret},
                      {"kubernetesVersion", "1.34.3"},
                      {"hostName", node},
                      {"settleTime", "0s"},
                      {"root", machine.root()},
                      {"systemdAddress", concat("unix:path=", machine.root(), "/run/systemd/private")}};
  return {.config = {{"plugins", {{"nodeagent", {{"config", apply_merge_patch(settings, yaml(more))}}}}}},
          .wrapper = machine.entrance()};
}

inline void create_node(ControlPlane& cluster, const std::string& name) {
  cluster.create("/api/v1/nodes",
                 {{"metadata", {{"name", name}, {"labels", {{"kubernetes.io/hostname", name}}}}}});
}

inline Json node_metadata(ControlPlane& cluster, const std::string& name) {
  return cluster.get("/api/v1/nodes/" + name)["metadata"];
}

inline std::string checksum_of(ControlPlane& cluster, const std::string& node) {
  return std::string(node_metadata(cluster, node)["annotations"]["checksum/cloud-config-data"].as_string());
}

inline void write_config_secret(ControlPlane& cluster, const std::string& name, const std::string& checksum,
                                const Json& document, bool serial = false) {
  const Json annotations{{"checksum/data-script", checksum},
                         {"reconciliation.osc.node-agent.gardener.cloud/serial", serial ? "true" : "false"}};
  cluster.apply({{"apiVersion", "v1"},
                 {"kind", "Secret"},
                 {"metadata", {{"name", name}, {"annotations", annotations}}},
                 {"data", {{"osc.yaml", encode_base64(document.dump())}}}},
                "kube-system");
}

inline std::string serial_lease_path(const std::string& secret) {
  return "/apis/coordination.k8s.io/v1/namespaces/kube-system/leases/" + secret;
}

/// Makes `holder` hold the Lease, as if it had renewed it `age` ago.
inline void give_serial_lease(ControlPlane& cluster, const std::string& secret, const std::string& holder,
                              std::chrono::seconds age = {}) {
  const std::string time = format_micro_time(now() - age);
  cluster.apply({{"apiVersion", "coordination.k8s.io/v1"},
                 {"kind", "Lease"},
                 {"metadata", {{"name", secret}}},
                 {"spec",
                  {{"holderIdentity", holder},
                   {"leaseDurationSeconds", 600},
                   {"acquireTime", time},
                   {"renewTime", time}}}},
                "kube-system");
}

/// Creates a Pod on the Node, which is gone as soon as it is deleted.
inline Json create_pod_on(ControlPlane& cluster, const std::string& node, const std::string& ns,
                          const std::string& name, std::string_view more = "{}") {
  const Json pod{{"metadata", {{"name", name}}},
                 {"spec",
                  {{"nodeName", node},
                   {"terminationGracePeriodSeconds", 0},
                   {"containers", yaml("[{name: a, image: a}]")}}}};
  return cluster.create(concat("/api/v1/namespaces/", ns, "/pods"), apply_merge_patch(pod, yaml(more)));
}

/// Does what machine-controller-manager does before an in-place update, and with `false`, after one.
inline void set_drained(ControlPlane& cluster, const std::string& node, bool drained = true) {
  const Json condition{{"type", "InPlaceUpdate"},
                       {"status", "True"},
                       {"reason", drained ? "ReadyForUpdate" : "UpdateSuccessful"}};
  cluster.patch(concat("/api/v1/nodes/", node, "/status"),
                {{"status", {{"conditions", Json::array({condition})}}}});
  if (!drained)
    cluster.patch("/api/v1/nodes/" + node, {{"metadata", {{"labels", {{result_label, nullptr}}}}}});
}

/// Gives the machine an OS version and a new boot ID, as a reboot would. The boot ID is a file that is
/// mounted over the kernel's, for this machine alone.
inline void boot_into(const Machine& machine, const std::string& version) {
  machine.sh(R"(
      [ -e /run/boot_id ] || { touch /run/boot_id; mount --bind /run/boot_id /proc/sys/kernel/random/boot_id; }
      echo "PRETTY_NAME=\"Test Linux $1\"" >/etc/os-release
      cat /proc/sys/kernel/random/uuid >/run/boot_id)",
             {version});
}

struct InPlaceOsc {
  std::string kubelet = "1.33.1";
  std::string os = "1.0";
  std::string cpu_policy = "none";
  /// The OS update logs a start of the service "os", and then runs this script.
  std::string os_script = "true";
  /// This is merged into the document.
  std::string more = "{}";

  /// The stand-in for the kubelet logs its version at each start, and whether the CPU manager had a state.
  [[nodiscard]] Json document() const {
    const Json unit =
        unit_file("kubelet.service",
                  concat("[Service]\nType=oneshot\nRemainAfterExit=yes\nExecStart=/bin/sh -c 'echo $$(cat "
                         "/etc/kubelet ",
                         cpu_manager_state, ") >>/run/kubelet.log'\n[Install]\nWantedBy=multi-user.target\n"))
            .set("filePaths", yaml("[/etc/kubelet, /var/lib/kubelet/config/kubelet]"));
    Json osc = Osc{
        .files = {file("/etc/kubelet", kubelet + "\n"),
                  file("/var/lib/kubelet/config/kubelet", "cpuManagerPolicy: " + cpu_policy)},
        .units = {
            unit}}.document();
    osc.edit("spec").set("inPlaceUpdates", {{"operatingSystemVersion", os}, {"kubelet", kubelet}});
    osc.edit("status")
        .edit("inPlaceUpdates")
        .set("osUpdate",
             {{"command", "/bin/sh"},
              {"args", Json::array({"-c", "echo \"$0\" >>/run/os.log; " + os_script, os + "; $HOME"})}});
    return apply_merge_patch(osc, yaml(more));
  }
};

/// The health endpoint of a kubelet, whose status the test sets.
struct KubeletHealth {
  std::atomic<int> status = 200;
  ScriptedServer server{[this](Exchange& exchange) { exchange.reply(status); }};

  /// Returns the setting that points the agent to it.
  [[nodiscard]] std::string setting() const {
    return concat("kubeletHealthURL: '", server.url(), "/healthz'");
  }
};

}  // namespace davit::test
