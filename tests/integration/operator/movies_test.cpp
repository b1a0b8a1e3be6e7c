// Tests how Movies turn changes of objects into Plays: which Plays run, what status and Events the objects
// get, and which Plays are kept.

#include "fixture.hpp"
#include "support/admin_client.hpp"

#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <set>

namespace davit::test {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;
using testing::UnorderedElementsAre;

class Movies : public OperatorTest {
 protected:
  void SetUp() override {
    OperatorTest::SetUp();
    DAVIT_REQUIRE(cluster.start_controller_manager("garbagecollector,namespace"),
                  "kube-controller-manager is missing");
  }

  [[nodiscard]] Json input_of(const std::string& play) const {
    must(has_status(play, "varsConfigMap: " + play + "-vars"));
    return Json::parse(get("configmaps", play + "-input")["data"]["object.json"].as_string());
  }

  [[nodiscard]] testing::AssertionResult widget_has_status(std::string_view name,
                                                           std::string_view status) const {
    return eventually([&] { return get("widgets", name)["status"]; }, includes(yaml(status)));
  }

  [[nodiscard]] testing::AssertionResult has_finalizers(std::string_view name, std::size_t count) const {
    return eventually([&] { return get("widgets", name)["metadata"]["finalizers"].size(); }, count);
  }

  [[nodiscard]] std::vector<std::string> events(std::string_view name) const {
    std::vector<std::string> found;
    for (const Json& event : cluster.list(path("events"))) {
      if (event["involvedObject"]["name"] == name)
        found.push_back(concat(event["type"].as_string(), " ", event["reason"].as_string()));
    }
    return found;
  }

  void edit_movie(std::string_view patch) {
    const Json edited = cluster.patch(path("movies", "movie"), yaml(patch));
    must(eventually([&] { return get("movies", "movie")["status"]["observedGeneration"]; },
                    edited["metadata"]["generation"]));
  }

  [[nodiscard]] std::ptrdiff_t widget_caches() const {
    const Json status = Json::parse(host->fetch("/status").body);
    return std::ranges::count_if(status["caches"].items(), [](const Json& cache) {
      return cache["watch"].as_string().starts_with("Widget ");
    });
  }

  [[nodiscard]] std::ptrdiff_t threads() const {
    return std::distance(std::filesystem::directory_iterator(proc("task")), {});
  }

  [[nodiscard]] std::string proc(std::string_view name) const {
    return concat("/proc/", host->process().pid(), "/", name);
  }
};

TEST_F(Movies, ADefinedKindIsServedAndANewObjectGetsOnePlayWithItAsInput) {
  create_movie("{kind: Cactus, plural: cacti}", "template: {metadata: {labels: {team: a}}}");
  EXPECT_THAT(
      cluster.get("/apis/apiextensions.k8s.io/v1/customresourcedefinitions/cacti.extensions.kuberik.io"),
      includes(yaml(R"(
      metadata: {labels: {app.kubernetes.io/managed-by: davit}, ownerReferences: null}
      spec: {scope: Namespaced, names: {listKind: CactusList, singular: cactus}})")));
  Json cactus = cluster.create(path("cacti"), manifest("Cactus", "c", "{any: {field: [1]}}"));
  cactus.edit("metadata").erase("managedFields");

  const std::string name = play_of("c", "1");
  EXPECT_THAT(name, testing::MatchesRegex("movie-[0-9a-f]{10}-1"));
  EXPECT_EQ(input_of(name), cactus);
  EXPECT_THAT(get("plays", name)["metadata"], includes(yaml(R"(
      labels: {team: a}
      annotations: {core.kuberik.io/object: Cactus/c, core.kuberik.io/trigger: "1"}
      ownerReferences: [{kind: Movie, name: movie, controller: true}])")));
  EXPECT_EQ(job(name)["spec"]["template"]["spec"]["serviceAccountName"], "default");
  EXPECT_THAT(names("plays"), SizeIs(1));
}

TEST_F(Movies, TheObjectShowsItsPlayAndOnlyANewGenerationStartsAnother) {
  create_movie();
  apply_widget("w");
  const std::string first = play_of("w", "1");
  ASSERT_TRUE(widget_has_status("w", "{phase: Running, conditions: [{type: Ready, status: Unknown}]}"));
  cluster.patch(path("widgets", "w") + "/status", yaml("status: {address: from-a-frame}"));
  finish_play(first);
  EXPECT_TRUE(widget_has_status(
      "w", concat("{phase: Complete, observedGeneration: 1, address: from-a-frame, play: ", first,
                  ", conditions: [{status: 'True'}]}")));

  cluster.patch(path("widgets", "w"), yaml("metadata: {labels: {a: b}, finalizers: [test.example/hold]}"));
  await_earlier_work();
  EXPECT_THAT(runs("w"), ElementsAre("1"));

  apply_widget("w", 2);
  finish_play(play_of("w", "2"), false);
  EXPECT_TRUE(
      widget_has_status("w", "{phase: Failed, observedGeneration: 2, conditions: [{status: 'False'}]}"));
  EXPECT_TRUE(eventually([&] { return events("w"); },
                         UnorderedElementsAre("Normal PlayStarted", "Normal PlayComplete",
                                              "Normal PlayStarted", "Warning PlayFailed")));
  EXPECT_EQ(requests("create", "plays"), 3U);
  EXPECT_EQ(requests("patch", "widgets"), 0U);

  cluster.remove(path("plays", play_of("w", "2")));
  finish_play(play_of("w", "2"));
  EXPECT_TRUE(widget_has_status("w", "{phase: Complete, observedGeneration: 2}"));
}

TEST_F(Movies, EditsDuringAPlayBecomeOneMorePlayForTheLast) {
  create_movie();
  apply_widget("w");
  const std::string first = play_of("w", "1");
  for (const int size : {2, 3, 4}) apply_widget("w", size);
  await_earlier_work();
  EXPECT_THAT(runs("w"), ElementsAre("1"));
  finish_play(first);
  EXPECT_EQ(input_of(play_of("w", "4"))["spec"]["size"], 4);
  finish_play(play_of("w", "4"));
  await_earlier_work();
  EXPECT_THAT(runs("w"), ElementsAre("1", "4"));
}

TEST_F(Movies, WithNoHistoryARestartOrANewLeaderRunsAndWritesNothingAgain) {
  constexpr std::string_view leader_election = "leaderElection: {enabled: true, retryPeriod: 250ms}";
  start(leader_election);
  create_movie("{}", "{successfulJobsHistoryLimit: 0, failedJobsHistoryLimit: 0}");
  apply_widget("good");
  apply_widget("bad");
  finish_play(play_of("good", "1"));
  apply_widget("good", 2);
  finish_play(play_of("good", "2"));
  finish_play(play_of("bad", "1"), false);
  ASSERT_TRUE(eventually([&] { return runs("good"); }, ElementsAre("2")));
  ASSERT_TRUE(widget_has_status("good", "{phase: Complete, observedGeneration: 2}"));
  ASSERT_TRUE(widget_has_status("bad", "phase: Failed"));

  const Time before = now();
  host->stop();
  restart();
  await_earlier_work();
  HostOptions second = options(leader_election);
  second.config.set("admission", admission_on(free_port()));
  Host successor(cluster, second);
  host->stop();
  await_earlier_work();
  successor.stop();
  restart();

  EXPECT_THAT(runs("good"), ElementsAre("2"));
  EXPECT_THAT(runs("bad"), ElementsAre("1"));
  const std::set<std::string> existing{"movie", "good", "bad", play_of("good", "2"), play_of("bad", "1")};
  for (const Audited& one : host->requests()) {
    EXPECT_FALSE(one.ns == ns && one.received > before && one.is_write() && existing.contains(one.name))
        << one;
  }
}

TEST_F(Movies, WhatHappenedWhileTheHostWasDownGetsOnePlayEach) {
  create_movie("onDelete: bye");
  for (const std::string_view name : {"edited", "deleted"}) {
    apply_widget(name);
    finish_play(play_of(name, "1"));
  }
  host->stop(SIGKILL);
  apply_widget("created");
  apply_widget("edited", 2);
  apply_widget("edited", 3);
  cluster.remove(path("widgets", "deleted"));
  restart();

  finish_play(play_of("created", "1"));
  finish_play(play_of("edited", "3"));
  finish_play(play_of("deleted", "delete"));
  EXPECT_TRUE(is_deleted("widgets", "deleted"));
  EXPECT_THAT(runs("created"), ElementsAre("1"));
  EXPECT_THAT(runs("edited"), ElementsAre("1", "3"));
}

TEST_F(Movies, AKindWithNoGenerationRunsOnEachChangeOfContentAndNotOnThePlaysOwnChildren) {
  create_movie("{apiVersion: v1, kind: ConfigMap, define: null}");
  int run = 0;
  for (const std::string_view value : {"A", "B", "A"}) {
    cluster.apply_yaml(
        concat("{apiVersion: v1, kind: ConfigMap, metadata: {name: c}, data: {v: ", value, "}}"), ns);
    const std::string name = play_of("c", concat(++run));
    EXPECT_EQ(input_of(name)["data"]["v"], value);
    finish_play(name);
  }
  cluster.patch(path("configmaps", "c"), yaml("metadata: {annotations: {a: b}}"));

  cluster.create(path("configmaps"),
                 {{"metadata", {{"name", "huge"}}}, {"data", {{"v", std::string(600'000, 'x')}}}});
  const std::string too_large = play_of("huge", "1");
  EXPECT_TRUE(has_status(too_large, "{phase: Error, reason: InputTooLarge}"));
  EXPECT_FALSE(get("plays", too_large)["spec"].contains("input"));
  EXPECT_THAT(names("plays"), SizeIs(4));
}

TEST_F(Movies, AKindWithNoObjectsRunsNothing) {
  create_movie();
  restart();
  ASSERT_TRUE(eventually([&] { return requests("watch", "widgets"); }, 2U));
  EXPECT_TRUE(consistently([&] { return names("plays"); }, IsEmpty(), 1500ms));
}

TEST_F(Movies, OneObjectThatFailsHangsOrCannotBeReadBlocksNoOther) {
  create_movie();
  apply_widget("hangs");
  apply_widget("fails");
  Json deep = 1;
  for (int level = 0; level < Json::max_depth; ++level) deep = Json::array({deep});
  admin_client(cluster).send({.method = api::Method::Post,
                              .path = path("widgets"),
                              .body = manifest("Widget", "deep", "{}").set("spec", deep).dump()},
                             os::CancelScope().within(default_patience));
  finish_play(play_of("fails", "1"), false);
  await_earlier_work();
  EXPECT_TRUE(has_status(play_of("hangs", "1"), "phase: Running"));
  EXPECT_THAT(runs("fails"), ElementsAre("1"));
}

TEST_F(Movies, ObjectsQueueForASlotAndTheHostsOwnWritesDoNotStarveItsWebhook) {
  start("cluster: {maxWritesInFlight: 1}");
  create_movie("{}", "maxConcurrentPlays: 2");
  for (int i = 0; i < 8; ++i) apply_widget(concat("w", i));
  for (std::size_t ended = 0; ended < 8; ++ended) {
    ASSERT_TRUE(eventually([&] { return names("plays"); }, SizeIs(std::min<std::size_t>(ended + 2, 8))));
    const Json::Array plays = cluster.list(path("plays"));
    ASSERT_LE(plays.size(), ended + 2);
    const auto open =
        std::ranges::find_if(plays, [](const Json& one) { return one["status"]["phase"] != "Complete"; });
    finish_play((*open)["metadata"]["name"].as_string());
  }
}

TEST_F(Movies, ADeletedObjectIsRemovedOnlyWhenItsDeletePlayIsComplete) {
  create_movie("onDelete: bye");
  apply_widget("w");
  const std::string running = play_of("w", "1");
  EXPECT_EQ(input_of(running)["metadata"]["finalizers"].item(0),
            concat("operator.kuberik.io/", get("movies", "movie")["metadata"]["uid"].as_string()));
  cluster.remove(path("widgets", "w"));
  await_earlier_work();
  EXPECT_THAT(runs("w"), ElementsAre("1"));

  finish_play(running);
  const std::string delete_play = play_of("w", "delete");
  EXPECT_EQ(get("plays", delete_play)["spec"]["entry"], "bye");
  EXPECT_THAT(job(delete_play).dump(), HasSubstr(R"({"name":"KUBERIK_EVENT","value":"delete"})"));
  finish_play(delete_play, false);
  ASSERT_TRUE(widget_has_status("w", "phase: Failed"));

  cluster.remove(path("plays", delete_play));
  finish_play(play_of("w", "delete"));
  EXPECT_TRUE(is_deleted("widgets", "w"));
  EXPECT_THAT(runs("w"), ElementsAre("1", "delete"));
}

TEST_F(Movies, FinalizersOutlastAnEditButNotTheSelectorTheEntryOrTheMovie) {
  create_movie("{onDelete: bye, selector: {matchExpressions: [{key: excluded, operator: DoesNotExist}]}}");
  for (const std::string_view name : {"w", "leaves"}) {
    apply_widget(name);
    finish_play(play_of(name, "1"));
  }
  cluster.patch(path("widgets", "leaves"), yaml("metadata: {labels: {excluded: 'yes'}}"));
  EXPECT_TRUE(has_finalizers("leaves", 0));
  edit_movie("spec: {maxConcurrentPlays: 3}");
  await_earlier_work();
  EXPECT_TRUE(has_finalizers("w", 1));
  EXPECT_THAT(runs("w"), ElementsAre("1"));

  const Json operates = get("movies", "movie")["spec"]["operates"];
  edit_movie("spec: {operates: null}");
  EXPECT_TRUE(has_finalizers("w", 0));
  EXPECT_TRUE(eventually([&] { return get("movies", "movie")["metadata"]["finalizers"]; }, Json()));
  edit_movie(Json{{"spec", {{"operates", operates}}}}.dump());
  EXPECT_TRUE(has_finalizers("w", 1));

  EXPECT_EQ(widget_caches(), 1);
  cluster.remove(path("movies", "movie"));
  ASSERT_TRUE(is_deleted("movies", "movie"));
  EXPECT_THAT(get("widgets", "w"), includes(yaml("{kind: Widget, metadata: {finalizers: null}}")));
  EXPECT_TRUE(eventually([&] { return widget_caches(); }, 0));
  EXPECT_EQ(requests("create", "plays"), 3U);
}

TEST_F(Movies, AnEntryRemovedWhileTheHostWasDownStillHasItsFinalizersReleased) {
  create_movie("onDelete: bye");
  apply_widget("w");
  ASSERT_TRUE(has_finalizers("w", 1));
  host->stop(SIGKILL);
  // Without the webhook the edit is accepted, as it would be by a replica that is not the leader.
  cluster.remove("/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations/davit");
  ASSERT_TRUE(eventually(
      [&] { return !cluster.patch(path("movies", "movie"), yaml("spec: {operates: null}")).is_null(); }));
  cluster.remove(path("movies", "movie"));
  restart();
  ASSERT_TRUE(is_deleted("movies", "movie"));
  EXPECT_EQ(get("widgets", "w")["metadata"]["finalizers"], Json());
}

TEST_F(Movies, TwoMoviesShareAKindAndOnlyTheOlderMayWriteItsStatus) {
  create_movie();
  create_movie("writeStatus: false", "{}", "quiet");
  cluster.create(
      path("movies"),
      movie_manifest("late", "[{apiVersion: extensions.kuberik.io/v1, kind: Widget, writeStatus: true}]"));
  EXPECT_TRUE(has_reason("KindConflict", "late"));
  apply_widget("w");
  finish_play(play_of("w", "1"));
  finish_play(play_of("w", "1", "quiet"));
  EXPECT_THAT(runs("w"), SizeIs(2));
  EXPECT_EQ(widget_caches(), 1);

  cluster.remove(path("movies", "movie"));
  EXPECT_TRUE(has_reason("Watching", "late"));
  apply_widget("w", 2);
  finish_play(play_of("w", "2", "quiet"));
}

TEST_F(Movies, AnObjectThatIsRecreatedWithTheSameNameGetsItsOwnPlay) {
  create_movie("{}", "successfulJobsHistoryLimit: 0");
  apply_widget("w");
  const std::string first = play_of("w", "1");
  finish_play(first);
  cluster.remove(path("widgets", "w"));
  const Json second = apply_widget("w");
  ASSERT_TRUE(is_deleted("plays", first));
  EXPECT_EQ(input_of(play_of("w", "1"))["metadata"]["uid"], second["metadata"]["uid"]);
}

TEST_F(Movies, ANamespaceWhoseObjectsHaveFinalizersCanBeDeleted) {
  create_movie("onDelete: bye");
  apply_widget("finished");
  apply_widget("running");
  finish_play(play_of("finished", "1"));
  ASSERT_TRUE(has_status(play_of("running", "1"), "phase: Running"));
  cluster.remove("/api/v1/namespaces/" + ns);
  EXPECT_TRUE(eventually([&] { return cluster.get("/api/v1/namespaces/" + ns); }, Json(), 2min));
}

TEST_F(Movies, HistoryKeepsTheNewestPlayAndOlderOnesUpToTheLimits) {
  create_movie("{}", "{successfulJobsHistoryLimit: 2, failedJobsHistoryLimit: 1}");
  const auto run = [&](int generation, bool success) {
    apply_widget("w", generation);
    finish_play(play_of("w", concat(generation)), success);
  };
  for (int generation = 1; generation <= 6; ++generation) run(generation, true);
  EXPECT_TRUE(eventually([&] { return runs("w"); }, ElementsAre("4", "5", "6")));
  EXPECT_TRUE(eventually([&] { return names("jobs"); }, SizeIs(3)));
  EXPECT_TRUE(eventually([&] { return names("configmaps"); }, SizeIs(6)));

  for (int generation = 7; generation <= 9; ++generation) run(generation, false);
  EXPECT_TRUE(eventually([&] { return runs("w"); }, ElementsAre("5", "6", "8", "9")));
}

TEST_F(Movies, CreatingAndDeletingTwoHundredMoviesLeaksNothingInTheHost) {
  const auto descriptors = [&] {
    return std::ranges::distance(std::filesystem::directory_iterator(proc("fd")));
  };
  const auto resident_kib = [&] {
    std::int64_t size = 0;
    std::int64_t pages = 0;
    std::ifstream(proc("statm")) >> size >> pages;
    return pages * ::sysconf(_SC_PAGESIZE) / 1024;
  };
  const auto create_and_delete = [&](int times) {
    for (int i = 0; i < times; ++i) {
      const std::string name = concat("movie-", times, "-", i);
      create_movie("{onDelete: bye, selector: {matchLabels: {none: such}}}", "{}", name);
      cluster.remove(path("movies", name));
      must(is_deleted("movies", name));
    }
    must(eventually([&] { return widget_caches(); }, 0));
    std::cout << "after " << times << ": " << threads() << " threads, " << descriptors() << " descriptors, "
              << resident_kib() << " KiB\n";
  };
  create_and_delete(10);
  const auto [threads_before, descriptors_before, kib_before] =
      std::tuple(threads(), descriptors(), resident_kib());
  create_and_delete(200);
  // The host starts a few workers and connections on demand. A leak would add one for each Movie.
  EXPECT_LE(threads(), threads_before + 6);
  EXPECT_LE(descriptors(), descriptors_before + 6);
  EXPECT_LE(resident_kib(), kib_before + 1024);
}

}  // namespace
}  // namespace davit::test
