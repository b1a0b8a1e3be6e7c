// Tests the checks on a Movie's entries: which kinds it may operate or define, how its status reports a
// failed check, and how it recovers.

#include "fixture.hpp"

#include <algorithm>

namespace davit::test {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr std::string_view crds = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions/";

class EntryChecks : public OperatorTest {
 protected:
  void create_movie_for(std::string_view name, std::string_view entries) {
    cluster.create(path("movies"), movie_manifest(name, entries));
  }

  void create_defining_movie(std::string_view name, std::string_view kind, std::string_view more = "") {
    create_movie_for(
        name, concat("[{apiVersion: extensions.kuberik.io/v1, define: true, kind: ", kind, ", ", more, "}]"));
  }

  static std::string crd_path(std::string_view plural) {
    return concat(crds, plural, ".extensions.kuberik.io");
  }

  // Creates or updates a CRD. `rest` holds further YAML fields for the CRD's only version.
  void install_crd(std::string_view kind, std::string_view rest) {
    const std::string plural = lower_case(kind) + "s";
    cluster.apply_yaml(concat(R"(
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: )",
                              plural, R"(.extensions.kuberik.io}
spec:
  group: extensions.kuberik.io
  scope: Namespaced
  names: {kind: )",
                              kind, ", plural: ", plural, R"(}
  versions: [{name: v1, served: true, storage: true, )",
                              rest, "}]"));
  }

  static constexpr std::string_view open_schema =
      "schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}";
};

TEST_F(EntryChecks, AKindIsWatchedWheneverItsCrdExistsWhileOtherEntriesRun) {
  create_movie_for("movie", R"([{apiVersion: extensions.kuberik.io/v1, kind: Comet},
                       {apiVersion: extensions.kuberik.io/v1, kind: Widget, define: true}])");
  for (const std::string_view name : {"first", "second"}) {
    ASSERT_TRUE(has_reason("KindNotFound"));
    EXPECT_EQ(
        ready_message(),
        "Comet.extensions.kuberik.io: the API server does not serve this kind in extensions.kuberik.io/v1");
    await_earlier_work();
    install_crd("Comet", open_schema);
    ASSERT_TRUE(has_reason("Watching"));
    cluster.create(path("comets"), manifest("Comet", name, "{}"));
    finish_play(play_of(name, "1"));
    cluster.remove(crd_path("comets"));
  }
}

TEST_F(EntryChecks, StatusIsNotWrittenWhereItWouldLoopOrBePruned) {
  install_crd("Plain", open_schema);
  cluster.create(path("plains"), manifest("Plain", "p", "{}"));
  create_movie_for("movie", "[{apiVersion: extensions.kuberik.io/v1, kind: Plain, writeStatus: true}]");
  ASSERT_TRUE(has_reason("NoStatusSubresource"));
  EXPECT_TRUE(consistently([&] { return names("plays"); }, IsEmpty(), 1s));

  // This schema prunes all the status fields that the plugin writes, except `phase`.
  install_crd("Plain", R"(subresources: {status: {}}, schema: {openAPIV3Schema: {type: object, properties: {
                        spec: {type: object}, status: {type: object, properties: {phase: {type: string}}}}}})");
  ASSERT_TRUE(has_reason("Watching"));
  finish_play(play_of("p", "1"));
  ASSERT_TRUE(eventually([&] { return get("plains", "p")["status"]["phase"]; }, "Complete"));
  for (int i = 0; i < 10; ++i)
    cluster.patch(path("plains", "p"), yaml(concat("metadata: {labels: {touch: t", i, "}}")));
  EXPECT_TRUE(consistently([&] { return requests("patch", "plains/status"); }, testing::Le(5U), 500ms));
  EXPECT_THAT(runs("p"), ElementsAre("1"));
}

TEST_F(EntryChecks, AFrameThatWritesStatusOnAKindWithNoSubresourceStartsNoPlay) {
  install_crd("Flat", open_schema);
  create_movie_for("movie", R"([{apiVersion: extensions.kuberik.io/v1, kind: Flat},
                       {apiVersion: extensions.kuberik.io/v1, kind: Widget, define: true}])");
  ASSERT_TRUE(has_reason("Watching"));
  cluster.create(path("flats"), manifest("Flat", "f", "size: 1"));
  const std::string first = play_of("f", "1");
  ASSERT_EQ(cluster.patch(path("flats", "f"), yaml("status: {lastRun: 1}"))["metadata"]["generation"], 2);
  finish_play(first);
  await_earlier_work();
  EXPECT_THAT(runs("f"), ElementsAre("1"));

  cluster.patch(path("flats", "f"), yaml("spec: {size: 2}"));
  finish_play(play_of("f", "3"));
}

TEST_F(EntryChecks, FinalizersAreReleasedOnceAVersionThatWasNotServedIsBack) {
  install_crd("Shy", open_schema);
  create_movie_for("movie", "[{apiVersion: extensions.kuberik.io/v1, kind: Shy, onDelete: bye}]");
  cluster.create(path("shys"), manifest("Shy", "s", "{}"));
  finish_play(play_of("s", "1"));
  const auto serve = [&](bool served) {
    cluster.patch(crd_path("shys"),
                  Json::array({{{"op", "replace"}, {"path", "/spec/versions/0/served"}, {"value", served}}}));
  };
  serve(false);
  ASSERT_TRUE(has_reason("KindNotFound"));
  cluster.patch(path("movies", "movie"), yaml("spec: {operates: null}"));
  ASSERT_TRUE(has_reason("Watching"));
  serve(true);
  EXPECT_TRUE(eventually([&] { return get("shys", "s"); },
                         includes(yaml("{kind: Shy, metadata: {finalizers: null}}"))));
  EXPECT_TRUE(eventually([&] { return get("movies", "movie")["metadata"]["finalizers"]; }, Json()));
}

TEST_F(EntryChecks, AMovieSeesOnlyItsNamespaceAndNeverSecretsEventsPlaysOrClusterKinds) {
  start("plugins: {operator: {rights: [{apiGroups: ['*'], resources: ['*'], verbs: [get, list, watch]}]}}");
  create_movie();
  const std::string other = cluster.fresh_namespace();
  cluster.apply(manifest("Widget", "foreign", "{}"), other);
  int count = 0;
  for (const std::string_view kind :
       {"v1, kind: Secret", "v1, kind: Node", "v1, kind: Event", "events.k8s.io/v1, kind: Event",
        "core.kuberik.io/v1alpha1, kind: Play"}) {
    const std::string name = concat("disallowed-", ++count);
    create_movie_for(name, concat("[{onDelete: bye, apiVersion: ", kind, "}]"));
    EXPECT_TRUE(has_reason("KindNotAllowed", name));
    cluster.remove(path("movies", name));
    EXPECT_TRUE(is_deleted("movies", name));
  }
  await_earlier_work();
  EXPECT_THAT(runs("foreign"), IsEmpty());
  EXPECT_THAT(cluster.list(concat("/apis/core.kuberik.io/v1alpha1/namespaces/", other, "/plays")), IsEmpty());
  for (const Audited& one : host->requests()) {
    EXPECT_FALSE(one.resource == "nodes" || (one.resource == "secrets" && one.ns != host->ns())) << one;
  }
}

TEST_F(EntryChecks, PlaysNeedThePermissionsOfTheMoviesServiceAccount) {
  const auto allow = [&](std::string_view verbs, std::string_view resources = "widgets") {
    grant(
        concat("[{apiGroups: [extensions.kuberik.io], resources: [", resources, "], verbs: [", verbs, "]}]"));
  };
  const auto lacks = [&](const std::string& permission) {
    return eventually([&] { return ready_message(); },
                      testing::EndsWith("the ServiceAccount default may not " + permission));
  };
  allow("get, watch");
  create_defining_movie("movie", "Widget", "onDelete: bye");
  ASSERT_TRUE(has_reason("Forbidden"));
  EXPECT_TRUE(lacks("list widgets"));
  apply_widget("w");
  allow("get, list, watch");
  EXPECT_TRUE(lacks("patch widgets"));
  allow("get, list, watch, patch");
  EXPECT_TRUE(lacks("patch widgets/status"));
  EXPECT_THAT(names("plays"), IsEmpty());

  allow("get, list, watch, patch", "widgets, widgets/status");
  finish_play(play_of("w", "1"));

  allow("get");
  ASSERT_TRUE(has_reason("Forbidden"));
  apply_widget("w", 2);
  EXPECT_TRUE(consistently([&] { return runs("w"); }, ElementsAre("1"), 1s));
  cluster.remove(path("movies", "movie"));
  ASSERT_TRUE(is_deleted("movies", "movie"));
  EXPECT_EQ(get("widgets", "w")["metadata"]["finalizers"], Json());
}

TEST_F(EntryChecks, PermissionsThatTheHostLacksShowInTheMoviesStatus) {
  const auto host_may = [&](std::string_view verbs) {
    start(concat("plugins: {operator: {rights: [{apiGroups: [''], resources: [services], verbs: [", verbs,
                 "]}]}}"));
  };
  create_movie_for("movie", "[{apiVersion: v1, kind: Service, onDelete: bye}]");
  ASSERT_TRUE(has_reason("HostForbidden"));
  EXPECT_THAT(ready_message(), HasSubstr("resources: [services], verbs: [list]"));

  cluster.create(path("services"), yaml("{metadata: {name: s}, spec: {clusterIP: None}}"));
  host_may("get, list, watch");
  EXPECT_TRUE(
      eventually([&] { return ready_message(); }, HasSubstr("resources: [services], verbs: [patch]")));
  EXPECT_THAT(names("plays"), IsEmpty());

  host_may("get, list, watch, patch");
  finish_play(play_of("s", "1"));
  EXPECT_TRUE(has_reason("Watching"));
}

TEST_F(EntryChecks, KindsAreDefinedOnlyFromListedNamespacesAndUpToALimit) {
  start("plugins: {operator: {config: {crdNamespaces: [elsewhere]}}}");
  create_defining_movie("movie", "Stray");
  ASSERT_TRUE(has_reason("DefinitionNotAllowed"));
  EXPECT_EQ(cluster.get(crd_path("strays")), Json());

  const auto defined =
      std::ranges::count_if(cluster.list(concat(crds, "?labelSelector=app.kubernetes.io/managed-by=davit")),
                            [](const Json& crd) { return crd["spec"]["group"] == "extensions.kuberik.io"; });
  start(concat("plugins: {operator: {config: {crdNamespaces: [", ns, "], maxDefinitions: ", defined + 1,
               "}}}"));
  ASSERT_TRUE(has_reason("Watching"));
  create_defining_movie("surplus", "Surplus");
  ASSERT_TRUE(has_reason("DefinitionNotAllowed", "surplus"));
  EXPECT_THAT(ready_message("surplus"), HasSubstr("maxDefinitions"));
  EXPECT_EQ(cluster.get(crd_path("surpluss")), Json());
}

TEST_F(EntryChecks, ADefinitionWhoseNamesAreTakenIsAConflictAndChangesNoCrd) {
  install_crd("Taken", open_schema);
  const Json before = cluster.get(crd_path("takens"));
  create_defining_movie("plural", "Other", "plural: takens");
  create_defining_movie("singular", "TAKEN", "plural: shouts");
  EXPECT_TRUE(has_reason("KindConflict", "plural"));
  EXPECT_TRUE(has_reason("KindConflict", "singular"));
  EXPECT_EQ(cluster.get(crd_path("takens")), before);
}

}  // namespace
}  // namespace davit::test
