#pragma once

#include "support/paths.hpp"
#include "support/plan_user.hpp"

#include <davit/patch.hpp>
#include <davit/testing.hpp>

#include <optional>
#include <string>
#include <string_view>

namespace davit::test {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::UnorderedElementsAre;

/// The settings of `sidecar` with the one template "logs".
inline constexpr std::string_view logs_template =
    "sidecar: {config: {atomix: false, templates: {logs: {sidecars: [{name: tail, image: tail}]}}}}";

inline constexpr std::string_view with_pools = "sandbox: {config: {extensions: true}}";

/// Returns a config, in which `plugins` is the YAML of that key.
inline Json config_with(std::string_view plugins) {
  return {
      {"version", 1}, {"pluginPath", Json::array({build_path("tests/plugins")})}, {"plugins", yaml(plugins)}};
}

inline std::string example(std::string_view name) {
  return source_path(concat("examples/", name, ".yaml"));
}

/// Returns the YAML of a ConfigMap that makes the plugin `planned` do `action`.
inline std::string map_that_does(std::string_view action, std::string_view name = "map") {
  return concat("{apiVersion: v1, kind: ConfigMap, metadata: {name: ", name, "}, data: {do: ", action,
                "}}\n");
}

inline std::string annotated_pod(std::string_view templates) {
  return concat(
      "{apiVersion: v1, kind: Pod, metadata: {name: app, annotations: {sidecar.davit.dev/templates: ",
      templates, "}}, spec: {containers: [{name: app, image: app}]}}\n");
}

/// Gives each test its own namespace, by default on the shared control plane.
class PlanTest : public testing::Test {
 protected:
  explicit PlanTest(ControlPlane& control_plane = ControlPlane::shared()) : cluster(control_plane) {}

  /// Returns a config for those plugins that is scoped to the test's namespace.
  [[nodiscard]] Json scoped_config(std::string_view plugins) const {
    return config_with(plugins).set("name", ns).set("cluster", {{"namespaces", Json::array({ns})}});
  }

  PlanUser& plan_with(const Json& config) {
    return user.emplace(cluster, folder.write("config.yaml", config.dump()), ns);
  }

  [[nodiscard]] std::string core_path(std::string_view resource) const {
    return concat("/api/v1/namespaces/", ns, "/", resource);
  }

  void TearDown() override {
    if (!user) return;
    EXPECT_THAT(user->writes(), IsEmpty());
  }

  ControlPlane& cluster;
  const std::string ns = cluster.fresh_namespace();
  Scratch folder;
  std::optional<PlanUser> user;
};

}  // namespace davit::test
