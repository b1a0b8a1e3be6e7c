#include "stage.hpp"

#include "chart.hpp"
#include "os/file.hpp"
#include "support/paths.hpp"

#include <davit/patch.hpp>
#include <davit/testing/checks.hpp>
#include <davit/testing/host.hpp>
#include <davit/text.hpp>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <iostream>

namespace davit::test {

std::string setting(const char* name, const char* fallback) {
  const char* const text = std::getenv(name);
  return text && *text != '\0' ? text : fallback;
}

void print(std::string_view who, const Figures& figures) {
  std::cout << who << ':';
  for (const auto& [name, value] : figures) std::cout << "  " << name << ' ' << short_number(value);
  std::cout << '\n' << std::flush;
}

double median_of(const std::vector<Figures>& rounds, const std::string& name) {
  std::vector<double> values(rounds.size());
  std::ranges::transform(rounds, values.begin(), [&](const Figures& figures) { return figures.at(name); });
  return quantile(values);
}

Build Build::own() {
  return {.directory = setting("DAVIT_BUILD", build_path(".").c_str())};
}

Stage::Stage() {
  cluster.apply_yaml(R"(
{apiVersion: v1, kind: ServiceAccount, metadata: {name: controller}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: controller}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
subjects: [{kind: ServiceAccount, name: controller, namespace: default}])");
  kubeconfig_ = cluster.kubeconfig_for("default", "controller");
  if (setting("UPSTREAM_CRDS").empty()) return;
  for (const auto& file : std::filesystem::directory_iterator(setting("UPSTREAM_CRDS"))) {
    if (file.path().extension() == ".yaml")
      cluster.apply(apply_merge_patch(yaml(os::read_file(file.path())), yaml("spec: {conversion: null}")));
  }
}

Command Stage::davit(const Build& build, std::string_view changes, std::string_view server) const {
  Json config = yaml("{version: 1, leaderElection: {enabled: false}, admin: {listen: '127.0.0.1:0'}}");
  config.set("admission", admission_on(free_port())).set("stateDir", folder_.path());
  config = apply_merge_patch(config, yaml(changes));
  for (const auto& [plugin, settings] : build.settings.members()) {
    if (config["plugins"].contains(plugin))
      config = apply_merge_patch(config, {{"plugins", {{plugin, {{"config", settings}}}}}});
  }
  Json kubeconfig = kubeconfig_;
  if (!server.empty()) kubeconfig.edit("clusters").edit_items().at(0).edit("cluster").set("server", server);
  return {.words = {build.directory + "/bin/davit", "run", "--config",
                    folder_.write("config.yaml", config.dump())},
          .environment = {{"KUBECONFIG", folder_.write("kubeconfig", kubeconfig.dump())}}};
}

Command Stage::peer() const {
  const std::string kubeconfig = folder_.write("peer.kubeconfig", kubeconfig_.dump());
  if (!setting("PEER").empty())
    return {.words = {"/bin/sh", "-c", "exec " + setting("PEER")},
            .environment = {{"KUBECONFIG", kubeconfig}}};
  const std::string programs(trim(run({{source_path("scripts/kubernetes-programs"), "--installed"}}).out));
  return {.words = {programs + "/kube-controller-manager", "--kubeconfig", kubeconfig,
                    "--controllers=statefulset", "--leader-elect=false", "--secure-port=0",
                    "--kube-api-qps=10000", "--kube-api-burst=10000", "--concurrent-statefulset-syncs=100"}};
}

void Stage::retire(const Process& davit) {
  davit.signal(SIGKILL);
  must(satisfies(davit.wait().has_value(), true));
  for (const std::string_view kind : {"mutating", "validating"})
    cluster.remove(concat("/apis/admissionregistration.k8s.io/v1/", kind, "webhookconfigurations"));
}

double Stage::writes() const {
  const std::vector<Audited> requests = cluster.requests_of("system:serviceaccount:default:controller");
  return static_cast<double>(std::ranges::count_if(requests, &Audited::is_write));
}

}  // namespace davit::test
