#pragma once

#include <davit/testing/checks.hpp>
#include <davit/testing/control_plane.hpp>
#include <davit/testing/host.hpp>
#include <davit/text.hpp>

#include <optional>
#include <string>
#include <string_view>

namespace davit::test {

/// Runs the real host with the sidecar plugin, scoped to two new namespaces. String arguments are YAML.
class SidecarTest : public testing::Test {
 protected:
  /// Starts a new host with this merge patch to its config, and waits until the API server calls its
  /// webhooks.
  void start(std::string_view changes = "{}", const Json& server = Json::object());

  /// Returns the path of a collection or an object, in the namespace `space`, or in `ns` if that is empty.
  [[nodiscard]] std::string path(std::string_view resource, std::string_view name = {},
                                 std::string_view space = {}) const;

  /// Returns a Pod with one container, "app". `changes` is a merge patch.
  [[nodiscard]] static Json pod(std::string_view annotations, std::string_view changes = "{}");
  /// Creates the Pod as a server-side dry run, and returns it as the webhooks left it.
  Json admitted(const Json& manifest, std::string_view space = {});
  /// Sends an admission request straight to one webhook, and returns the response with its patch decoded.
  Json review(std::string_view target, const Json& object, std::string_view space = {});
  /// Returns the CA bundle that the host registered for its webhooks.
  std::string ca_certs();

  void add_plugin(std::string_view name, std::string_view spec = "drivers: [{version: v1, image: driver}]");

  ControlPlane& cluster = ControlPlane::shared();
  const std::string ns = cluster.fresh_namespace();
  const std::string other_ns = cluster.fresh_namespace();
  const std::uint16_t port = free_port();
  std::optional<Host> host;
};

}  // namespace davit::test
