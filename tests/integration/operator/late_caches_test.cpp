// What the plugin does while one of its caches misses what others have written.

#include "fixture.hpp"
#include "support/faulty_http_proxy.hpp"

#include <davit/metadata.hpp>

#include <algorithm>

namespace davit::test {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::SizeIs;

struct Relayed {
  FaultyHttpProxy relay{ControlPlane::shared()};
};

class LateCaches : protected Relayed, public OperatorTest {
 protected:
  LateCaches() { connection.set("server", relay.url()); }

  // The host's caches must be current for the Movies to go.
  void TearDown() override {
    relay.intercept({}, {});
    restart();
    OperatorTest::TearDown();
  }

  // Restarts the host so that it lists the resource, and then hears of no change to it.
  void freeze(const std::string& resource) {
    const auto is_its_watch = [resource](const Received& request) {
      return request.parameter("watch") == "true" && request.path.ends_with("/" + resource);
    };
    host->stop();
    relay.swallow(is_its_watch);
    since_ = relay.requests().size();
    restart();
    must(eventually([&] { return has_sent(is_its_watch); }));
  }

  [[nodiscard]] testing::AssertionResult reads(const std::string& path) const {
    return eventually([&] {
      return has_sent(
          [&](const Received& request) { return request.method == "GET" && request.path == path; });
    });
  }

  // Creates the first Play of a Widget, as an earlier leader would have.
  void play_for(const Json& widget) {
    const Json owner = get("movies", "movie");
    Json made = manifest("Play", "movie-earlier-1", owner["spec"]["template"]["spec"].dump());
    made.edit("metadata")
        .set("ownerReferences", Json::array({controller_reference(owner)}))
        .set("labels", {{"core.kuberik.io/movie-uid", owner["metadata"]["uid"]},
                        {"core.kuberik.io/object-uid", widget["metadata"]["uid"]}})
        .set("annotations", {{"core.kuberik.io/object", concat("Widget/", name_of(widget))},
                             {"core.kuberik.io/api-version", widget["apiVersion"]}});
    cluster.create(path("plays"), made);
  }

 private:
  [[nodiscard]] bool has_sent(const FaultyHttpProxy::Match& match) const {
    return std::ranges::any_of(relay.requests(), [&](const Received& request) {
      return request.number >= since_ && match(request);
    });
  }

  std::size_t since_ = 0;
};

TEST_F(LateCaches, TheNewestPlayOfAnObjectThatTheCacheLacksIsKept) {
  movie("{}", "successfulJobsHistoryLimit: 0");
  freeze("widgets");
  play_for(widget("w"));
  finish("movie-earlier-1");
  ASSERT_TRUE(reads(path("widgets", "w")));
  EXPECT_TRUE(consistently([&] { return runs("w"); }, ElementsAre("1"), 500ms));

  cluster.remove(path("widgets", "w"));
  EXPECT_TRUE(goes("plays", "movie-earlier-1"));
}

TEST_F(LateCaches, AFinalizerStaysIfTheMovieHasBeenEditedToSelectTheObject) {
  movie("{onDelete: bye, selector: {matchExpressions: [{key: spared, operator: DoesNotExist}]}}");
  widget("w");
  finish(play_of("w", "1"));
  freeze("movies");
  Json operates = get("movies", "movie")["spec"]["operates"];
  operates.edit_items().front().erase("selector");
  cluster.patch(path("movies", "movie"), {{"spec", {{"operates", operates}}}});
  cluster.patch(path("widgets", "w"), yaml("metadata: {labels: {spared: 'yes'}}"));
  ASSERT_TRUE(reads(path("movies", "movie")));
  EXPECT_TRUE(consistently([&] { return get("widgets", "w")["metadata"]["finalizers"].size(); }, 1U, 500ms));
}

TEST_F(LateCaches, TheFinalizerOfAMovieThatTheCacheLacksIsNotTakenForOrphaned) {
  movie();
  freeze("movies");
  const Json unseen = cluster.create(path("movies"), movie_manifest("unseen", "[]"));
  const Json finalizers =
      Json::array({concat("operator.kuberik.io/", unseen["metadata"]["uid"].as_string())});
  Json object = manifest("Widget", "w", "size: 1");
  object.edit("metadata").set("finalizers", finalizers);
  cluster.create(path("widgets"), object);
  finish(play_of("w", "1"));
  EXPECT_EQ(get("widgets", "w")["metadata"]["finalizers"], finalizers);
}

TEST_F(LateCaches, NoPlayStartsBesideOneThatTheCacheLacks) {
  movie("selector: {matchLabels: {chosen: 'yes'}}");
  freeze("plays");
  play_for(widget("w"));
  cluster.patch(path("widgets", "w"), yaml("{metadata: {labels: {chosen: 'yes'}}, spec: {size: 2}}"));
  ASSERT_TRUE(reads(path("plays")));
  EXPECT_TRUE(consistently([&] { return runs("w"); }, ElementsAre("1"), 500ms));
}

TEST_F(LateCaches, ADeletedPlayDoesNotMoveOnWhenItsJobIsCollected) {
  play(
      "p",
      R"(screenplays: [{name: main, scenes: [{name: s, ignoreErrors: true, frames: [{name: f, action: ACTION}]},
                                                   {name: t, frames: [{action: ACTION}]}]}])");
  const std::string first(name_of(job("p")));
  freeze("plays");
  cluster.remove(path("plays", "p"));
  if (!get("jobs", first).is_null())
    cluster.remove(path("jobs", first), {{"propagationPolicy", "Background"}});
  ASSERT_TRUE(reads(path("plays", "p")));
  EXPECT_TRUE(consistently([&] { return names("jobs"); }, SizeIs(0), 500ms));
}

TEST_F(LateCaches, AConfigMapThatIsOnlyStillCachedIsNoNameConflict) {
  cluster.create(path("configmaps"), yaml("metadata: {name: p-vars, labels: {core.kuberik.io/play: p}}"));
  freeze("configmaps");
  cluster.remove(path("configmaps", "p-vars"));
  play("p", "screenplays: [{name: main}]");
  EXPECT_TRUE(has_status("p", "phase: Complete"));
}

}  // namespace
}  // namespace davit::test
