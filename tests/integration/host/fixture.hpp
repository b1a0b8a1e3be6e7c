#pragma once

#include <davit/testing/checks.hpp>
#include <davit/testing/control_plane.hpp>
#include <davit/testing/host.hpp>

#include <string>
#include <string_view>

namespace davit::test {

/// A namespace of the test's own on the shared control plane.
class HostTest : public testing::Test {
 protected:
  /// For a host confined to the namespace that runs the plugin `scripted_host`. `changes` is a merge patch,
  /// in YAML, for its config.
  [[nodiscard]] HostOptions scripted_host(std::string_view changes = "{}") const;
  /// The same for the plugin `careless`, with those settings and no leader election.
  [[nodiscard]] HostOptions careless(const Json& settings) const;

  /// The path of the namespace's ConfigMaps, or of one.
  [[nodiscard]] std::string maps(std::string_view name = {}) const;
  Json create_map(std::string_view name, const Json& changes = Json::object());
  /// Has the scripted do something, through a ConfigMap of that name.
  void tell(std::string_view action);
  [[nodiscard]] std::string lease_path() const;

  /// A namespaced kind, PLURAL.test.example, that takes any field.
  static Json crd(std::string_view kind, std::string_view plural);

  ControlPlane& cluster = ControlPlane::shared();
  const std::string ns = cluster.fresh_namespace();
};

/// The most memory that the host has had resident.
std::size_t peak_mebibytes(const Host& host);

testing::AssertionResult logs(const Host& host, const std::string& text);

}  // namespace davit::test
