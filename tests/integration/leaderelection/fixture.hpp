#pragma once

#include "integration/host/fixture.hpp"
#include "os/file.hpp"

#include <davit/patch.hpp>
#include <davit/text.hpp>

#include <filesystem>

namespace davit::test {

inline constexpr std::string_view sandbox_crd =
    "/apis/apiextensions.k8s.io/v1/customresourcedefinitions/sandboxes.agents.x-k8s.io";

/// Returns another installer's Sandbox CRD. It has no schema, because the real one is slow to write.
inline Json foreign_sandbox_crd() {
  return yaml(R"(
      apiVersion: apiextensions.k8s.io/v1
      kind: CustomResourceDefinition
      metadata: {name: sandboxes.agents.x-k8s.io}
      spec:
        group: agents.x-k8s.io
        scope: Namespaced
        names: {kind: Sandbox, plural: sandboxes}
        versions:
          - {name: v1beta1, served: true, storage: true, schema: &any {openAPIV3Schema: {type: object}}}
          - {name: v1alpha1, served: true, storage: false, schema: *any})");
}

inline testing::AssertionResult delete_sandbox_crd(ControlPlane& cluster) {
  cluster.remove(sandbox_crd);
  return eventually([&] { return cluster.get(sandbox_crd); }, Json());
}

inline Json status_of(const Host& host) {
  return Json::parse(host.fetch("/status").body);
}

/// Returns what a controller waits for, or null if it runs.
inline Json awaited_by(const Host& host, std::string_view controller) {
  for (const Json status = status_of(host); const Json& entry : status["controllers"].items()) {
    if (entry["name"] == controller) return entry["waitsFor"];
  }
  return "there is no such controller";
}

/// Applies a merge patch, in YAML, to a host's config file.
inline void edit_config(const Host& host, std::string_view changes) {
  const Scratch directory(std::filesystem::path(host.config_file()).parent_path());
  const Json config = apply_merge_patch(Json::parse(os::read_file(host.config_file())), yaml(changes));
  std::filesystem::rename(directory.write("next.yaml", config.dump()), host.config_file());
}

/// Edits the config, and waits until the host has applied it.
inline void reload(const Host& host, std::string_view changes) {
  const auto reloads = [&] {
    return host.metric("davit_config_reloads_total", {{"result", "success"}}).value();
  };
  const double before = reloads();
  edit_config(host, changes);
  must(eventually(reloads, testing::Gt(before)));
}

}  // namespace davit::test
