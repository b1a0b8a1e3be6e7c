// Plans of files alone, and the command's usage.

#include "fixture.hpp"
#include "os/file.hpp"
#include "support/shell.hpp"

namespace davit::test {
namespace {

using testing::StartsWith;

class OfflinePlan : public testing::Test {
 protected:
  [[nodiscard]] std::string config(std::string_view plugins) const {
    return folder.write("config.yaml", config_with(plugins).dump());
  }

  [[nodiscard]] Finished plan(std::string_view plugins, std::string_view objects,
                              const std::vector<std::string>& more = {}) const {
    std::vector<std::string> words{"plan",      "--config", config(plugins),
                                   "--offline", "-f",       folder.write("objects.yaml", objects)};
    words.insert(words.end(), more.begin(), more.end());
    return run_davit(words);
  }

  [[nodiscard]] Json plan_as_json(int status, std::string_view plugins, std::string_view objects) const {
    const Finished planned = plan(plugins, objects, {"-o", "json"});
    EXPECT_EQ(planned.status, status) << planned;
    return Json::parse(planned.out);
  }

  static std::string pool_of(std::size_t replicas) {
    std::vector<Json> objects = yaml_documents(os::read_file(example("sandbox/pool")));
    objects.back().edit("spec").set("replicas", replicas);
    return Json{{"apiVersion", "v1"}, {"kind", "List"}, {"items", Json::array(objects)}}.dump();
  }

  Scratch folder;
};

TEST_F(OfflinePlan, FillsAPoolWithSandboxesAndTheirPods) {
  // The larger pool has more Sandboxes than ten of a running host's batches.
  for (const std::size_t replicas : {3U, 45U}) {
    const Json plan =
        plan_as_json(3, "sandbox: {config: {extensions: true, pools: {maxBatch: 4}}}", pool_of(replicas));
    EXPECT_THAT(writes_of(plan), AllOf(Contains(StartsWith("create Sandbox shell-")).Times(replicas),
                                       Contains(StartsWith("create Pod shell-")).Times(replicas)));
    EXPECT_EQ(changes_of(plan, "update SandboxWarmPool/status shell")["status"]["replicas"], replicas);
  }
}

TEST_F(OfflinePlan, SaysWhichKindsOfTheFilesNoPluginSees) {
  const Finished planned = plan(
      concat("sandbox: {}\n", logs_template),
      concat(pool_of(1), "\n---\n", annotated_pod("logs"), "---\n", os::read_file(example("sidecar/job"))));
  EXPECT_THAT(
      planned.out,
      HasSubstr(
          "no plugin reads or admits these kinds in the files: Job, SandboxTemplate, SandboxWarmPool\n"));
}

TEST_F(OfflinePlan, WarnsOfAnApplyOnlyWhereItDoesNotKnowTheFieldManagers) {
  const std::string gadget =
      "{apiVersion: test.davit.dev/v1, kind: Gadget, metadata: {name: map}, spec: {data: {a: b}}}\n---\n";
  const std::string stored = "{apiVersion: v1, kind: ConfigMap, metadata: {name: map, uid: stored}}";
  EXPECT_THAT(plan("gadget: {}", gadget).out,
              AllOf(HasSubstr("# create ConfigMap"), Not(HasSubstr("server-side"))));
  EXPECT_THAT(plan("gadget: {}", gadget + stored).out, HasSubstr("the fields that an apply would remove"));
}

TEST_F(OfflinePlan, DoesNotWaitForAPooledSandboxToGetAnAddress) {
  EXPECT_THAT(writes_of(plan_as_json(3, with_pools,
                                     concat(pool_of(1), "\n---\n", os::read_file(example("sandbox/claim"))))),
              AllOf(Contains("create Sandbox mine"), Contains("update SandboxClaim/status mine")));
}

TEST_F(OfflinePlan, ShowsTheContainerThatAWebhookInjects) {
  const Finished planned = plan(logs_template, annotated_pod("logs"));
  EXPECT_EQ(planned.status, 3);
  EXPECT_THAT(planned.out,
              AllOf(HasSubstr("# wanted by plugin sidecar (templates.sidecar.davit.dev) for default/app\n"),
                    HasSubstr("  spec:\n+   initContainers:\n+     - image: tail\n+       name: tail\n")));
  EXPECT_EQ(plan(logs_template, annotated_pod("logs"), {"-n", "kube-system"}).status, 0);
}

TEST_F(OfflinePlan, FailsWithTheMessageOfADenialAndGoesOnWithTheOtherObjects) {
  const Finished planned =
      plan(concat("{planned: {}, ", logs_template, "}"),
           concat("\n---\n", annotated_pod("nothing"), "---\n", map_that_does("count-to-three")));
  EXPECT_EQ(planned.status, 1);
  EXPECT_THAT(
      planned.out,
      AllOf(testing::ContainsRegex("objects.yaml:3: admission webhook .* denied the request: .*nothing"),
            HasSubstr("# update ConfigMap default/map"), HasSubstr("The plan is incomplete")));
}

TEST_F(OfflinePlan, PassesAPluginsOwnWritesThroughTheWebhooksOfAnother) {
  Json sandbox = yaml(os::read_file(example("sandbox/hello")));
  Json& annotations = sandbox.edit("spec").edit("podTemplate").edit("metadata").edit("annotations");
  const std::string plugins = concat("{sandbox: {}, ", logs_template, "}");
  annotations.set("sidecar.davit.dev/templates", "logs");
  EXPECT_THAT(changes_of(plan_as_json(3, plugins, sandbox.dump()), "create Pod hello"),
              includes(yaml("spec: {initContainers: [{name: tail}]}")));
  annotations.set("sidecar.davit.dev/templates", "nothing");
  EXPECT_THAT(plan_as_json(1, plugins, sandbox.dump())["errors"].items(),
              ElementsAre(includes(yaml("{plugin: sandbox, key: default/hello}"))));
}

TEST_F(OfflinePlan, ConvertsAnObjectOfAnOlderVersion) {
  Json sandbox = yaml(os::read_file(example("sandbox/hello"))).set("apiVersion", "agents.x-k8s.io/v1alpha1");
  const std::string_view plugins = "sandbox: {config: {v1alpha1: true}}";
  EXPECT_THAT(writes_of(plan_as_json(3, plugins, sandbox.dump())), Contains("create Pod hello"));
  sandbox.edit("spec").set("replicas", 0);
  EXPECT_THAT(writes_of(plan_as_json(3, plugins, sandbox.dump())), Not(Contains("create Pod hello")));
}

TEST_F(OfflinePlan, RefusesWhatTheSchemaOfACrdRefuses) {
  for (const auto& [change, message] :
       {std::pair{"replica: 3", "unknown field spec.replica"},
        {"replicas: many", "spec.replicas must be of type integer"},
        {"sandboxTemplateRef: null", "spec.sandboxTemplateRef is required"}}) {
    Json pool = yaml_documents(os::read_file(example("sandbox/pool"))).back();
    pool.set("spec", apply_merge_patch(pool["spec"], yaml(change)));
    const Finished planned = plan(with_pools, pool.dump());
    EXPECT_EQ(planned.status, 1);
    EXPECT_THAT(planned.out, HasSubstr(message));
  }
}

TEST_F(OfflinePlan, RefusesAMisspelledKindAndInvalidMetadata) {
  for (const auto& [change, message] :
       {std::pair{"kind: sandbox", "the kind \"sandbox\" is spelled Sandbox"},
        {"apiVersion: agents.x-k8s.io/v9", "no CRD"},
        {"{apiVersion: v1, kind: Secret, stringData: {pin: 1234}}", "stringData.pin must be a string"},
        {"metadata: {name: My Box}", "metadata.name must be a lowercase"},
        {"metadata: {namespace: Team}", "metadata.namespace must be"},
        {"metadata: {labels: {a: b c}}", "the label \"a\" is not valid"}}) {
    const Finished planned = plan(
        "sandbox: {}", apply_merge_patch(yaml(os::read_file(example("sandbox/hello"))), yaml(change)).dump());
    EXPECT_EQ(planned.status, 1);
    EXPECT_THAT(planned.out, HasSubstr(message));
  }
}

TEST_F(OfflinePlan, UpdatesAnExistingObjectWhateverItsName) {
  Json map = yaml(map_that_does("count-to-three", "v1."));
  map.edit("metadata").set("uid", "stored");
  EXPECT_THAT(writes_of(plan_as_json(3, "planned: {}", map.dump())), ElementsAre("update ConfigMap v1."));
}

TEST_F(OfflinePlan, ServesAKindWhoseCrdAPluginWouldCreate) {
  const Json plan = plan_as_json(3, "operator: {config: {crdNamespaces: [default]}}",
                                 os::read_file(example("operator/greeter")));
  EXPECT_THAT(writes_of(plan), Contains("create CustomResourceDefinition greetings.extensions.kuberik.io"));
  EXPECT_EQ(condition(changes_of(plan, "update Movie/status greeter"), "Ready")["reason"], "Watching");
  EXPECT_THAT(plan["warnings"].dump(), HasSubstr("assumed to be allowed"));
}

TEST_F(OfflinePlan, SumsUpTheStepsOfAReconcileInOneEntry) {
  const Json plan = plan_as_json(3, "planned: {}", map_that_does("count-to-three"));
  EXPECT_THAT(plan["writes"].items(), ElementsAre(includes(yaml("changes: {data: {marks: III}}"))));
}

TEST_F(OfflinePlan, ListsTheDeleteAndTheCreateOfAnObjectThatIsReplaced) {
  EXPECT_THAT(
      writes_of(plan_as_json(3, "planned: {}",
                             map_that_does("replace-secret") +
                                 "---\n{apiVersion: v1, kind: Secret, metadata: {name: map, uid: a}}")),
      ElementsAre("delete Secret map", "create Secret map"));
}

TEST_F(OfflinePlan, ListsAnEffectAndNeitherAnEventNorADryRun) {
  const std::string quiet = concat(map_that_does("event", "a"), "---\n", map_that_does("dry-run", "b"));
  EXPECT_EQ(plan("planned: {}", quiet).out, "Plan: 0 to create, 0 to update, 0 to delete.\n");
  EXPECT_EQ(plan_as_json(3, "planned: {}", map_that_does("effect"))["effects"],
            yaml("[{plugin: planned, text: ring a bell}]"));
}

TEST_F(OfflinePlan, ReportsAReconcileThatWritesSomethingNewEachTime) {
  const Finished looping =
      plan("careless: {}", map_that_does("time") + "---\n" + map_that_does("label", "calm"),
           {"--plugin", "careless"});
  EXPECT_EQ(looping.status, 1);
  EXPECT_THAT(looping.out,
              AllOf(HasSubstr("default/map: not settling: it still writes after 10 rounds"),
                    HasSubstr("# update ConfigMap default/calm"), HasSubstr("because of 1 error.")));
  EXPECT_THAT(plan("planned: {}", map_that_does("create-a-successor")).out,
              HasSubstr("stopped after 100 rounds"));
}

TEST_F(OfflinePlan, FailsForAFailedReconcileAndPrintsNoEscapeCodeOfIt) {
  const Finished planned = plan("planned: {}", map_that_does("fail"));
  EXPECT_EQ(planned.status, 1);
  EXPECT_EQ(planned.out,
            "Error: plugin planned: default/map: the reconcile failed: as  [1masked\n\n"
            "The plan is incomplete, because of 1 error.\n");
}

TEST_F(OfflinePlan, SendsNoRequestAndSaysSo) {
  Json map = yaml(map_that_does("get"));
  map.edit("data").set("url", "http://user:hunter2@127.0.0.1:1/?token=hunter2");
  const Finished planned = plan("planned: {}", map.dump());
  EXPECT_EQ(planned.status, 1);
  EXPECT_THAT(planned.out,
              AllOf(HasSubstr("127.0.0.1:1: an offline plan sends no requests"), Not(HasSubstr("hunter2"))));
}

TEST_F(OfflinePlan, ReadsDirectoriesAndStandardInputAndColoursATerminal) {
  folder.write("objects/a.yml", map_that_does("delete", "a"));
  folder.write("objects/b.json", yaml(map_that_does("delete", "b")).dump());
  folder.write("objects/notes.txt", "not: [yaml");
  Process planning({{build_path("bin/davit"), "plan", "--config", config("planned: {}"), "--offline", "-f",
                     folder.path("objects"), "-f", "-", "-o", "json"}});
  planning.write_input(map_that_does("delete", "c"));
  planning.close_input();
  ASSERT_EQ(planning.wait(), 3);
  EXPECT_THAT(writes_of(Json::parse(planning.out())),
              ElementsAre("delete ConfigMap a", "delete ConfigMap b", "delete ConfigMap c"));

  const std::string on_terminal = R"(cd "$1"; export D=$2 TERM=xterm NO_COLOR=$3
    script --quiet --command '"$D" plan --offline -f objects' /dev/null)";
  EXPECT_THAT(shell(on_terminal, {folder.path(), build_path("bin/davit"), ""}), HasSubstr("\x1B[1m# delete"));
  EXPECT_THAT(shell(on_terminal, {folder.path(), build_path("bin/davit"), "1"}), StartsWith("# delete"));
}

TEST_F(OfflinePlan, NamesTheCauseOfWrongUsage) {
  const std::string file =
      folder.write("map.yaml", "{apiVersion: v1, kind: ConfigMap, metadata: {name: a, namespace: b}}");
  const std::vector<std::pair<std::vector<std::string>, std::string>> cases{
      {{"--offline"}, "--filename"},
      {{"--offline", "-f", file, "--watch"}, "--watch"},
      {{"--watch", "-o", "json"}, "--output"},
      {{"-o", "yaml"}, "yaml"},
      {{"--settle", "soon"}, "--settle"},
      {{"--settle=-1s"}, "--settle"},
      {{"--plugin", "sandbox"}, "does not enable \"sandbox\""},
      {{"-n", "Not/One"}, "not a valid namespace"},
      {{"-n", "a", "-f", file}, "map.yaml:1: the object is in the namespace \"b\""},
      {{"-f", folder.path("missing.yaml")}, "missing.yaml: No such file"},
      {{"-f", folder.write("empty.yaml", "---\n# nothing\n")}, "there is no object in"},
      {{"--kubeconfig", folder.path("missing")}, "missing"}};
  for (auto [words, cause] : cases) {
    words.insert(words.begin(), {"plan", "--config", config("planned: {}")});
    const Finished refused = run_davit(words);
    EXPECT_EQ(refused.status, 2) << refused;
    EXPECT_THAT(refused.err, HasSubstr(cause));
    EXPECT_EQ(refused.out, "");
  }
  EXPECT_THAT(plan("{}", map_that_does("delete")).err, HasSubstr("enables no plugin"));
}

}  // namespace
}  // namespace davit::test
