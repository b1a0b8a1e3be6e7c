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

/// The full key of one of the API's annotations.
std::string annotation_key(std::string_view name);
/// A YAML map of annotations, with their keys made full.
Json annotations(std::string_view text);

/// The real host with the plugin, confined to a fresh namespace. Text arguments are YAML merge patches.
class ScalingTest : public testing::Test {
 protected:
  void SetUp() override { start(); }
  /// Starts a new host, and waits until the API server calls its webhook.
  void start(const Json& server = Json::object());

  /// In this namespace, unless `name` has another before a slash.
  [[nodiscard]] std::string path(std::string_view resource, std::string_view name = {}) const;

  /// By default it grows by 20% at 80%, with a pass every second.
  void apply_inspector(std::string_view name = "main", std::string_view scaling = "{}",
                       std::string_view spec = "{}");
  /// Bound, with that capacity, and of a class that can expand.
  void create_pvc(std::string_view name, std::string_view pvc_annotations = "{}",
                  std::string_view size = "100Gi", std::string_view changes = "{}");
  /// Opted in to the inspector "main", with a volume for each claim.
  [[nodiscard]] Json pod(std::string_view name, const std::vector<std::string>& pvcs,
                         std::string_view more_annotations = "{}", std::string_view spec = "{}") const;
  /// Creates the Pod, and reports it running at that address.
  void run_pod(const Json& manifest, std::string_view ip);
  /// A claim that is 90% full, for each name, and a running Pod "app" with all of them.
  void run_pod_with_full_pvcs(const std::map<std::string, std::string>& annotations_by_pvc);

  void set_pvc_status(std::string_view name, std::string_view status);
  [[nodiscard]] Json status(std::string_view inspector = "main") const;
  /// The claim's entry in `status.volumes`.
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
  /// The host's writes to the claim that succeeded.
  [[nodiscard]] std::size_t writes_to(std::string_view pvc) const;
  /// How often an event of that reason was raised about the object of that name.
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
