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

/// This is longer than the plugin defers a status write. If it writes nothing for this long, no write is
/// pending.
inline constexpr std::chrono::milliseconds settling_time{1300};

/// If the environment variable UPSTREAM_CRDS names a directory of agent-sandbox's CRDs, installs them, so
/// that a host does not install its own.
void install_upstream_crds(ControlPlane& cluster);

/// Returns the host that a program's tests share. It watches all namespaces, and its cluster domain is
/// "corp.test".
Host& sandbox_host();

/// A new namespace, with helpers that act in it as a user or a kubelet would. The `spec`, `metadata` and
/// `status` string arguments are YAML.
class SandboxNamespace {
 public:
  SandboxNamespace() = default;
  SandboxNamespace(Host& own_host, std::string own_ns) : host(own_host), ns(std::move(own_ns)) {}

  /// Returns an API path in the namespace, as for `path("pods", "a/status")`. Without a name it is the path
  /// of the collection.
  [[nodiscard]] std::string path(std::string_view resource, std::string_view name = {}) const;

  [[nodiscard]] Json sandbox(std::string_view name) const { return cluster.get(path("sandboxes", name)); }
  [[nodiscard]] Json pod(std::string_view name) const { return cluster.get(path("pods", name)); }
  [[nodiscard]] Json service(std::string_view name) const { return cluster.get(path("services", name)); }
  [[nodiscard]] Json pvc(std::string_view name) const {
    return cluster.get(path("persistentvolumeclaims", name));
  }

  /// Creates a Sandbox. `spec` is a merge patch for a spec with one container, whose Pod no scheduler
  /// handles.
  Json create(std::string_view name, std::string_view spec = "{}", std::string_view metadata = "{}") const;
  /// Creates a Sandbox, runs its Pod, and waits until the Sandbox is Ready.
  Json create_ready(std::string_view name, std::string_view spec = "{}",
                    std::string_view metadata = "{}") const;
  /// Applies a merge patch to a Sandbox's spec.
  void edit(std::string_view name, std::string_view spec) const;
  /// Applies a merge patch to an object's annotations.
  void set_annotations(std::string_view resource, std::string_view name, const Json& changes) const;
  /// Creates a Pod directly, as another client would.
  Json create_pod(std::string_view name, Json metadata = Json::object()) const;
  /// Creates a ConfigMap, and returns `ownerReferences` that make it the controller.
  [[nodiscard]] Json other_controller() const;

  /// Waits until the object exists, and returns it.
  Json await(std::string_view resource, std::string_view name) const;
  /// Waits until the object includes `part`.
  [[nodiscard]] testing::AssertionResult becomes(std::string_view resource, std::string_view name,
                                                 const Json& part) const;
  [[nodiscard]] testing::AssertionResult disappears(std::string_view resource, std::string_view name) const;
  /// Waits until a Sandbox's condition is for its current generation and matches `expected`, such as
  /// "Ready=False/PodFailed".
  [[nodiscard]] testing::AssertionResult reports(std::string_view name, std::string_view expected,
                                                 std::chrono::milliseconds timeout = default_patience) const;

  /// Waits for the Pod, binds it to "node-1", and reports it running and ready.
  void run_pod(std::string_view name, std::string_view ip = "192.0.2.1") const;
  void set_pod_status(std::string_view name, std::string_view status) const;
  /// Removes a Pod at once, as its kubelet does when the containers have stopped.
  void finish_pod(std::string_view name) const;

  /// Returns the host's writes in this namespace. `kind`, such as "create pods", limits them to one verb and
  /// resource.
  [[nodiscard]] std::vector<Audited> writes(std::string_view kind = {}) const;
  /// Checks that the host sends no write in this namespace for `settling_time`.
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

/// Returns a condition as "TYPE=STATUS/REASON", or "no TYPE" if it is absent.
std::string summary(const Json& sandbox, std::string_view type);

std::string uid(const Json& object);
std::string version(const Json& object);

/// Returns the `ownerReferences` of an object that `owner` controls.
Json controlled_by(const Json& owner);

/// Returns the YAML for a spec's `volumeClaimTemplates`, with one entry.
std::string pvc_template(std::string_view name);

}  // namespace davit::test
