// Tests objects that are restored from a backup, and so have new UIDs, no ownerReferences and no status.

#include "fixture.hpp"

#include <davit/metadata.hpp>

namespace davit::test {
namespace {

using testing::IsEmpty;

constexpr std::string_view orphan = "operator.kuberik.io/00000000-0000-4000-8000-000000000000";

class Restores : public OperatorTest {
 protected:
  Json restore(std::string_view resource, Json object) {
    object.erase("status");
    const Json metadata = object.erase("metadata");
    for (const std::string_view kept : {"name", "labels", "annotations", "finalizers"})
      object.edit("metadata").set(kept, metadata[kept]);
    return cluster.create(path(resource), object);
  }

  void destroy(std::string_view resource, std::string_view name) {
    cluster.patch(path(resource, name), yaml("metadata: {finalizers: null}"));
    cluster.remove(path(resource, name));
  }

  void restore_widget(std::string_view name) {
    Json object = manifest("Widget", name, "size: 1");
    object.edit("metadata").set("finalizers", Json::array({orphan}));
    cluster.create(path("widgets"), object);
  }

  [[nodiscard]] Json finalizers(std::string_view widget) const {
    return get("widgets", widget)["metadata"]["finalizers"];
  }

  [[nodiscard]] std::string finalizer_of(std::string_view movie) const {
    return concat("operator.kuberik.io/", get("movies", movie)["metadata"]["uid"].as_string());
  }
};

TEST_F(Restores, AMovieTakesOverItsOldFinalizerAndRunsEachObjectOnceButNoOldPlay) {
  create_movie("onDelete: bye");
  apply_widget("w");
  const std::string old_play = play_of("w", "1");
  finish_play(old_play);
  host->stop();
  const std::vector<std::pair<std::string_view, Json>> backup{{"plays", get("plays", old_play)},
                                                              {"widgets", get("widgets", "w")},
                                                              {"movies", get("movies", "movie")}};
  for (const auto& [resource, object] : backup) destroy(resource, name_of(object));
  restart();
  for (const auto& [resource, object] : backup) restore(resource, object);

  ASSERT_TRUE(has_status(old_play, "{phase: Error, reason: Restored, jobs: null}"));
  cluster.remove(path("plays", old_play));
  finish_play(play_of("w", "1"));
  EXPECT_EQ(finalizers("w"), Json::array({finalizer_of("movie")}));
  cluster.remove(path("widgets", "w"));
  finish_play(play_of("w", "delete"));
  EXPECT_TRUE(is_deleted("widgets", "w"));
}

TEST_F(Restores, AnObjectThatIsDeletedBeforeItsMovieIsBackStillGetsItsDeletePlay) {
  create_movie("{}", "{}", "bystander");
  disable_plugin();
  restore_widget("w");
  cluster.remove(path("widgets", "w"));
  // A restored Movie still has the admission mark that it had when it was backed up.
  Json restored =
      movie_manifest("movie", "[{apiVersion: extensions.kuberik.io/v1, kind: Widget, onDelete: bye}]");
  annotate(restored, "davit/admitted", annotation(get("movies", "bystander"), "davit/admitted"));
  cluster.create(path("movies"), restored);
  restart();

  const std::string name = play_of("w", "delete");
  ASSERT_FALSE(job(name).is_null());
  EXPECT_EQ(finalizers("w"), Json::array({orphan}));
  finish_play(name);
  EXPECT_TRUE(is_deleted("widgets", "w"));
}

TEST_F(Restores, OnlyTheFinalizersOfMoviesThatNoLongerExistAreRemoved) {
  create_movie("{onDelete: bye, selector: {matchLabels: {none: such}}}");
  cluster.create(path("movies"), movie_manifest("idle", "[]"));
  const Json kept = Json::array({finalizer_of("idle"), "operator.kuberik.io/other", "test.example/hold"});
  Json object = manifest("Widget", "w", "size: 1");
  object.edit("metadata").set("finalizers", Json(kept).push(orphan));
  cluster.create(path("widgets"), object);
  EXPECT_TRUE(eventually([&] { return finalizers("w"); }, kept));
  EXPECT_THAT(runs("w"), IsEmpty());
}

TEST_F(Restores, AMovieThatIsDeletedBeforeItHasAStatusReleasesItsObjects) {
  create_movie();
  const Json backup = get("movies", "movie");
  cluster.remove(path("movies", "movie"));
  ASSERT_TRUE(is_deleted("movies", "movie"));
  disable_plugin();
  restore_widget("w");
  restore("movies", backup);
  cluster.patch(
      path("movies", "movie"),
      yaml("spec: {operates: [{apiVersion: extensions.kuberik.io/v1, kind: Widget, onDelete: bye}]}"));
  cluster.remove(path("movies", "movie"));
  restart();
  ASSERT_TRUE(is_deleted("movies", "movie"));
  EXPECT_EQ(finalizers("w"), Json());
}

TEST_F(Restores, APlayWithNoMovieDoesNotRunAgain) {
  create_play("p", "screenplays: [{name: main, scenes: [{name: s, frames: [{name: f, action: ACTION}]}]}]");
  finish_play("p");
  const Json backup = get("plays", "p");
  cluster.remove(path("plays", "p"));
  restore("plays", backup);
  EXPECT_TRUE(has_status("p", "{phase: Error, reason: Restored}"));
  EXPECT_EQ(requests("create", "jobs"), 1U);
}

}  // namespace
}  // namespace davit::test
