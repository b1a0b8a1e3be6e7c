#pragma once

#include "support/loopback.hpp"
#include "support/scripted_server.hpp"

#include <davit/testing/checks.hpp>
#include <davit/testing/control_plane.hpp>
#include <davit/testing/host.hpp>
#include <davit/text.hpp>

#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

namespace davit::test {

inline constexpr std::int64_t gi = std::int64_t{1} << 30;
inline constexpr std::uint16_t sidecar_port = 1251;

/// The full key of one of the API's annotations.
std::string annotation_key(std::string_view name);
/// A YAML map of annotations, with their keys made full.
Json annotations(std::string_view text);

/// Stands in for a sidecar, on a loopback address of its own, to report figures that a test chooses.
class FakeSidecar {
 public:
  explicit FakeSidecar(bool ipv6 = false);

  [[nodiscard]] const std::string& ip() const { return ip_; }
  [[nodiscard]] std::size_t scrape_count() const { return server_.requests().size(); }

  void set_usage(std::string_view pvc, int percent, std::int64_t total = 100 * gi);
  /// Gives the claim's entry as YAML.
  void set_entry(std::string_view pvc, std::string_view entry);
  /// Replaces the answer altogether.
  void set_script(Script script);

  /// Waits for three more passes to have ended.
  [[nodiscard]] testing::AssertionResult wait_for_three_polls() const;

 private:
  void respond(Exchange& exchange);

  std::mutex mutex_;
  std::map<std::string, Json, std::less<>> entries_;
  Script script_;
  const std::uint32_t host_ = random_host();
  const std::string ip_;
  ScriptedServer server_;
};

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
  [[nodiscard]] testing::AssertionResult reaches(std::string_view pvc, std::string_view state,
                                                 std::string_view inspector = "main") const;
  [[nodiscard]] testing::AssertionResult grows_to(std::string_view pvc, std::string_view size) const;
  /// The host's writes to the claim that succeeded.
  [[nodiscard]] std::size_t writes_to(std::string_view pvc) const;
  /// How often an event of that reason was raised about the object of that name.
  [[nodiscard]] std::int64_t event_count(std::string_view name, std::string_view reason) const;
  [[nodiscard]] testing::AssertionResult has_events(std::string_view name, std::string_view reason,
                                                    std::int64_t times = 1) const;

  ControlPlane& cluster = ControlPlane::shared();
  const std::string ns = cluster.fresh_namespace();
  const std::string other_ns = cluster.fresh_namespace();
  FakeSidecar fake_sidecar;
  std::optional<Host> host;
};

}  // namespace davit::test
