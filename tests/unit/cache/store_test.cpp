#include "cache/store.hpp"

#include "support/random.hpp"
#include "support/scripted_api.hpp"

#include <davit/testing/checks.hpp>
#include <davit/text.hpp>

#include <deque>

namespace davit::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

class StoreTest : public testing::Test {
 protected:
  std::vector<std::string> relist(std::string_view version, const Json::Array& items) {
    return relist(store.begin_list(), version, items);
  }
  std::vector<std::string> relist(cache::Store::ListSequence sequence, std::string_view version,
                                  const Json::Array& items) {
    std::vector<json::ObjectPtr> objects;
    for (const Json& item : items) objects.push_back(object_of(item));
    return describe(store.replace(sequence, objects, version));
  }
  void write(const Json& reply) {
    const auto object = object_of(reply);
    ASSERT_TRUE(store.record_write(cache::name_of(*object), object->version(), object));
  }
  std::vector<std::string> hear(const Json& object) { return describe(store.upsert(object_of(object))); }
  std::vector<std::string> visible() { return names(store.list("")); }

  cache::Store store;
};

TEST_F(StoreTest, NeverAnswersNotFoundBeforeItHasSynced) {
  refusal([&] { static_cast<void>(store.get({"n", "a"})); }, Code::NotSynced);
  refusal([&] { visible(); }, Code::NotSynced);
  relist("1", {});
  EXPECT_EQ(store.get({"n", "a"}), nullptr);
}

TEST_F(StoreTest, ARelistAnnouncesOnlyDifferencesAndOnlyTheFirstIsBackground) {
  EXPECT_TRUE(store.replace(store.begin_list(), {object_of(pod("a", "1"))}, "1").at(0).background);
  relist("3", {pod("a", "1"), pod("b", "2"), owned(pod("c", "3"), "x")});
  EXPECT_THAT(relist("9", {pod("a", "1"), pod("b", "7"), pod("d", "8")}),
              ElementsAre("delete c@3 of x", "update b@7", "add d@8"));
  EXPECT_FALSE(store.replace(store.begin_list(), {}, "10").at(0).background);
}

TEST_F(StoreTest, ShowsAWriteAtOnceAndAnOlderEventCannotUndoIt) {
  relist("1", {pod("a", "1")});
  write(pod("a", "5"));
  EXPECT_THAT(visible(), ElementsAre("a@5"));
  EXPECT_THAT(hear(pod("a", "3")), ElementsAre("update a@3"));
  EXPECT_THAT(visible(), ElementsAre("a@5"));

  // The write's own event still enqueues keys, and filters see what changed.
  const auto changes = store.upsert(object_of(pod("a", "5")));
  EXPECT_EQ(changes.at(0).before->version(), "3");
  hear(pod("a", "6"));
  EXPECT_THAT(visible(), ElementsAre("a@6"));
}

TEST_F(StoreTest, ALateReplyCannotUndoAnEventOrBringBackADeletedObject) {
  relist("1", {pod("a", "1"), pod("b", "1")});
  hear(pod("a", "7"));
  store.erase(object_of(pod("b", "8")));
  write(pod("a", "5"));
  write(pod("b", "6"));
  write(pod("c", "11"));
  write(pod("c", "10"));
  EXPECT_THAT(visible(), ElementsAre("a@7", "c@11"));
}

TEST_F(StoreTest, HidesADeletedUidUntilTheWatchConfirmsButShowsItsSuccessor) {
  relist("1", {pod("a", "1", "old")});
  store.record_delete({"n", "a"}, "old");
  hear(pod("a", "2", "old"));
  store.advance("3");
  EXPECT_THAT(visible(), IsEmpty());
  write(pod("a", "6", "new"));
  store.erase(object_of(pod("a", "4", "old")));
  EXPECT_THAT(visible(), ElementsAre("a@6"));
}

TEST_F(StoreTest, AWriteCanMoveAnObjectOutOfTheSelector) {
  relist("1", {pod("a", "1")});
  EXPECT_TRUE(store.record_write({"n", "a"}, "4", nullptr));
  hear(pod("a", "2"));
  EXPECT_THAT(visible(), IsEmpty());
}

TEST_F(StoreTest, AListThatBeganBeforeAWriteCannotUndoIt) {
  relist("1", {pod("a", "1"), pod("b", "1")});
  const auto sequence = store.begin_list();
  write(pod("a", "5"));
  write(pod("c", "6"));
  store.record_delete({"n", "b"}, "b");
  relist(sequence, "4", {pod("a", "1"), pod("b", "1")});
  EXPECT_THAT(visible(), ElementsAre("a@5", "c@6"));
}

TEST_F(StoreTest, FollowsAServerRestoredToLowerVersions) {
  relist("100", {pod("a", "90")});
  write(pod("a", "101"));
  relist("50", {pod("a", "40")});
  EXPECT_THAT(visible(), ElementsAre("a@40"));
}

TEST_F(StoreTest, AnnouncesTheLossOfAnObjectThatOnlyWeEverSaw) {
  relist("1", {});
  write(owned(pod("a", "2"), "x"));
  EXPECT_THAT(relist("9", {}), ElementsAre("delete a@2 of x"));
  EXPECT_THAT(visible(), IsEmpty());
}

TEST_F(StoreTest, IndexesFollowEventsWritesAndDeletions) {
  relist("2", {owned(pod("a", "1"), "x"), owned(pod("b", "2"), "x")});
  const auto& by_version = store.add_index([](const json::Object& object) {
    return std::vector<std::string>{"all", "all", std::string(object.version())};
  });
  write(owned(pod("a", "4"), "y"));
  hear(owned(pod("c", "3"), "x"));
  store.record_delete({"n", "b"}, "b");
  EXPECT_THAT(names(store.owned_by("x")), ElementsAre("c@3"));
  EXPECT_THAT(names(store.owned_by("y")), ElementsAre("a@4"));
  EXPECT_THAT(names(store.lookup(by_version, "all")), ElementsAre("a@4", "c@3"));
  EXPECT_THAT(store.lookup(by_version, "1"), IsEmpty());
}

TEST_F(StoreTest, ListsOneNamespace) {
  Json::Array pods;
  for (const std::string_view ns : {"m", "n", "nn"})
    pods.emplace_back(pod(ns, "1")).edit("metadata").set("namespace", ns);
  relist("1", pods);
  EXPECT_THAT(names(store.list("n")), ElementsAre("n@1"));
  EXPECT_THAT(store.list("o"), IsEmpty());
}

// With this host as the only writer, readers must see exactly the server's state, however the watch lags.
TEST_F(StoreTest, MatchesTheServerUnderRandomWritesLagAndRelists) {
  Random random;
  std::map<std::string, Json> server;
  std::deque<std::pair<bool, Json>> unheard;
  const auto on_server = [&] {
    Json::Array objects;
    for (const auto& [name, object] : server) objects.push_back(object);
    return objects;
  };
  relist("1", {});
  for (int version = 2; version < 3000; ++version) {
    const std::string name(1, static_cast<char>('a' + random.below(3)));
    const std::string uid(server.contains(name) ? server[name]["metadata"]["uid"].as_string()
                                                : concat(version));
    const bool deletes = server.contains(name) && random.below(3) == 0;
    const Json object = pod(name, concat(version), uid);
    unheard.emplace_back(deletes, object);
    if (deletes) {
      server.erase(name);
    } else {
      server[name] = object;
    }

    for (std::size_t n = random.below(3); n > 0 && !unheard.empty(); --n, unheard.pop_front()) {
      const auto heard = object_of(unheard.front().second);
      unheard.front().first ? store.erase(heard) : store.upsert(heard);
    }
    deletes ? store.record_delete({"n", name}, uid) : write(object);
    if (random.below(100) == 0) {
      unheard.clear();
      relist(concat(version), on_server());
    }

    std::vector<json::ObjectPtr> expected;
    for (const Json& one : on_server()) expected.push_back(object_of(one));
    ASSERT_EQ(visible(), names(expected)) << "at version " << version;
  }
}

}  // namespace
}  // namespace davit::test
