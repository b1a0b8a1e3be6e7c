// From object to Play: what runs, what is reported, and what is kept.

#include "fixture.hpp"
#include "support/admin_client.hpp"

#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <iostream>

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

  [[nodiscard]] testing::AssertionResult reports(std::string_view name, std::string_view status) const {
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

  // How many of the host's threads have a name that begins so.
  [[nodiscard]] std::ptrdiff_t threads(std::string_view name = {}) const {
    return std::ranges::count_if(std::filesystem::directory_iterator(proc("task")), [&](const auto& task) {
      std::string own;
      std::getline(std::ifstream(task.path() / "comm"), own);
      return own.starts_with(name);
    });
  }

  [[nodiscard]] std::string proc(std::string_view name) const {
    return concat("/proc/", host->process().pid(), "/", name);
  }
};

TEST_F(Movies, ADefinedKindIsServedAndANewObjectGetsOnePlayThatHoldsIt) {
  movie("{kind: Cactus, plural: cacti}", "template: {metadata: {labels: {team: a}}}");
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
  movie();
  widget("w");
  const std::string first = play_of("w", "1");
  ASSERT_TRUE(reports("w", "{phase: Running, conditions: [{type: Ready, status: Unknown}]}"));
  cluster.patch(path("widgets", "w") + "/status", yaml("status: {address: from-a-frame}"));
  finish(first);
  EXPECT_TRUE(reports("w", concat("{phase: Complete, observedGeneration: 1, address: from-a-frame, play: ",
                                  first, ", conditions: [{status: 'True'}]}")));

  cluster.patch(path("widgets", "w"), yaml("metadata: {labels: {a: b}, finalizers: [test.example/hold]}"));
  settle();
  EXPECT_THAT(runs("w"), ElementsAre("1"));

  widget("w", 2);
  finish(play_of("w", "2"), false);
  EXPECT_TRUE(reports("w", "{phase: Failed, observedGeneration: 2, conditions: [{status: 'False'}]}"));
  EXPECT_TRUE(eventually([&] { return events("w"); },
                         UnorderedElementsAre("Normal PlayStarted", "Normal PlayComplete",
                                              "Normal PlayStarted", "Warning PlayFailed")));
  EXPECT_EQ(requests("create", "plays"), 3U);
  EXPECT_EQ(requests("patch", "widgets"), 0U);

  cluster.remove(path("plays", play_of("w", "2")));
  finish(play_of("w", "2"));
  EXPECT_TRUE(reports("w", "{phase: Complete, observedGeneration: 2}"));
}

TEST_F(Movies, EditsDuringAPlayBecomeOneMorePlayForTheLast) {
  movie();
  widget("w");
  const std::string first = play_of("w", "1");
  for (const int size : {2, 3, 4}) widget("w", size);
  settle();
  EXPECT_THAT(runs("w"), ElementsAre("1"));
  finish(first);
  EXPECT_EQ(input_of(play_of("w", "4"))["spec"]["size"], 4);
  finish(play_of("w", "4"));
  settle();
  EXPECT_THAT(runs("w"), ElementsAre("1", "4"));
}

TEST_F(Movies, WithNoHistoryARestartOrANewLeaderRunsAndWritesNothingAgain) {
  constexpr std::string_view elected = "leaderElection: {enabled: true}";
  start(elected);
  movie("{}", "{successfulJobsHistoryLimit: 0, failedJobsHistoryLimit: 0}");
  widget("good");
  widget("bad");
  finish(play_of("good", "1"));
  widget("good", 2);
  finish(play_of("good", "2"));
  finish(play_of("bad", "1"), false);
  ASSERT_TRUE(eventually([&] { return runs("good"); }, ElementsAre("2")));
  ASSERT_TRUE(reports("good", "{phase: Complete, observedGeneration: 2}"));
  ASSERT_TRUE(reports("bad", "phase: Failed"));

  const Time before = now();
  host->stop();
  restart();
  settle();
  HostOptions second = options(elected);
  second.config.set("admission", admission_on(free_port()));
  Host successor(cluster, second);
  host->stop();
  settle();
  successor.stop();
  restart();

  EXPECT_THAT(runs("good"), ElementsAre("2"));
  EXPECT_THAT(runs("bad"), ElementsAre("1"));
  for (const Audited& one : host->requests()) {
    const bool old = one.name == "movie" || one.name == "good" || one.name == "bad" ||
                     one.name == play_of("good", "2") || one.name == play_of("bad", "1");
    EXPECT_FALSE(one.ns == ns && one.received > before && one.is_write() && old) << one;
  }
}

TEST_F(Movies, WhatHappenedWhileTheHostWasDownGetsOnePlayEach) {
  movie("onDelete: bye");
  for (const std::string_view name : {"edited", "deleted"}) {
    widget(name);
    finish(play_of(name, "1"));
  }
  host->stop(SIGKILL);
  widget("created");
  widget("edited", 2);
  widget("edited", 3);
  cluster.remove(path("widgets", "deleted"));
  restart();

  finish(play_of("created", "1"));
  finish(play_of("edited", "3"));
  finish(play_of("deleted", "delete"));
  EXPECT_TRUE(goes("widgets", "deleted"));
  EXPECT_THAT(runs("created"), ElementsAre("1"));
  EXPECT_THAT(runs("edited"), ElementsAre("1", "3"));
}

TEST_F(Movies, AKindWithNoGenerationRunsOnEachChangeOfContentAndNotOnThePlaysOwnChildren) {
  movie("{apiVersion: v1, kind: ConfigMap, define: null}");
  int run = 0;
  for (const std::string_view value : {"A", "B", "A"}) {
    cluster.apply_yaml(
        concat("{apiVersion: v1, kind: ConfigMap, metadata: {name: c}, data: {v: ", value, "}}"), ns);
    const std::string name = play_of("c", concat(++run));
    EXPECT_EQ(input_of(name)["data"]["v"], value);
    finish(name);
  }
  cluster.patch(path("configmaps", "c"), yaml("metadata: {annotations: {a: b}}"));

  cluster.create(path("configmaps"),
                 {{"metadata", {{"name", "huge"}}}, {"data", {{"v", std::string(600'000, 'x')}}}});
  const std::string refused = play_of("huge", "1");
  EXPECT_TRUE(has_status(refused, "{phase: Error, reason: InputTooLarge}"));
  EXPECT_FALSE(get("plays", refused)["spec"].contains("input"));
  EXPECT_THAT(names("plays"), SizeIs(4));
}

TEST_F(Movies, AKindWithNoObjectsRunsNothing) {
  movie();
  restart();
  ASSERT_TRUE(eventually([&] { return requests("watch", "widgets"); }, 2U));
  EXPECT_TRUE(consistently([&] { return names("plays"); }, IsEmpty(), 1500ms));
}

TEST_F(Movies, OneObjectThatFailsHangsOrCannotBeReadHoldsUpNoOther) {
  movie();
  widget("hangs");
  widget("fails");
  Json deep = 1;
  for (int level = 0; level < Json::max_depth; ++level) deep = Json::array({deep});
  admin_client(cluster).send({.method = api::Method::Post,
                              .path = path("widgets"),
                              .body = manifest("Widget", "deep", "{}").set("spec", deep).dump()},
                             os::CancelScope().within(default_patience));
  finish(play_of("fails", "1"), false);
  settle();
  EXPECT_TRUE(has_status(play_of("hangs", "1"), "phase: Running"));
  EXPECT_THAT(runs("fails"), ElementsAre("1"));
}

TEST_F(Movies, ObjectsWaitTheirTurnAndTheHostsOwnWritesDoNotStarveItsWebhook) {
  start("cluster: {maxWritesInFlight: 1}");
  movie("{}", "maxConcurrentPlays: 2");
  for (int i = 0; i < 8; ++i) widget(concat("w", i));
  for (std::size_t ended = 0; ended < 8; ++ended) {
    ASSERT_TRUE(eventually([&] { return names("plays"); }, SizeIs(std::min<std::size_t>(ended + 2, 8))));
    const Json::Array plays = cluster.list(path("plays"));
    ASSERT_LE(plays.size(), ended + 2);
    const auto open =
        std::ranges::find_if(plays, [](const Json& one) { return one["status"]["phase"] != "Complete"; });
    finish((*open)["metadata"]["name"].as_string());
  }
}

TEST_F(Movies, ADeletedObjectGoesOnlyWhenItsDeletePlayIsComplete) {
  movie("onDelete: bye");
  widget("w");
  const std::string running = play_of("w", "1");
  EXPECT_EQ(input_of(running)["metadata"]["finalizers"].item(0),
            concat("operator.kuberik.io/", get("movies", "movie")["metadata"]["uid"].as_string()));
  cluster.remove(path("widgets", "w"));
  settle();
  EXPECT_THAT(runs("w"), ElementsAre("1"));

  finish(running);
  const std::string farewell = play_of("w", "delete");
  EXPECT_EQ(get("plays", farewell)["spec"]["entry"], "bye");
  EXPECT_THAT(job(farewell).dump(), HasSubstr(R"({"name":"KUBERIK_EVENT","value":"delete"})"));
  finish(farewell, false);
  ASSERT_TRUE(reports("w", "phase: Failed"));

  cluster.remove(path("plays", farewell));
  finish(play_of("w", "delete"));
  EXPECT_TRUE(goes("widgets", "w"));
  EXPECT_THAT(runs("w"), ElementsAre("1", "delete"));
}

TEST_F(Movies, FinalizersOutlastAnEditButNotTheSelectorTheEntryOrTheMovie) {
  movie("{onDelete: bye, selector: {matchExpressions: [{key: spared, operator: DoesNotExist}]}}");
  for (const std::string_view name : {"w", "leaves"}) {
    widget(name);
    finish(play_of(name, "1"));
  }
  cluster.patch(path("widgets", "leaves"), yaml("metadata: {labels: {spared: 'yes'}}"));
  EXPECT_TRUE(has_finalizers("leaves", 0));
  edit_movie("spec: {maxConcurrentPlays: 3}");
  settle();
  EXPECT_TRUE(has_finalizers("w", 1));
  EXPECT_THAT(runs("w"), ElementsAre("1"));

  const Json operates = get("movies", "movie")["spec"]["operates"];
  edit_movie("spec: {operates: null}");
  EXPECT_TRUE(has_finalizers("w", 0));
  EXPECT_TRUE(eventually([&] { return get("movies", "movie")["metadata"]["finalizers"]; }, Json()));
  edit_movie(Json{{"spec", {{"operates", operates}}}}.dump());
  EXPECT_TRUE(has_finalizers("w", 1));

  EXPECT_EQ(threads("watch Widget"), 1);
  cluster.remove(path("movies", "movie"));
  ASSERT_TRUE(goes("movies", "movie"));
  EXPECT_THAT(get("widgets", "w"), includes(yaml("{kind: Widget, metadata: {finalizers: null}}")));
  EXPECT_TRUE(eventually([&] { return threads("watch Widget"); }, 0));
  EXPECT_EQ(requests("create", "plays"), 3U);
}

TEST_F(Movies, AnEntryRemovedWhileTheHostWasDownStillHasItsFinalizersReleased) {
  movie("onDelete: bye");
  widget("w");
  ASSERT_TRUE(has_finalizers("w", 1));
  host->stop(SIGKILL);
  // As when a replica that does not lead admits the edit.
  cluster.remove("/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations/davit");
  ASSERT_TRUE(eventually(
      [&] { return !cluster.patch(path("movies", "movie"), yaml("spec: {operates: null}")).is_null(); }));
  cluster.remove(path("movies", "movie"));
  restart();
  ASSERT_TRUE(goes("movies", "movie"));
  EXPECT_EQ(get("widgets", "w")["metadata"]["finalizers"], Json());
}

TEST_F(Movies, TwoMoviesShareAKindAndOnlyTheOlderMayWriteItsStatus) {
  movie();
  movie("writeStatus: false", "{}", "quiet");
  cluster.create(
      path("movies"),
      movie_manifest("late", "[{apiVersion: extensions.kuberik.io/v1, kind: Widget, writeStatus: true}]"));
  EXPECT_TRUE(shows("KindConflict", "late"));
  widget("w");
  finish(play_of("w", "1"));
  finish(play_of("w", "1", "quiet"));
  EXPECT_THAT(runs("w"), SizeIs(2));
  EXPECT_EQ(threads("watch Widget"), 1);

  cluster.remove(path("movies", "movie"));
  EXPECT_TRUE(shows("Watching", "late"));
  widget("w", 2);
  finish(play_of("w", "2", "quiet"));
}

TEST_F(Movies, AnObjectMadeAgainUnderItsNameGetsItsOwnPlay) {
  movie("{}", "successfulJobsHistoryLimit: 0");
  widget("w");
  const std::string first = play_of("w", "1");
  finish(first);
  cluster.remove(path("widgets", "w"));
  const Json second = widget("w");
  ASSERT_TRUE(goes("plays", first));
  EXPECT_EQ(input_of(play_of("w", "1"))["metadata"]["uid"], second["metadata"]["uid"]);
}

TEST_F(Movies, ANamespaceWithHeldObjectsCanBeDeleted) {
  movie("onDelete: bye");
  widget("finished");
  widget("running");
  finish(play_of("finished", "1"));
  ASSERT_TRUE(has_status(play_of("running", "1"), "phase: Running"));
  cluster.remove("/api/v1/namespaces/" + ns);
  EXPECT_TRUE(eventually([&] { return cluster.get("/api/v1/namespaces/" + ns); }, Json(), 2min));
}

TEST_F(Movies, HistoryKeepsTheNewestPlayAndTheLimitsWorthBeforeIt) {
  movie("{}", "{successfulJobsHistoryLimit: 2, failedJobsHistoryLimit: 1}");
  const auto run = [&](int generation, bool success) {
    widget("w", generation);
    finish(play_of("w", concat(generation)), success);
  };
  for (int generation = 1; generation <= 6; ++generation) run(generation, true);
  EXPECT_TRUE(eventually([&] { return runs("w"); }, ElementsAre("4", "5", "6")));
  EXPECT_TRUE(eventually([&] { return names("jobs"); }, SizeIs(3)));
  EXPECT_TRUE(eventually([&] { return names("configmaps"); }, SizeIs(6)));

  for (int generation = 7; generation <= 9; ++generation) run(generation, false);
  EXPECT_TRUE(eventually([&] { return runs("w"); }, ElementsAre("5", "6", "8", "9")));
}

TEST_F(Movies, TwoHundredMoviesComeAndGoAndLeaveNothingInTheHost) {
  const auto descriptors = [&] {
    return std::ranges::distance(std::filesystem::directory_iterator(proc("fd")));
  };
  const auto resident_kib = [&] {
    std::int64_t size = 0;
    std::int64_t pages = 0;
    std::ifstream(proc("statm")) >> size >> pages;
    return pages * ::sysconf(_SC_PAGESIZE) / 1024;
  };
  const auto come_and_go = [&](int times) {
    for (int i = 0; i < times; ++i) {
      const std::string name = concat("movie-", times, "-", i);
      movie("{onDelete: bye, selector: {matchLabels: {none: such}}}", "{}", name);
      cluster.remove(path("movies", name));
      must(goes("movies", name));
    }
    must(eventually([&] { return threads("watch Widget"); }, 0));
    std::cout << "after " << times << ": " << threads() << " threads, " << descriptors() << " descriptors, "
              << resident_kib() << " KiB\n";
  };
  come_and_go(10);
  const auto [threads_before, descriptors_before, kib_before] =
      std::tuple(threads(), descriptors(), resident_kib());
  come_and_go(200);
  // Workers and connections come on demand, up to a few. A leak would be one for each Movie.
  EXPECT_LE(threads(), threads_before + 6);
  EXPECT_LE(descriptors(), descriptors_before + 6);
  EXPECT_LE(resident_kib(), kib_before + 1024);
}

}  // namespace
}  // namespace davit::test
