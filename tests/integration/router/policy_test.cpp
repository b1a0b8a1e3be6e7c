// Tests the chart's ValidatingAdmissionPolicy against the real API server.

#include "fixture.hpp"
#include "support/paths.hpp"

namespace davit::test {
namespace {

using testing::HasSubstr;

using RouterPolicy = RouterTest;

TEST_F(RouterPolicy, LetsTheRouterChangeOnlyTheTimeOfActivity) {
  const Finished found =
      run({{source_path("scripts/kubernetes-programs"), "--installed", "helm", "kubectl"}});
  DAVIT_REQUIRE(found.status == 0, found.err);
  const std::string programs(trim(found.out));
  const Finished rendered =
      run({{programs + "/helm", "template", ns, source_path("deploy/chart"), "--namespace", ns, "--set",
            "plugins.router.enabled=true,plugins.router.config.auth=none,plugins.sandbox.enabled=false",
            "--show-only", "templates/router-policy.yaml"}});
  ASSERT_EQ(rendered.status, 0) << rendered;
  const RunningRouter router("{}", {.config = {{"name", ns + "-router"}}, .ns = ns});
  cluster.apply_yaml(rendered.out);

  // The test cluster also enables OwnerReferencesPermissionEnforcement, which would refuse first unless the
  // account may delete Sandboxes.
  grant(router.host.name(), "resources: [sandboxes], verbs: [delete]");
  Json owners = other_controller();
  owners.edit_items().at(0).erase("blockOwnerDeletion");
  serve("box", "{}", "{labels: {a: b}, annotations: {note: kept}}");
  create("bare");
  const Scratch directory;
  const std::string kubeconfig =
      directory.write("kubeconfig", cluster.kubeconfig_for(ns, router.host.name()).dump());
  const auto patch_as_router = [&](std::string_view name, const Json& patch) {
    return run(
        {{programs + "/kubectl", "--kubeconfig", kubeconfig, "--cache-dir", directory.path("cache"), "patch",
          concat("sandbox/", name), "--dry-run=server", "--type=merge", "--patch", patch.dump()}});
  };
  ASSERT_TRUE(eventually([&] { return patch_as_router("box", yaml("spec: {service: true}")).err; },
                         HasSubstr("may not change a Sandbox's spec")));
  for (const auto& [metadata, message] : std::map<std::string, std::string>{
           {"labels: {a: c}", "labels"},
           {"labels: null", "labels"},
           {"finalizers: [a.test/b]", "finalizers"},
           {Json{{"ownerReferences", owners}}.dump(), "ownerReferences"},
           {"annotations: {davit/suspended-by: idle}", "only set the annotation"},
           {"annotations: {note: changed, davit/last-activity: x}", "only set the annotation"},
           {"annotations: {note: null}", "only set the annotation"}}) {
    EXPECT_THAT(patch_as_router("box", {{"metadata", yaml(metadata)}}).err,
                testing::ContainsRegex("denied request: the router may .*" + message));
  }
  const Finished allowed = patch_as_router("bare", yaml("metadata: {annotations: {davit/last-activity: x}}"));
  EXPECT_EQ(allowed.status, 0) << allowed;

  put_to_sleep("box");
  finish_pod("box");
  const auto client = router.begin(to("box"));
  serve_next_pod("box", "resumed");
  EXPECT_THAT(client->receive(), is_reply(200, "resumed"));
}

}  // namespace
}  // namespace davit::test
