// Runs the real kubelet and containerd on a test's machine, against the test's API server.
#pragma once

#include "crashes.hpp"
#include "signer.hpp"

#include <davit/base64.hpp>

#include <unistd.h>

#include <filesystem>
#include <optional>

namespace davit::test {

inline constexpr std::string_view kubelet_kubeconfig = "/var/lib/kubelet/kubeconfig-real";
inline constexpr std::string_view kubelet_client = "/var/lib/kubelet/pki/kubelet-client-current.pem";

class RealKubelet {
 public:
  /// Returns why the kubelet cannot run on this machine, or an empty string.
  static std::string obstacle(const Machine& machine) {
    if (!machine.has_other_users()) return "the kubelet needs root";
    for (const char* name : {"containerd", "runc", "busybox", "ip"}) {
      if (!machine.has_program(name)) return concat(name, " is not installed");
    }
    return program().empty() ? "the kubelet is not installed" : "";
  }

  /// Starts kubelet.service for the existing Node `node_name`, with a certificate from the old CA.
  RealKubelet(ControlPlane& cluster, const Machine& machine, const std::string& node_name)
      : machine_(machine), user_("system:node:" + node_name), signer_(cluster, user_) {
    // The machine's network has only loopback. Each relay listens in one network and connects in the other.
    const std::string inside =
        concat("--net=", std::filesystem::path(machine.root()).parent_path().string(), "/ns/net");
    const std::string outside = concat("--net=/proc/", ::getpid(), "/ns/net");
    const std::string api_address = cluster.server().substr(cluster.server().rfind('/') + 1);
    machine.sh("PATH=$PATH:/usr/sbin; ip link set lo up; ip address add 10.88.0.1/32 dev lo");
    api_relay_.emplace(relay(inside, api_address, outside, api_address));
    health_relay_.emplace(relay(outside, health_address_, inside, "127.0.0.1:10248"));

    cluster.apply({{"apiVersion", "rbac.authorization.k8s.io/v1"},
                   {"kind", "ClusterRoleBinding"},
                   {"metadata", {{"name", user_}}},
                   {"roleRef", {{"kind", "ClusterRole"}, {"name", "system:node"}}},
                   {"subjects", Json::array({Json{{"kind", "User"}, {"name", user_}}})}});
    start_containerd();
    write_credentials();
    // The kubelet registers the Node anew, because it rejects Pods for as long as its Node has no capacity.
    const std::string node_path = "/api/v1/nodes/" + node_name;
    cluster.remove(node_path);
    start_kubelet(node_name);
    must(eventually([&] { return !cluster.get(node_path).is_null(); }) << log());
  }

  [[nodiscard]] const std::string& user() const { return user_; }
  /// Returns the signer for the kubelet's CSRs.
  [[nodiscard]] const Signer& signer() const { return signer_; }
  [[nodiscard]] std::string health_url() const { return concat("http://", health_address_, "/healthz"); }
  [[nodiscard]] std::string log() const { return machine_.read("/run/kubelet.out"); }

  /// Returns kubeconfig-real with the files that it names embedded, so that it works outside the machine.
  [[nodiscard]] Json kubeconfig() const {
    Json config = yaml(machine_.read(kubelet_kubeconfig));
    Json& user = config.edit("users").edit_items().at(0).edit("user");
    for (const char* field : {"client-certificate", "client-key"}) {
      const std::string path(user.erase(field).as_string());
      user.set(concat(field, "-data"), encode_base64(machine_.sh(R"(cat "$1")", {path})));
    }
    return config;
  }

  void await_healthy() const {
    must(eventually([&] { return is_healthy(); }) << log());
  }

  /// Restarts the kubelet, and waits until it is healthy or has exited.
  void restart() const {
    machine_.sh("systemctl reset-failed; systemctl restart kubelet");
    const std::string pid = machine_.property("kubelet", "MainPID");
    must(eventually(
        [&] { return pid == "0" || machine_.property("kubelet", "MainPID") != pid || is_healthy(); }));
  }

 private:
  [[nodiscard]] bool is_healthy() const {
    return machine_.sh("busybox wget -q -O - http://127.0.0.1:10248/healthz || true") == "ok";
  }

  /// Gives the kubelet a certificate from the old CA, in the files that it would have made itself.
  void write_credentials() const {
    const ClientIdentity client = signer_.issue("/O=system:nodes/CN=" + user_);
    Json config = signer_.kubeconfig(client);
    config.edit("users").edit_items().at(0).set(
        "user", {{"client-certificate", kubelet_client}, {"client-key", kubelet_client}});
    machine_.write(kubelet_kubeconfig, config.dump());
    const std::string first = "/var/lib/kubelet/pki/kubelet-client-first.pem";
    machine_.write(first, client.certificate + client.key);
    machine_.sh(R"(ln -sf "$1" "$2")", {first, std::string(kubelet_client)});
  }

  static std::string program() {
    const Finished found = run({{source_path("scripts/kubernetes-programs"), "--installed", "kubelet"}});
    return found.status == 0 ? concat(trim(found.out), "/kubelet") : "";
  }

  static Command relay(const std::string& from_network, const std::string& from,
                       const std::string& to_network, const std::string& to) {
    return {{"/usr/bin/nsenter", from_network, "systemd-socket-activate", "--listen", from,
             "/usr/bin/nsenter", to_network, "/usr/lib/systemd/systemd-socket-proxyd", to}};
  }

  /// The image busybox is also the pause image, which is why its command sleeps.
  void start_containerd() const {
    machine_.add_real_containerd(R"(version = 2
[plugins."io.containerd.grpc.v1.cri"]
  sandbox_image = "registry.example/busybox:1"
  restrict_oom_score_adj = true
  disable_apparmor = true
  disable_cgroup = true
)");
    machine_.sh(R"(
        touch /etc/hosts /etc/resolv.conf; mkdir /tmp/image; cd /tmp/image
        tar -C /usr -cf layer.tar bin/busybox
        echo "{\"architecture\": \"$(uname -m | sed 's/x86_64/amd64/; s/aarch64/arm64/')\", \"os\": \"linux\",
               \"config\": {\"Cmd\": [\"/bin/busybox\", \"sleep\", \"600\"]},
               \"rootfs\": {\"type\": \"layers\", \"diff_ids\": [\"sha256:$(sha256sum <layer.tar | cut -c 1-64)\"]}}" >config.json
        echo '[{"Config": "config.json", "Layers": ["layer.tar"], "RepoTags": ["registry.example/busybox:1"]}]' >manifest.json
        tar -c * | ctr --namespace k8s.io images import -)");
  }

  // With KubeletInUserNamespace, the kubelet accepts that it cannot write the machine's read-only /proc/sys.
  void start_kubelet(const std::string& node_name) const {
    std::filesystem::copy_file(program(), machine_.root() + "/run/kubelet");
    machine_.write("/run/kubelet.yaml", R"(
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
featureGates: {KubeletInUserNamespace: true}
rotateCertificates: true
enableServer: false
staticPodPath: /etc/kubernetes/manifests
volumePluginDir: /run/volume-plugins
cgroupDriver: cgroupfs
cgroupsPerQOS: false
enforceNodeAllocatable: []
localStorageCapacityIsolation: false
failSwapOn: false
oomScoreAdj: 0
makeIPTablesUtilChains: false
resolvConf: ""
imageGCHighThresholdPercent: 100
evictionHard: {memory.available: 0%, nodefs.available: 0%, imagefs.available: 0%}
)");
    machine_.add_vendor_unit(
        "kubelet.service",
        concat(R"([Service]
Restart=always
StandardOutput=append:/run/kubelet.out
ExecStart=/run/kubelet --config /run/kubelet.yaml --node-ip 10.88.0.1 --hostname-override )",
               node_name, " --bootstrap-kubeconfig /var/lib/kubelet/kubeconfig-bootstrap --kubeconfig ",
               kubelet_kubeconfig, "\n"));
    machine_.sh(
        "mkdir -p /etc/kubernetes/manifests; echo root:x:0:0::/:/bin/sh >/etc/passwd; systemctl start "
        "kubelet");
    await_healthy();
  }

  const Machine& machine_;
  const std::string user_;
  const Signer signer_;
  const std::string health_address_ = concat("127.0.0.1:", free_port());
  std::optional<Process> api_relay_;
  std::optional<Process> health_relay_;
};

class NodeWithKubelet : public Crashes {
 protected:
  void SetUp() override {
    const std::string obstacle = RealKubelet::obstacle(machine);
    DAVIT_REQUIRE(obstacle.empty(), obstacle);
    DAVIT_REQUIRE(Signer::start(cluster), "kube-controller-manager is not installed");
    kubelet_.emplace(cluster, machine, name);
  }

  void TearDown() override {
    if (HasFailure() && kubelet_) std::cerr << "The kubelet's log:\n" << kubelet_->log();
  }

  [[nodiscard]] const RealKubelet& kubelet() const { return kubelet_.value(); }

 private:
  std::optional<RealKubelet> kubelet_;
};

}  // namespace davit::test
