#include "live_fixture.hpp"

#include "os/file.hpp"
#include "support/paths.hpp"

#include <davit/patch.hpp>
#include <davit/text.hpp>

#include <algorithm>
#include <filesystem>
#include <fstream>

namespace davit::test {

void LiveTest::start(std::string_view changes) {
  upgrade(0);
  directory.write("termination-log", "");
  const Json base{{"cluster", {{"namespaces", Json::array({ns})}}},
                  {"admission", admission_on(free_port())},
                  {"terminationLog", directory.path("termination-log")},
                  {"pluginPath", Json::array({directory.path(), build_path("tests/plugins")})},
                  {"plugins", {{"crashing", {{"config", {{"lock", directory.path("lock")}}}}}}}};
  host.emplace(cluster, HostOptions{.config = apply_merge_patch(base, yaml(changes)), .ns = ns});
  must(reconciles());
  must(eventually([&] { return stamp().is_string(); }));
}

Json LiveTest::config() const {
  return Json::parse(os::read_file(host->config_file()));
}

void LiveTest::edit_config(std::string_view changes) const {
  std::filesystem::rename(directory.write("next.yaml", apply_merge_patch(config(), yaml(changes)).dump()),
                          host->config_file());
}

// The file is overwritten in place, as cp does, which would crash a host that had mapped the file itself.
void LiveTest::upgrade(int edition) const {
  static const std::string original =
      os::read_file(build_path("tests/plugins/crashing.so"), std::size_t{1} << 28U);
  std::string bytes = original;
  for (auto at = bytes.find("edition-000"); at != std::string::npos; at = bytes.find("edition-000", at + 1)) {
    bytes.replace(at + 8, 3, concat(1000 + edition).substr(1));
  }
  std::ofstream(directory.path("crashing.so")) << bytes;
}

Json LiveTest::reload(std::string_view changes) {
  const auto reloads = [&] { return host->metric("davit_config_reloads_total").value(); };
  const double before = reloads();
  if (changes != "{}") edit_config(changes);
  host->process().signal(SIGHUP);
  must(eventually(reloads, testing::Gt(before)));
  return status()["config"];
}

Json LiveTest::status() const {
  return Json::parse(host->fetch("/status").body);
}

Json LiveTest::status_of(std::string_view list, std::string_view name) const {
  const Json all = status();
  for (const Json& entry : all[list].items()) {
    if (entry["name"] == name) return entry;
  }
  return nullptr;
}

Json LiveTest::stamp(std::string_view webhook, std::string_view data) {
  const Json map{{"metadata", {{"name", "stamped"}, {"labels", {{webhook, ""}}}}}, {"data", yaml(data)}};
  return cluster.create(maps() + "?dryRun=All", map)["metadata"]["labels"]["stamp"];
}

testing::AssertionResult LiveTest::reconciles(std::string_view name) {
  const std::string value = concat(++values_);
  cluster.apply({{"apiVersion", "v1"},
                 {"kind", "ConfigMap"},
                 {"metadata", {{"name", name}}},
                 {"data", {{"value", value}}}},
                ns);
  return eventually([&] { return cluster.get(maps(name))["metadata"]["annotations"]["seen"]; }, value);
}

std::size_t LiveTest::lists_of(std::string_view resource) const {
  return static_cast<std::size_t>(std::ranges::count_if(host->requests(), [&](const Audited& request) {
    return request.verb == "list" && request.resource == resource;
  }));
}

}  // namespace davit::test
