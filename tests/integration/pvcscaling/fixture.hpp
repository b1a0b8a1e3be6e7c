#pragma once

#include "fake_sidecar.hpp"

#include <davit/testing/checks.hpp>
#include <davit/testing/control_plane.hpp>
#include <davit/testing/host.hpp>
#include <davit/text.hpp>

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace davit::test {

/// Returns `name` with the annotation prefix of the PodDiskInspector API.
std::string annotation_key(std::string_view name);
/// Parses a YAML map of annotations, and adds that prefix to each key.
Json annotations(std::string_view text);

/// Runs the real host with the plugin, scoped to two new namespaces. String arguments that describe objects
/// are YAML merge patches.
class ScalingTest : public testing::Test {
 protected:
  void SetUp() override { start(); }
  /// Starts a new host, and waits until the API server calls its webhook.
  void start(const Json& server = Json::object());

  /// Returns the API path of a resource or an object in `ns`, or in `other_ns` if `name` begins with that
  /// namespace and a slash.
  [[nodiscard]] std::string path(std::string_view resource, std::string_view name = {}) const;

  /// Creates or updates an inspector. By default it polls every second, and grows a PVC by 20% at 80% usage.
  void apply_inspector(std::string_view name = "main", std::string_view scaling = "{}",
                       std::string_view spec = "{}");
  /// Creates a Bound PVC with the capacity `size`, whose StorageClass allows expansion.
  void create_pvc(std::string_view name, std::string_view pvc_annotations = "{}",
                  std::string_view size = "100Gi", std::string_view changes = "{}");
  /// Returns the manifest of a Pod that opts in to the inspector "main" and has a volume for each PVC.
  [[nodiscard]] Json pod(std::string_view name, const std::vector<std::string>& pvcs,
                         std::string_view more_annotations = "{}", std::string_view spec = "{}") const;
  /// Creates the Pod, and sets its status to Running with that IP address.
  void run_pod(const Json& manifest, std::string_view ip);
  /// Creates a PVC that is 90% full for each name, and a running Pod "app" that mounts all of them.
  void run_pod_with_full_pvcs(const std::map<std::string, std::string>& annotations_by_pvc);

  /// Makes the inspector poll three times without waiting for `pollInterval`, by changing its spec. It needs
  /// the host's watches to work. A test that counts Events, which are sent asynchronously, should use
  /// `FakeSidecar::wait_for_three_polls` instead.
  void force_three_polls(std::string_view inspector = "main");

  void set_pvc_status(std::string_view name, std::string_view status);
  [[nodiscard]] Json status(std::string_view inspector = "main") const;
  /// Returns the PVC's entry in the inspector's `status.volumes`.
  [[nodiscard]] Json volume(std::string_view pvc, std::string_view inspector = "main") const;
  /// Returns the message of the PVC's entry in `status.volumes` of the inspector "main".
  [[nodiscard]] std::string message_of(std::string_view pvc) const;
  /// Returns the PVC's `spec.resources.requests.storage`.
  [[nodiscard]] Json request_of(std::string_view pvc) const;
  /// Waits until the PVC has `state` in the inspector's `status.volumes`.
  [[nodiscard]] testing::AssertionResult reaches(std::string_view pvc, std::string_view state,
                                                 std::string_view inspector = "main") const;
  /// Waits until the PVC requests `size`.
  [[nodiscard]] testing::AssertionResult grows_to(std::string_view pvc, std::string_view size) const;
  /// Returns the number of the host's successful writes to the PVC.
  [[nodiscard]] std::size_t writes_to(std::string_view pvc) const;
  /// Returns how many times an Event with that reason was recorded for the object of that name.
  [[nodiscard]] std::int64_t event_count(std::string_view name, std::string_view reason) const;
  /// Waits until `event_count` returns `times`.
  [[nodiscard]] testing::AssertionResult has_events(std::string_view name, std::string_view reason,
                                                    std::int64_t times = 1) const;

  ControlPlane& cluster = ControlPlane::shared();
  const std::string ns = cluster.fresh_namespace();
  const std::string other_ns = cluster.fresh_namespace();
  FakeSidecar fake_sidecar;
  std::optional<Host> host;
};

}  // namespace davit::test
