#include "extensions_fixture.hpp"

#include <davit/metadata.hpp>
#include <davit/patch.hpp>
#include <davit/text.hpp>

#include <map>

namespace davit::test {
namespace {

Json extension(std::string_view kind, std::string_view name, const Json& base, std::string_view spec) {
  return {{"apiVersion", "extensions.agents.x-k8s.io/v1beta1"},
          {"kind", kind},
          {"metadata", {{"name", name}}},
          {"spec", apply_merge_patch(base, yaml(spec))}};
}

}  // namespace

std::unique_ptr<Host> start_extensions_host(HostOptions options) {
  ControlPlane& cluster = ControlPlane::shared();
  install_upstream_crds(cluster);
  // The host is namespace-scoped, so that it ignores the objects of earlier tests.
  if (options.ns.empty()) options.ns = cluster.fresh_namespace();
  Json config = yaml("{name: extended, plugins: {sandbox: {config: {extensions: true}}}}");
  config.edit("cluster").set("namespaces", Json::array({options.ns}));
  config.set("leaderElection", yaml("{enabled: false}"));
  options.config = apply_merge_patch(config, options.config);
  auto host = std::make_unique<Host>(cluster, options);
  cluster.wait_for_crd("sandboxes.agents.x-k8s.io");
  for (const char* plural : {"sandboxtemplates", "sandboxwarmpools", "sandboxclaims"}) {
    cluster.wait_for_crd(concat(plural, ".extensions.agents.x-k8s.io"));
  }
  return host;
}

ExtensionsTest::ExtensionsTest(const HostOptions& options) : ExtensionsTest(start_extensions_host(options)) {}

ExtensionsTest::ExtensionsTest(std::unique_ptr<Host> started)
    : SandboxTest(*started, started->ns()), own_host_(std::move(started)) {}

void ExtensionsTest::create_template(std::string_view spec) const {
  const Json base =
      yaml("podTemplate: {spec: {schedulerName: none, containers: [{name: main, image: old}]}}");
  cluster.create(path("sandboxtemplates"), extension("SandboxTemplate", "shell", base, spec));
}

void ExtensionsTest::create_pool(std::string_view name, int replicas, std::string_view spec) const {
  const Json base = yaml("sandboxTemplateRef: {name: shell}").set("replicas", replicas);
  cluster.create(path("sandboxwarmpools"), extension("SandboxWarmPool", name, base, spec));
}

void ExtensionsTest::create_claim(std::string_view name, std::string_view spec,
                                  std::string_view metadata) const {
  const Json claim = extension("SandboxClaim", name, yaml("warmPoolRef: {name: warm}"), spec);
  cluster.create(path("sandboxclaims"), apply_merge_patch(claim, {{"metadata", yaml(metadata)}}));
}

void ExtensionsTest::edit_spec(std::string_view resource, std::string_view name,
                               std::string_view spec) const {
  cluster.patch(path(resource, name), {{"spec", yaml(spec)}});
}

std::vector<std::string> ExtensionsTest::pooled_sandboxes() const {
  std::vector<std::string> names;
  for (const Json& pooled : cluster.list(concat(path("sandboxes"), "?labelSelector=", warm_pool_label))) {
    names.emplace_back(name_of(pooled));
  }
  return names;
}

std::vector<std::string> ExtensionsTest::fill_pool(int replicas, std::string_view spec) const {
  create_pool("warm", replicas, spec);
  must(eventually([&] { return std::ssize(pooled_sandboxes()); }, replicas));
  for (const std::string& pooled : pooled_sandboxes()) run_pod(pooled);
  must(becomes("sandboxwarmpools", "warm", {{"status", {{"readyReplicas", replicas}}}}));
  return pooled_sandboxes();
}

std::string ExtensionsTest::bound_sandbox(std::string_view claim) const {
  std::string name;
  must(eventually([&] {
         name = cluster.get(path("sandboxclaims", claim))["status"]["sandbox"]["name"].as_string();
         return !name.empty();
       })
       << "\n"
       << claim << " has no Sandbox");
  return name;
}

testing::AssertionResult ExtensionsTest::claim_reports(std::string_view claim,
                                                       std::string_view expected) const {
  const std::string_view type = expected.substr(0, expected.find('='));
  return eventually([&] { return summary(cluster.get(path("sandboxclaims", claim)), type); }, expected);
}

testing::AssertionResult ExtensionsTest::each_claim_has_own_sandbox(std::size_t claims) const {
  const auto check = [&] {
    std::multimap<std::string, std::string> controlled;
    for (const Json& sandbox : cluster.list(path("sandboxes"))) {
      for (const Json& owner : sandbox["metadata"]["ownerReferences"].items()) {
        if (owner["kind"] == "SandboxClaim") controlled.emplace(owner["name"].as_string(), name_of(sandbox));
      }
    }
    std::multimap<std::string, std::string> reported;
    for (const Json& claim : cluster.list(path("sandboxclaims"))) {
      reported.emplace(name_of(claim), claim["status"]["sandbox"]["name"].as_string());
    }
    return satisfies(controlled, testing::AllOf(testing::SizeIs(claims), testing::ContainerEq(reported)));
  };
  return retry(check, std::chrono::minutes(5));
}

std::vector<std::string> ExtensionsTest::warnings(std::string_view name, std::string_view reason) const {
  std::vector<std::string> messages;
  const std::string fields = concat("type=Warning,involvedObject.name=", name, ",reason=", reason);
  for (const Json& event : cluster.list(concat(path("events"), "?fieldSelector=", fields)))
    messages.emplace_back(event["message"].as_string());
  return messages;
}

std::jthread ExtensionsTest::run_pods() const {
  return std::jthread([this](const std::stop_token& stop) {
    const auto run_new_pods = [&] {
      for (const Json& pod : cluster.list(concat(path("pods"), "?fieldSelector=status.phase=Pending"))) {
        set_pod_status(name_of(pod),
                       "{phase: Running, podIP: 192.0.2.1, podIPs: [{ip: 192.0.2.1}], "
                       "conditions: [{type: Ready, status: 'True'}]}");
      }
      return stop.stop_requested();
    };
    EXPECT_TRUE(eventually(run_new_pods, true, std::chrono::minutes(10)));
  });
}

}  // namespace davit::test
