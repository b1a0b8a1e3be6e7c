// Tests what the plugin does while one of its caches is stale and misses other clients' writes.

#include "fixture.hpp"
#include "support/faulty_http_proxy.hpp"

#include <davit/metadata.hpp>

#include <algorithm>

namespace davit::test {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::SizeIs;

struct WithProxy {
  FaultyHttpProxy proxy{ControlPlane::shared()};
};

class StaleCaches : protected WithProxy, public OperatorTest {
 protected:
  StaleCaches() { connection.set("server", proxy.url()); }

  // Unblocks the watches first, because the host needs current caches to remove the Movies' finalizers.
  void TearDown() override {
    proxy.intercept({}, {});
    restart();
    OperatorTest::TearDown();
  }

  // Restarts the host so that it lists the resource once, and then receives no watch events for it.
  void freeze_cache(const std::string& resource) {
    const auto is_its_watch = [resource](const Received& request) {
      return request.parameter("watch") == "true" && request.path.ends_with("/" + resource);
    };
    host->stop();
    proxy.swallow(is_its_watch);
    first_request_ = proxy.requests().size();
    restart();
    must(eventually([&] { return has_sent(is_its_watch); }));
  }

  [[nodiscard]] testing::AssertionResult has_fetched(const std::string& path) const {
    return eventually([&] {
      return has_sent(
          [&](const Received& request) { return request.method == "GET" && request.path == path; });
    });
  }

  // Creates the first Play of a Widget, as a previous leader would have.
  void create_play_for(const Json& widget) {
    const Json owner = get("movies", "movie");
    Json object = manifest("Play", "movie-earlier-1", owner["spec"]["template"]["spec"].dump());
    object.edit("metadata")
        .set("ownerReferences", Json::array({controller_reference(owner)}))
        .set("labels", {{"core.kuberik.io/movie-uid", owner["metadata"]["uid"]},
                        {"core.kuberik.io/object-uid", widget["metadata"]["uid"]}})
        .set("annotations", {{"core.kuberik.io/object", concat("Widget/", name_of(widget))},
                             {"core.kuberik.io/api-version", widget["apiVersion"]}});
    cluster.create(path("plays"), object);
  }

 private:
  [[nodiscard]] bool has_sent(const FaultyHttpProxy::Match& match) const {
    return std::ranges::any_of(proxy.requests(), [&](const Received& request) {
      return request.number >= first_request_ && match(request);
    });
  }

  std::size_t first_request_ = 0;
};

TEST_F(StaleCaches, TheNewestPlayOfAnObjectThatTheCacheLacksIsKept) {
  create_movie("{}", "successfulJobsHistoryLimit: 0");
  freeze_cache("widgets");
  create_play_for(apply_widget("w"));
  finish_play("movie-earlier-1");
  ASSERT_TRUE(has_fetched(path("widgets", "w")));
  EXPECT_TRUE(consistently([&] { return runs("w"); }, ElementsAre("1"), 500ms));

  cluster.remove(path("widgets", "w"));
  EXPECT_TRUE(is_deleted("plays", "movie-earlier-1"));
}

TEST_F(StaleCaches, AFinalizerStaysIfTheMovieHasBeenEditedToSelectTheObject) {
  create_movie("{onDelete: bye, selector: {matchExpressions: [{key: excluded, operator: DoesNotExist}]}}");
  apply_widget("w");
  finish_play(play_of("w", "1"));
  freeze_cache("movies");
  Json operates = get("movies", "movie")["spec"]["operates"];
  operates.edit_items().front().erase("selector");
  cluster.patch(path("movies", "movie"), {{"spec", {{"operates", operates}}}});
  cluster.patch(path("widgets", "w"), yaml("metadata: {labels: {excluded: 'yes'}}"));
  ASSERT_TRUE(has_fetched(path("movies", "movie")));
  EXPECT_TRUE(consistently([&] { return get("widgets", "w")["metadata"]["finalizers"].size(); }, 1U, 500ms));
}

TEST_F(StaleCaches, TheFinalizerOfAMovieThatTheCacheLacksIsNotTreatedAsOrphaned) {
  create_movie();
  freeze_cache("movies");
  const Json uncached = cluster.create(path("movies"), movie_manifest("unseen", "[]"));
  const Json finalizers =
      Json::array({concat("operator.kuberik.io/", uncached["metadata"]["uid"].as_string())});
  Json object = manifest("Widget", "w", "size: 1");
  object.edit("metadata").set("finalizers", finalizers);
  cluster.create(path("widgets"), object);
  finish_play(play_of("w", "1"));
  EXPECT_EQ(get("widgets", "w")["metadata"]["finalizers"], finalizers);
}

TEST_F(StaleCaches, NoPlayStartsBesideOneThatTheCacheLacks) {
  create_movie("selector: {matchLabels: {chosen: 'yes'}}");
  freeze_cache("plays");
  create_play_for(apply_widget("w"));
  cluster.patch(path("widgets", "w"), yaml("{metadata: {labels: {chosen: 'yes'}}, spec: {size: 2}}"));
  ASSERT_TRUE(has_fetched(path("plays")));
  EXPECT_TRUE(consistently([&] { return runs("w"); }, ElementsAre("1"), 500ms));
}

TEST_F(StaleCaches, ADeletedPlayStartsNoNextSceneWhenItsJobIsGarbageCollected) {
  create_play(
      "p",
      R"(screenplays: [{name: main, scenes: [{name: s, ignoreErrors: true, frames: [{name: f, action: ACTION}]},
                                                   {name: t, frames: [{action: ACTION}]}]}])");
  const std::string first(name_of(job("p")));
  freeze_cache("plays");
  cluster.remove(path("plays", "p"));
  if (!get("jobs", first).is_null())
    cluster.remove(path("jobs", first), {{"propagationPolicy", "Background"}});
  ASSERT_TRUE(has_fetched(path("plays", "p")));
  EXPECT_TRUE(consistently([&] { return names("jobs"); }, SizeIs(0), 500ms));
}

TEST_F(StaleCaches, AConfigMapThatIsOnlyStillCachedIsNoNameConflict) {
  cluster.create(path("configmaps"), yaml("metadata: {name: p-vars, labels: {core.kuberik.io/play: p}}"));
  freeze_cache("configmaps");
  cluster.remove(path("configmaps", "p-vars"));
  create_play("p", "screenplays: [{name: main}]");
  EXPECT_TRUE(has_status("p", "phase: Complete"));
}

}  // namespace
}  // namespace davit::test
