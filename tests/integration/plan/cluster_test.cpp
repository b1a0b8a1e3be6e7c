// Plans that read a real API server.

#include "fixture.hpp"
#include "os/file.hpp"
#include "plan/builtin_kinds.hpp"

#include <davit/base64.hpp>
#include <davit/kind.hpp>

#include <filesystem>

namespace davit::test {
namespace {

using namespace std::chrono_literals;

class Plan : public PlanTest {
 protected:
  void install_crds(const std::function<void(Json&)>& edit = [](Json&) {}) {
    const std::string config = folder.write("crds.yaml", config_with(with_pools).dump());
    for (Json& crd : yaml_documents(run_davit({"manifests", "--config", config, "--only", "crds"}).out)) {
      if (crd["spec"]["names"]["kind"] == "Sandbox") edit(crd);
      cluster.apply(crd);
    }
  }

  void create_sandbox() { cluster.apply_yaml(os::read_file(example("sandbox/hello")), ns); }

  void revoke(std::string_view resource, std::string_view verb) {
    const std::string path =
        concat("/apis/rbac.authorization.k8s.io/v1/namespaces/", ns, "/roles/", user->name());
    Json role = cluster.get(path);
    for (Json& rule : role.edit("rules").edit_items()) {
      if (rule["resources"].item(0) == resource) std::erase(rule.edit("verbs").edit_items(), Json(verb));
    }
    std::erase_if(role.edit("rules").edit_items(), [](const Json& rule) { return rule["verbs"].empty(); });
    cluster.replace(path, role);
  }
};

TEST_F(Plan, TakesAMissingCrdOfItsOwnAsHavingNoObjects) {
  const PlanUser& reader = plan_with(config_with("sandbox: {}").set("name", ns));
  const Finished empty = reader.plan();
  EXPECT_EQ(empty.status, 0) << empty;
  EXPECT_THAT(empty.out, AllOf(HasSubstr("not installed"), HasSubstr("sandboxes.agents.x-k8s.io"),
                               HasSubstr("Plan: 0 to create, 0 to update, 0 to delete.")));
  EXPECT_THAT(writes_of(reader.plan_as_json(3, {"-f", example("sandbox/hello")})),
              Contains("create Pod hello"));
  EXPECT_THAT(cluster.list("/apis/apiextensions.k8s.io/v1/customresourcedefinitions"), IsEmpty());
}

TEST_F(Plan, FailsIfItsCrdIsInstalledWithoutTheVersionThatItReads) {
  install_crds(
      [](Json& crd) { crd.edit("spec").edit("versions").edit_items().at(0).set("name", "v1alpha0"); });
  const Finished planned = plan_with(scoped_config("sandbox: {}")).plan();
  EXPECT_EQ(planned.status, 1);
  EXPECT_THAT(planned.out, AllOf(HasSubstr("only in agents.x-k8s.io/v1alpha0"), Not(HasSubstr("Plan:"))));

  const std::string crd = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions/sandboxes.agents.x-k8s.io";
  cluster.remove(crd);
  ASSERT_TRUE(eventually([&] { return cluster.get(crd); }, Json()));
}

TEST_F(Plan, WantsThePodOfANewSandboxAndOnlyReads) {
  install_crds();
  create_sandbox();
  const PlanUser& reader = plan_with(scoped_config("sandbox: {}").set("stateDir", folder.path("state")));
  const Finished planned = reader.plan();
  EXPECT_EQ(planned.status, 3);
  EXPECT_EQ(planned.err, "");
  EXPECT_THAT(
      planned.out,
      AllOf(HasSubstr(concat("# create Pod ", ns, "/hello\n# wanted by plugin sandbox for ", ns,
                             "/hello\n+ apiVersion: v1\n+ kind: Pod\n")),
            HasSubstr("  metadata:\n+   annotations:\n+     agents.x-k8s.io/pod-name: hello\n"),
            testing::EndsWith("Plan: 1 to create, 1 to update, 0 to delete. Also 1 status change.\n")));

  const Json plan = reader.plan_as_json(3);
  EXPECT_THAT(writes_of(plan),
              ElementsAre("create Pod hello", "update Sandbox hello", "update Sandbox/status hello"));
  EXPECT_THAT(plan["writes"].item(0),
              includes(yaml(concat("{plugin: sandbox, controller: sandbox, apiVersion: v1, namespace: ", ns,
                                   ", changes: {metadata: {name: hello, uid: null}, status: null}}"))));
  EXPECT_EQ(changes_of(plan, "update Sandbox hello"),
            yaml("metadata: {annotations: {agents.x-k8s.io/pod-name: hello}}"));
  EXPECT_THAT(
      reader.requests(),
      AllOf(Not(IsEmpty()), testing::Each(testing::Field(&Audited::verb, testing::AnyOf("get", "list")))));
  EXPECT_THAT(cluster.list(core_path("pods")), IsEmpty());
  EXPECT_FALSE(std::filesystem::exists(folder.path("state")));
}

TEST_F(Plan, LeavesOutAStatusFieldThatAnotherInstallersCrdPrunes) {
  install_crds([](Json& crd) {
    Json& schema =
        crd.edit("spec").edit("versions").edit_items().at(0).edit("schema").edit("openAPIV3Schema");
    schema.edit("properties").edit("status").edit("properties").erase("selector");
  });
  create_sandbox();
  const PlanUser& reader = plan_with(config_with("sandbox: {}").set("name", ns));
  const auto status = [&] {
    return changes_of(reader.plan_as_json(3, {"-n", ns}), "update Sandbox/status hello")["status"];
  };
  EXPECT_FALSE(status().contains("selector"));
  install_crds();
  EXPECT_TRUE(status().contains("selector"));
}

TEST_F(Plan, LaysAFileOverTheObjectAsKubectlApplyWould) {
  cluster.apply_yaml(R"(
    apiVersion: v1
    kind: ConfigMap
    metadata:
      name: map
      annotations: {kubectl.kubernetes.io/last-applied-configuration: '{"data": {"marks": "III"}}'}
    data: {marks: III, do: count-to-three})",
                     ns);
  const PlanUser& reader = plan_with(scoped_config("planned: {}"));
  EXPECT_EQ(reader.plan().status, 0);

  // The role does not allow reading Roles, and no plugin needs them.
  const std::string file = folder.write("map.yaml", R"(
{apiVersion: v1, kind: ConfigMap, metadata: {name: map, resourceVersion: '1', uid: old}, data: {other: x}}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: extra}})");
  const Json plan = reader.plan_as_json(3, {"-f", file});
  EXPECT_EQ(changes_of(plan, "update ConfigMap map"), yaml("data: {marks: III}"));
  EXPECT_THAT(plan["warnings"].dump(), HasSubstr("may not read roles"));
}

TEST_F(Plan, ShowsTheKeysOfASecretAndNeverItsValues) {
  cluster.apply_yaml(
      concat(map_that_does("write-secret", "fresh"), "---\n", map_that_does("write-secret", "old"), R"(---
    apiVersion: v1
    kind: Secret
    metadata: {name: old, annotations: {copy: old-hunter2}}
    stringData: {password: old-hunter2, dropped: old-hunter2, kept: old-hunter2})"),
      ns);
  const PlanUser& reader = plan_with(scoped_config("planned: {}").set("log", {{"level", "debug"}}));
  for (const Finished& planned : {reader.plan(), reader.plan({"-o", "json"})}) {
    EXPECT_EQ(planned.status, 3);
    EXPECT_THAT(
        planned.out + planned.err,
        AllOf(HasSubstr("password"), HasSubstr("dropped"), Not(HasSubstr("hunter2")),
              Not(HasSubstr(encode_base64("old-hunter2"))), Not(HasSubstr(encode_base64("new-hunter2")))));
  }
  const Json plan = reader.plan_as_json(3);
  EXPECT_EQ(changes_of(plan, "create Secret fresh")["data"], yaml("password: (hidden)"));
  EXPECT_EQ(changes_of(plan, "update Secret old")["data"],
            yaml("{password: '(hidden, and changed)', dropped: null}"));
}

TEST_F(Plan, SkipsAPluginBuiltForTheFirstReleaseUnlessItIsNamed) {
  cluster.apply_yaml(map_that_does("event"), ns);
  Json config = scoped_config("{planned: {}, cstamp: {}}");
  config.edit("plugins").edit("cstamp").set("path", build_path("tests/abi/1.0/cstamp.so"));
  const PlanUser& reader = plan_with(config);
  const Finished skipping = reader.plan();
  EXPECT_EQ(skipping.status, 0);
  EXPECT_THAT(skipping.out,
              AllOf(HasSubstr("Skipped: plugin cstamp"), HasSubstr("incomplete"), Not(HasSubstr("Plan:"))));
  EXPECT_THAT(reader.plan_as_json(0), includes(yaml("{skipped: [{plugin: cstamp}], writes: []}")));

  const Json named = reader.plan_as_json(3, {"--plugin", "cstamp"});
  EXPECT_THAT(named["skipped"].items(), IsEmpty());
  EXPECT_EQ(changes_of(named, "update ConfigMap map"), yaml("metadata: {labels: {seen-in-c: 'true'}}"));

  config.edit("plugins").edit("cstamp").set("path", build_path("sdk/examples/cstamp.so"));
  EXPECT_THAT(writes_of(plan_with(config).plan_as_json(3)), ElementsAre("update ConfigMap map"));
}

TEST_F(Plan, NamesAKindThatItMayNotListOrThatHasNoCrd) {
  install_crds();
  create_sandbox();
  const PlanUser& reader =
      plan_with(scoped_config("{sandbox: {}, careless: {config: {mistake: map-too-early}}}"));
  const Finished no_crd = run(reader.command({"--plugin", "careless"}), 10s);
  EXPECT_EQ(no_crd.status, 1);
  EXPECT_THAT(no_crd.out,
              AllOf(HasSubstr("cannot list Latecomer"), HasSubstr("no CRD"), Not(HasSubstr("Plan:"))));

  revoke("pods", "list");
  const auto plan_sandboxes = [&] { return run(reader.command({"--plugin", "sandbox"}), 10s); };
  ASSERT_TRUE(eventually([&] { return plan_sandboxes().status; }, 1));
  EXPECT_THAT(plan_sandboxes().out,
              AllOf(HasSubstr("cannot list Pod"), HasSubstr("forbidden"), Not(HasSubstr("Plan:"))));
}

TEST_F(Plan, FailsForAForbiddenReadThatThePluginIgnores) {
  cluster.apply_yaml(map_that_does("ignore-a-failed-read"), ns);
  const PlanUser& reader = plan_with(scoped_config("planned: {}"));
  EXPECT_EQ(reader.plan().status, 0);
  revoke("secrets", "get");
  ASSERT_TRUE(eventually([&] { return reader.plan().status; }, 1));
  EXPECT_THAT(reader.plan().out, HasSubstr(concat("cannot get Secret ", ns, "/map: ")));
}

TEST_F(Plan, FailsIfTheApiServerCannotBeReached) {
  cluster.apply_yaml("{apiVersion: v1, kind: ServiceAccount, metadata: {name: reader}}", ns);
  Json kubeconfig = cluster.kubeconfig_for(ns, "reader");
  kubeconfig.edit("clusters")
      .edit_items()
      .at(0)
      .edit("cluster")
      .set("server", concat("https://127.0.0.1:", free_port()));
  const Finished planned =
      run_davit({"plan", "--config", folder.write("config.yaml", config_with("planned: {}").dump()), "-o",
                 "json", "--kubeconfig", folder.write("kubeconfig", kubeconfig.dump())});
  EXPECT_EQ(planned.status, 1);
  EXPECT_THAT(Json::parse(planned.out)["errors"].dump(), HasSubstr("cannot read from the API server"));
}

TEST_F(Plan, CoversOnlyTheSelectedNamespaces) {
  const std::string other = cluster.fresh_namespace();
  const std::string unselected = cluster.fresh_namespace();
  for (const std::string& name : {ns, other, unselected})
    cluster.apply_yaml(map_that_does("delete", name), name);
  for (const std::string& name : {ns, other})
    cluster.patch("/api/v1/namespaces/" + name, {{"metadata", {{"labels", {{"team", ns}}}}}});
  const PlanUser& reader = plan_with(
      config_with("planned: {}").set("name", ns).set("cluster", {{"namespaceSelector", "team=" + ns}}));
  EXPECT_THAT(writes_of(reader.plan_as_json(3)),
              UnorderedElementsAre("delete ConfigMap " + ns, "delete ConfigMap " + other));
  EXPECT_THAT(writes_of(reader.plan_as_json(3, {"-n", other})), ElementsAre("delete ConfigMap " + other));
}

TEST_F(Plan, WithASettleTimeLeavesOutWhatTheOperatorHasDoneMeanwhile) {
  install_crds();
  cluster.apply_yaml(os::read_file(example("sandbox/pool")), ns);
  cluster.apply_yaml(map_that_does("delete"), ns);
  const PlanUser& reader = plan_with(scoped_config(concat("planned: {}\n", with_pools)));
  const Process planning(reader.command({"--settle", "3s", "-o", "json"}));
  ASSERT_TRUE(eventually(
      [&] { return reader.requests(); },
      Contains(AllOf(testing::Field(&Audited::verb, "get"), testing::Field(&Audited::name, "map")))));
  cluster.remove(core_path("configmaps/map"));
  ASSERT_EQ(planning.wait(), 3);
  // The pool's Sandboxes have other random names in the second plan, and must stand all the same.
  EXPECT_THAT(writes_of(Json::parse(planning.out())),
              AllOf(Not(Contains("delete ConfigMap map")),
                    Contains(testing::StartsWith("create Sandbox shell-")).Times(2),
                    Contains(testing::StartsWith("create Pod shell-")).Times(2)));
}

TEST_F(Plan, AssumesOfflineWhatTheApiServerSaysOfEachBuiltInKind) {
  std::vector<std::string> api_versions{"v1"};
  const Json groups = cluster.get("/apis");
  for (const Json& group : groups["groups"].items()) {
    if (!group["name"].as_string().ends_with("x-k8s.io"))
      api_versions.emplace_back(group["preferredVersion"]["groupVersion"].as_string());
  }
  for (const std::string& api_version : api_versions) {
    EXPECT_TRUE(plan::is_builtin_group(group_of(api_version))) << api_version;
    const Json list = cluster.get(concat(api_version == "v1" ? "/api/" : "/apis/", api_version));
    for (const Json& served : list["resources"].items()) {
      const std::string_view plural = served["name"].as_string();
      if (plural.find('/') != std::string_view::npos) continue;
      const api::Resource guessed = plan::guess_resource(api_version, served["kind"].as_string());
      const bool has_status = std::ranges::any_of(list["resources"].items(), [&](const Json& other) {
        return other["name"] == concat(plural, "/status");
      });
      EXPECT_EQ(std::tuple(guessed.plural, guessed.namespaced, guessed.has_status),
                std::tuple(std::string(plural), served["namespaced"].as_bool(), has_status));
    }
  }
}

}  // namespace
}  // namespace davit::test
