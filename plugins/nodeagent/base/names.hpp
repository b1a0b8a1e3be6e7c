// Names and paths that are fixed by Gardener, systemd and containerd, and those of the agent's own state.
// Paths are as the node sees them, without the prefix from the `root` setting.
#pragma once

#include <davit/error.hpp>
#include <davit/json.hpp>
#include <davit/text.hpp>

#include <array>
#include <string_view>

namespace nodeagent {

using davit::Code;
using davit::concat;
using davit::Error;
using davit::Json;
using davit::quote;

inline constexpr std::string_view secret_namespace = "kube-system";
inline constexpr std::string_view config_key = "osc.yaml";
inline constexpr std::string_view config_api_version = "extensions.gardener.cloud/v1alpha1";
inline constexpr std::string_view config_kind = "OperatingSystemConfig";
inline constexpr std::string_view containerd_unit = "containerd.service";
inline constexpr std::string_view kubelet_unit = "kubelet.service";
inline constexpr std::string_view gardener_agent_unit = "gardener-node-agent.service";

/// The size limit for small inputs that are read into memory: config.toml, a hosts.toml, a CA file, a
/// command's output and a token response.
inline constexpr std::size_t max_small_file_bytes = std::size_t{1} << 20U;

namespace annotations {
inline constexpr std::string_view checksum = "checksum/data-script";
inline constexpr std::string_view serial = "reconciliation.osc.node-agent.gardener.cloud/serial";
inline constexpr std::string_view applied_checksum = "checksum/cloud-config-data";
inline constexpr std::string_view delay = "node-agent.gardener.cloud/reconciliation-delay";
inline constexpr std::string_view updating_os = "node-agent.gardener.cloud/updating-operating-system-version";
inline constexpr std::string_view update_failure = "node.machine.sapcloud.io/update-failed-reason";
}  // namespace annotations

namespace labels {
inline constexpr std::string_view secret_name = "worker.gardener.cloud/gardener-node-agent-secret-name";
inline constexpr std::string_view host_name = "kubernetes.io/hostname";
inline constexpr std::string_view kubernetes_version = "worker.gardener.cloud/kubernetes-version";
inline constexpr std::string_view update_result = "node.machine.sapcloud.io/update-result";
}  // namespace labels

namespace paths {
inline constexpr std::string_view units = "/etc/systemd/system";
inline constexpr std::string_view containerd = "/etc/containerd";
inline constexpr std::string_view containerd_config = "/etc/containerd/config.toml";
inline constexpr std::string_view containerd_imports = "/etc/containerd/conf.d";
inline constexpr std::string_view registries = "/etc/containerd/certs.d";
inline constexpr std::string_view runtimes = "/var/bin/containerruntimes";
inline constexpr std::string_view static_pods = "/etc/kubernetes/manifests";

inline constexpr std::string_view state = "/var/lib/gardener-node-agent";
inline constexpr std::string_view last_applied = "/var/lib/gardener-node-agent/last-applied-osc.yaml";
inline constexpr std::string_view gardener_changes =
    "/var/lib/gardener-node-agent/last-computed-osc-changes.yaml";
inline constexpr std::string_view journal = "/var/lib/gardener-node-agent/davit-journal.json";
inline constexpr std::string_view downloads = "/var/lib/gardener-node-agent/tmp";
inline constexpr std::string_view restart_request = "/var/lib/gardener-node-agent/davit-restart-request";
inline constexpr std::string_view rollback_copies = "/var/lib/gardener-node-agent/rollback";
inline constexpr std::string_view originals = "/var/lib/gardener-node-agent/davit-originals";
inline constexpr std::string_view secret_name = "/var/lib/gardener-node-agent/davit-secret-name";
inline constexpr std::string_view in_place_journal = "/var/lib/gardener-node-agent/davit-in-place.json";
inline constexpr std::string_view os_update_log = "/var/lib/gardener-node-agent/davit-os-update.log";

inline constexpr std::string_view kubelet_bootstrap = "/var/lib/kubelet/kubeconfig-bootstrap";

/// The bootstrap credentials of the agent and the kubelet. They are deleted once the Node exists.
inline constexpr std::array<std::string_view, 2> bootstrap{
    "/var/lib/gardener-node-agent/credentials/bootstrap-token", kubelet_bootstrap};

/// The name of a file, symlink or directory until it is complete and is renamed into place. Each job adds its
/// own suffix, so one name per directory is enough. The leading dot makes systemd and the kubelet ignore it.
inline constexpr std::string_view temp_name = ".davit-unfinished";
inline constexpr std::string_view corrupt_suffix = ".corrupt";
}  // namespace paths

}  // namespace nodeagent
