#pragma once

#include <davit/testing/checks.hpp>
#include <davit/testing/control_plane.hpp>
#include <davit/testing/host.hpp>

#include <string>
#include <string_view>

namespace davit::test {

/// Gives each test its own namespace on the shared control plane.
class HostTest : public testing::Test {
 protected:
  /// Returns the options for a host that is scoped to the test's namespace and runs the plugin `scripted`.
  /// `changes` is a merge patch, in YAML, for its config.
  [[nodiscard]] HostOptions scripted_host(std::string_view changes = "{}") const;
  /// Like `scripted_host`, for the plugin `careless` with those settings and no leader election.
  [[nodiscard]] HostOptions careless(const Json& settings) const;

  /// Returns the path of the namespace's ConfigMaps, or of one of them.
  [[nodiscard]] std::string maps(std::string_view name = {}) const;
  Json create_map(std::string_view name, const Json& changes = Json::object());
  /// Makes the plugin `scripted` do `action`, through a ConfigMap of that name.
  void trigger(std::string_view action);
  [[nodiscard]] std::string lease_path() const;

  /// Returns the CRD of a namespaced kind, PLURAL.test.example, that accepts any field.
  static Json crd(std::string_view kind, std::string_view plural);
  /// Deletes the CRD PLURAL.test.example, and waits until it is gone.
  [[nodiscard]] testing::AssertionResult delete_crd(std::string_view plural);

  ControlPlane& cluster = ControlPlane::shared();
  const std::string ns = cluster.fresh_namespace();
};

/// Returns the host's peak resident memory.
std::size_t peak_mebibytes(const Host& host);

testing::AssertionResult logs(const Host& host, const std::string& text);

}  // namespace davit::test
