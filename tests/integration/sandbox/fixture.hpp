#pragma once

#include <davit/testing/checks.hpp>
#include <davit/testing/control_plane.hpp>
#include <davit/testing/host.hpp>
#include <davit/text.hpp>

#include <chrono>
#include <string>
#include <string_view>
#include <vector>

namespace davit::test {

inline constexpr std::string_view tracking_label = "agents.x-k8s.io/sandbox-name-hash";
inline constexpr std::string_view pod_name_annotation = "agents.x-k8s.io/pod-name";
inline constexpr std::string_view long_past = "shutdownTime: '2020-01-01T00:00:00Z'";

/// Longer than the plugin may hold a status back, so that silence for this long means it has settled.
inline constexpr std::chrono::milliseconds settling_time{1300};

/// If the environment's UPSTREAM_CRDS names a folder of agent-sandbox's CRDs, installs those, so that a host
/// does not install its own.
void install_upstream_crds(ControlPlane& cluster);

/// The host that a program's tests share, with the cluster domain "corp.test".
Host& sandbox_host();

/// A fresh namespace, and what a user and a kubelet would do in it. Text arguments are YAML.
class SandboxNamespace {
 public:
  SandboxNamespace() = default;
  SandboxNamespace(Host& own_host, std::string own_ns) : host(own_host), ns(std::move(own_ns)) {}

  /// Such as `path("pods", "a/status")`. Without a name, the collection.
  [[nodiscard]] std::string path(std::string_view resource, std::string_view name = {}) const;

  [[nodiscard]] Json sandbox(std::string_view name) const { return cluster.get(path("sandboxes", name)); }
  [[nodiscard]] Json pod(std::string_view name) const { return cluster.get(path("pods", name)); }
  [[nodiscard]] Json service(std::string_view name) const { return cluster.get(path("services", name)); }
  [[nodiscard]] Json pvc(std::string_view name) const {
    return cluster.get(path("persistentvolumeclaims", name));
  }

  /// `spec` is laid over that of a Sandbox with one container, which no scheduler picks up.
  Json create(std::string_view name, std::string_view spec = "{}", std::string_view metadata = "{}") const;
  /// Creates one, and runs its Pod until it is Ready.
  Json create_ready(std::string_view name, std::string_view spec = "{}",
                    std::string_view metadata = "{}") const;
  /// Merges into a Sandbox's spec.
  void edit(std::string_view name, std::string_view spec) const;
  /// A Pod made by someone else.
  Json create_pod(std::string_view name, Json metadata = Json::object()) const;
  /// A controller reference to a new object that is no Sandbox.
  [[nodiscard]] Json other_controller() const;

  /// Waits until the object exists, and returns it.
  Json await(std::string_view resource, std::string_view name) const;
  /// Waits until the object includes `part`.
  [[nodiscard]] testing::AssertionResult becomes(std::string_view resource, std::string_view name,
                                                 const Json& part) const;
  [[nodiscard]] testing::AssertionResult disappears(std::string_view resource, std::string_view name) const;
  /// Waits until a condition is up to date and reads as `expected`, such as "Ready=False/PodFailed".
  [[nodiscard]] testing::AssertionResult reports(std::string_view name, std::string_view expected,
                                                 std::chrono::milliseconds timeout = default_patience) const;

  /// Waits for the Pod, binds it to "node-1", and reports it running and ready.
  void run_pod(std::string_view name, std::string_view ip = "192.0.2.1") const;
  void set_pod_status(std::string_view name, std::string_view status) const;
  /// Removes a Pod at once, as its kubelet does when the containers have stopped.
  void finish_pod(std::string_view name) const;

  /// The host's writes in this namespace, all or those of one kind, such as "create pods".
  [[nodiscard]] std::vector<Audited> writes(std::string_view kind = {}) const;
  /// Checks that the host writes nothing more here.
  [[nodiscard]] testing::AssertionResult makes_no_writes() const;

  Host& host = sandbox_host();
  ControlPlane& cluster = ControlPlane::shared();
  std::string ns = cluster.fresh_namespace();
};

class SandboxTest : public testing::Test, public SandboxNamespace {
 protected:
  using SandboxNamespace::SandboxNamespace;

  void TearDown() override;
};

/// A condition as "TYPE=STATUS/REASON", or "no TYPE".
std::string summary(const Json& sandbox, std::string_view type);

std::string uid(const Json& object);
std::string version(const Json& object);

/// The `ownerReferences` of an object that `owner` controls.
Json controlled_by(const Json& owner);

/// The `volumeClaimTemplates` key of a spec, with one entry.
std::string pvc_template(std::string_view name);

}  // namespace davit::test
