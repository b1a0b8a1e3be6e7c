#include "fixture.hpp"

#include "os/file.hpp"
#include "support/paths.hpp"

#include <davit/patch.hpp>
#include <davit/text.hpp>

namespace davit::test {

HostOptions HostTest::scripted_host(std::string_view changes) const {
  const Json config{{"cluster", {{"namespaces", Json::array({ns})}}},
                    {"pluginPath", Json::array({build_path("tests/plugins"), build_path("sdk/examples")})},
                    {"plugins", {{"scripted", Json::object()}}}};
  return {.config = apply_merge_patch(config, yaml(changes)), .ns = ns};
}

HostOptions HostTest::careless(const Json& settings) const {
  HostOptions options = scripted_host("leaderElection: {enabled: false}");
  options.config.set("plugins", {{"careless", {{"config", settings}}}});
  return options;
}

std::string HostTest::maps(std::string_view name) const {
  return concat("/api/v1/namespaces/", ns, "/configmaps", name.empty() ? "" : "/", name);
}

Json HostTest::create_map(std::string_view name, const Json& changes) {
  return cluster.create(maps(), apply_merge_patch({{"metadata", {{"name", name}}}}, changes));
}

void HostTest::trigger(std::string_view action) {
  create_map(action, {{"data", {{"do", action}}}});
}

std::string HostTest::lease_path() const {
  return concat("/apis/coordination.k8s.io/v1/namespaces/", ns, "/leases/", ns);
}

Json HostTest::crd(std::string_view kind, std::string_view plural) {
  return yaml(concat(R"(
    apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata: {name: )",
                     plural, R"(.test.example}
    spec:
      group: test.example
      scope: Namespaced
      names: {kind: )",
                     kind, ", plural: ", plural, R"(}
      versions:
        - name: v1
          served: true
          storage: true
          schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}})"));
}

testing::AssertionResult HostTest::delete_crd(std::string_view plural) {
  const std::string path =
      concat("/apis/apiextensions.k8s.io/v1/customresourcedefinitions/", plural, ".test.example");
  cluster.remove(path);
  return eventually([&] { return cluster.get(path); }, Json());
}

std::size_t peak_mebibytes(const Host& host) {
  const std::string status = os::read_file(concat("/proc/", host.pid(), "/status"));
  return std::stoul(status.substr(status.find("VmHWM:") + 6)) / 1024;
}

testing::AssertionResult logs(const Host& host, const std::string& text) {
  return eventually([&] { return host.log(); }, testing::HasSubstr(text));
}

}  // namespace davit::test
