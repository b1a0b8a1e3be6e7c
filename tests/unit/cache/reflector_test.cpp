#include "cache/reflector.hpp"

#include "cache/multi_namespace_cache.hpp"
#include "support/scripted_api.hpp"

#include <davit/testing/checks.hpp>
#include <davit/text.hpp>

#include <atomic>
#include <latch>

namespace davit::test {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;

const os::CancelScope no_limit;

testing::AssertionResult takes(const ScriptedApi& api, const std::vector<std::string>& steps) {
  return eventually([&] { return api.steps(); }, steps);
}

cache::NamespaceScope only(cache::NamespaceNames names) {
  return cache::NamespaceScope(std::move(names));
}

Script quiet_watch() {
  return [](Exchange& exchange) {
    exchange.start_chunked();
    exchange.hang();
  };
}

TEST(List, FollowsEveryPageEvenAnEmptyOneBeforeItSyncs) {
  const auto pods = [](int first, int end) {
    Json::Array items;
    for (int i = first; i < end; ++i) items.push_back(pod(concat("p", i), "3"));
    return items;
  };
  ScriptedApi api;
  api.script({page("7", pods(0, 500), "b"), page("7", {}, "c"), page("7", pods(500, 1000), "d"),
              page("7", pods(1000, 1200))});
  cache::Informer& informer = api.watch();
  ASSERT_TRUE(informer.wait_until_synced(no_limit));
  EXPECT_THAT(informer.store().list(""), SizeIs(1200));
  EXPECT_THAT(api.changes(), SizeIs(1200));
  ASSERT_TRUE(takes(api, {"list", "list from b", "list from c", "list from d", "watch 7"}));
  EXPECT_EQ(api.requests().front().parameter("limit"), "500");
  EXPECT_EQ(api.requests().back().parameter("allowWatchBookmarks"), "true");
  EXPECT_THAT(std::stoi(api.requests().back().parameter("timeoutSeconds")),
              testing::AllOf(testing::Ge(300), testing::Le(600)));
}

TEST(List, StartsAgainUnpagedWhenItsTokenExpiresAndShowsNoPartialSet) {
  Json expired = status(410, "Expired");
  expired.edit("metadata").set("continue", "inconsistent");
  ScriptedApi api;
  api.script({page("2", {pod("old", "1")}), refuse(status(410, "Expired")),
              page("5", {pod("partial", "4")}, "b"), refuse(expired)});
  cache::Informer& informer = api.watch();
  ASSERT_TRUE(takes(api, {"list", "watch 2", "list", "list from b", "list"}));
  EXPECT_EQ(api.requests().back().parameter("limit"), "");
  EXPECT_THAT(names(informer.store().list("")), ElementsAre("old@1"));

  api.script({page("9", {pod("new", "8")})});
  EXPECT_TRUE(
      eventually([&] { return api.changes(); }, ElementsAre("add old@1", "delete old@1", "add new@8")));
}

TEST(List, KeepsNothingOfAPageThatWasCutOff) {
  ScriptedApi api;
  api.script({[](Exchange& exchange) {
                exchange.start_chunked();
                exchange.send_chunk(concat(R"({"metadata":{},"items":[)", pod("half", "1").dump(), ","));
                exchange.cut();
              },
              page("4", {pod("a", "3")})});
  cache::Informer& informer = api.watch();
  ASSERT_TRUE(informer.wait_until_synced(no_limit));
  EXPECT_THAT(names(informer.store().list("")), ElementsAre("a@3"));
}

TEST(List, TakesNullItemsForNone) {
  ScriptedApi api;
  api.script({[](Exchange& exchange) {
    exchange.reply(200, R"({"metadata":{"resourceVersion":"4"},"items":null})");
  }});
  cache::Informer& informer = api.watch();
  ASSERT_TRUE(informer.wait_until_synced(no_limit));
  EXPECT_THAT(informer.store().list(""), IsEmpty());
}

TEST(List, FillsInTheKindAndSkipsOnlyTheMalformedItem) {
  ScriptedApi api;
  api.script({page("4", {yaml("metadata: bad"), yaml("metadata: {name: a, namespace: b}")})});
  cache::Informer& informer = api.watch();
  ASSERT_TRUE(informer.wait_until_synced(no_limit));
  EXPECT_THAT(informer.store().list(""), SizeIs(1));
  EXPECT_EQ(Json::parse(informer.store().get({"b", "a"})->text()),
            yaml("{apiVersion: v1, kind: Pod, metadata: {name: a, namespace: b}}"));
}

TEST(List, NeverTakesAnotherReplyForAnEmptyList) {
  const auto reply = [](std::string body) {
    return [body = std::move(body)](Exchange& one) { one.reply(200, body); };
  };
  ScriptedApi api;
  api.script({reply("{}"), reply("<html>"), reply(R"({"kind":"Status","metadata":{"resourceVersion":"1"}})"),
              reply(R"({"metadata":{},"items":[]})"), refuse(status(403, "Forbidden"))});
  cache::Informer& informer = api.watch();
  ASSERT_TRUE(takes(api, std::vector<std::string>(6, "list")));
  EXPECT_FALSE(informer.synced());
}

TEST(List, AsksForMetadataAloneAndRestoresTheKind) {
  ScriptedApi api;
  api.script({page("1", {}),
              events(event("ADDED", pod("a", "2").set("kind", "PartialObjectMetadata").set("spec", 1)))});
  cache::Informer& informer =
      api.watch({.api_version = "v1", .kind = "Pod", .ns = "n", .labels = "a=b", .metadata_only = true});
  ASSERT_TRUE(takes(api, {"list", "watch 1", "watch 2"}));
  EXPECT_EQ(api.requests()[0].path, "/api/v1/namespaces/n/pods");
  EXPECT_EQ(api.requests()[1].parameter("labelSelector"), "a=b");
  EXPECT_THAT(api.requests()[0].header("accept"), HasSubstr("as=PartialObjectMetadataList;"));
  EXPECT_THAT(api.requests()[1].header("accept"), HasSubstr("as=PartialObjectMetadata;"));
  EXPECT_EQ(Json::parse(informer.store().get({"n", "a"})->text()), pod("a", "2"));
}

TEST(Watch, ResumesFromABookmarkWithNoListAndNoChange) {
  ScriptedApi api;
  api.script({page("5", {}), events(event("BOOKMARK", yaml("metadata: {resourceVersion: '900'}")))});
  api.watch();
  ASSERT_TRUE(takes(api, {"list", "watch 5", "watch 900"}));
  EXPECT_THAT(api.changes(), IsEmpty());
}

TEST(Watch, RelistsOnceWhenItsVersionIsGoneOrTooLargeOrAnEventIsUnreadable) {
  Json too_large = status(504, "Timeout");
  too_large.edit("details")
      .set("retryAfterSeconds", 1)
      .edit("causes")
      .push({{"reason", "ResourceVersionTooLarge"}});
  for (const Script& failure :
       {refuse(status(410, "Expired")), events(event("ERROR", status(410, "Expired"))), refuse(too_large),
        events(event("ERROR", too_large)), events("{\"type\":]\n")}) {
    ScriptedApi api;
    api.script({page("5", {pod("a", "4")}), failure, page("9", {pod("a", "4")})});
    cache::Informer& informer = api.watch();
    ASSERT_TRUE(takes(api, {"list", "watch 5", "list", "watch 9"}));
    EXPECT_THAT(api.changes(), ElementsAre("add a@4"));
    EXPECT_THAT(names(informer.store().list("")), ElementsAre("a@4"));
  }
}

TEST(Watch, ResumesWithNoListAfterA401OrACutInTheMiddleOfAnEvent) {
  ScriptedApi api;
  api.script({page("5", {}), refuse(status(401, "Unauthorized")), [](Exchange& exchange) {
                exchange.start_chunked();
                exchange.send_chunk(event("ADDED", pod("a", "6")) +
                                    event("ADDED", pod("b", "7")).substr(0, 40));
                exchange.cut();
              }});
  api.watch();
  ASSERT_TRUE(takes(api, {"list", "watch 5", "watch 5", "watch 6"}));
  EXPECT_THAT(api.changes(), ElementsAre("add a@6"));
}

TEST(Watch, IsReplacedWhenItGoesSilentPastItsTimeout) {
  cache::WatchTiming timing = ScriptedApi::quick_timing();
  EXPECT_EQ(timing.grace, 5s);
  timing.timeout = 1s;
  timing.grace = 50ms;
  ScriptedApi api(timing);
  api.script({page("5", {}), quiet_watch(), events(event("ADDED", pod("missed", "6")))});
  api.watch();
  ASSERT_TRUE(takes(api, {"list", "watch 5", "watch 5", "watch 6"}));
  EXPECT_THAT(api.changes(), ElementsAre("add missed@6"));
}

TEST(Watch, ThatIsNeverAcceptedIsSentAgain) {
  cache::WatchTiming timing = ScriptedApi::quick_timing();
  EXPECT_EQ(std::exchange(timing.accept, 50ms), 60s);
  ScriptedApi api(timing);
  api.script({page("5", {})});
  api.watch();
  ASSERT_TRUE(eventually([&] { return api.steps(); }, testing::Contains("watch 5").Times(testing::Ge(2))));
  EXPECT_THAT(api.steps(), testing::Contains("list").Times(1));
}

TEST(Watch, ThatEndsAtOnceIsAFailureAndWaitsBeforeTheNextRound) {
  ScriptedApi patient({.backoff = {.first = 1h, .longest = 1h}, .shortest = 1h});
  patient.script({page("5", {}), events("")});
  patient.watch();
  ASSERT_TRUE(takes(patient, {"list", "watch 5"}));
  EXPECT_TRUE(consistently([&] { return patient.steps(); }, SizeIs(2), 200ms));
}

TEST(Backoff, AllowsAtMostEightRoundsInTheFirstMinuteAndResetsAfterTwo) {
  for (int trial = 0; trial < 100; ++trial) {
    os::Backoff backoff(cache::WatchTiming().backoff);
    int rounds = 0;
    os::Instant now;
    for (; now < os::Instant(1min); ++rounds) now += backoff.after_failure(now);
    EXPECT_LE(rounds, 8);
    for (int i = 0; i < 100; ++i) now += backoff.after_failure(now);
    const os::Duration longest = backoff.after_failure(now);
    EXPECT_TRUE(longest >= 30s && longest <= 60s);
    EXPECT_LE(backoff.after_failure(now + 2min), 1600ms);
  }
}

TEST(Watch, DeliversFiftyMebibytesOnceAndInOrderOnOneConnection) {
  constexpr int count = 97;
  std::vector<std::string> expected;
  for (int i = 2; i < count + 2; ++i) expected.push_back(concat(i == 2 ? "add" : "update", " a@", i));
  ScriptedApi api;
  api.script({page("1", {}), [](Exchange& exchange) {
                exchange.start_chunked();
                std::string unsent;
                for (int i = 2; i < count + 2; ++i) {
                  std::string line = event("MODIFIED", pod("a", concat(i)));
                  // White space is as long on the wire as data, and quicker to read under a sanitizer.
                  unsent += line.insert(1, i == 9 ? 2U << 20U : 512U << 10U, ' ');
                  const std::size_t cut = i % 3 == 0 ? 0 : unsent.size() - static_cast<std::size_t>(i);
                  if (cut > 0) exchange.send_chunk(std::string_view(unsent).substr(0, cut));
                  unsent.erase(0, cut);
                }
                exchange.send_chunk(unsent);
                exchange.hang();
              }});
  api.watch();
  EXPECT_TRUE(eventually([&] { return api.changes(); }, expected, 5min));
  EXPECT_THAT(api.steps(), ElementsAre("list", "watch 1"));
}

TEST(Relist, FindsWhatWasDeletedOrRecreatedDuringADisconnection) {
  ScriptedApi api;
  api.script({page("5", {owned(pod("gone", "1"), "x"), owned(pod("reborn", "2", "old"), "y")}),
              refuse(status(410, "Expired")), page("9", {owned(pod("reborn", "8", "new"), "z")})});
  api.watch();
  EXPECT_TRUE(eventually([&] { return api.changes(); },
                         ElementsAre("add gone@1 of x", "add reborn@2 of y", "delete gone@1 of x",
                                     "delete reborn@2 of y", "add reborn@8 of z")));
}

TEST(Relist, EmptiesTheCacheOnlyWhenDiscoveryConfirmsThatItsKindIsGone) {
  const Script proxy_page = [](Exchange& one) { one.reply(404, "<html>", {{"Content-Type", "text/html"}}); };
  ScriptedApi api;
  api.script({page("5", {pod("a", "4")}), proxy_page, proxy_page, refuse(status(404, "NotFound")),
              page("6", {pod("a", "4")})});
  cache::Informer& informer = api.watch();
  ASSERT_TRUE(takes(api, {"list", "watch 5", "list", "list", "list", "watch 6"}));
  EXPECT_THAT(api.changes(), ElementsAre("add a@4"));
  EXPECT_FALSE(informer.health().problem());

  api.set_serves_pods(false);
  api.script({refuse(status(404, "NotFound")), page("8", {pod("b", "7")})});
  EXPECT_TRUE(eventually([&] { return api.changes(); }, ElementsAre("add a@4", "delete a@4")));
  api.set_serves_pods(true);
  EXPECT_TRUE(eventually([&] { return api.changes(); }, ElementsAre("add a@4", "delete a@4", "add b@7")));
  EXPECT_EQ(cache::WatchTiming().poll, 10s);
}

TEST(Relist, FollowsAnInterruptedWatchIfTheServerIsBehindIt) {
  ScriptedApi api;
  api.set_current_version(3);
  api.script({page("50", {pod("lost", "40")}),
              [](Exchange& exchange) {
                exchange.start_chunked();
                exchange.cut();
              },
              page("3", {pod("old", "2")})});
  api.watch();
  ASSERT_TRUE(takes(api, {"list", "watch 50", "list", "watch 3"}));
  EXPECT_THAT(api.changes(), ElementsAre("add lost@40", "delete lost@40", "add old@2"));
}

TEST(Relist, EndsASilentWatchOnRequestButOnlyIfItsListIsOlder) {
  ScriptedApi api;
  const os::Instant before = os::Clock::now();
  api.script({page("5", {}), quiet_watch()});
  cache::Informer& informer = api.watch();
  ASSERT_TRUE(takes(api, {"list", "watch 5"}));
  ASSERT_TRUE(eventually([&] { return api.unserved_steps(); }, 0U));
  api.factory().relist_if_older_than(before);
  EXPECT_TRUE(informer.wait_until_synced(no_limit, before));

  const os::Instant after = os::Clock::now();
  EXPECT_FALSE(informer.wait_until_synced(no_limit.within(0s), after));
  api.script({page("9", {pod("a", "8")})});
  api.factory().relist_if_older_than(after);
  EXPECT_TRUE(informer.wait_until_synced(no_limit, after));
  EXPECT_THAT(names(informer.store().list("")), ElementsAre("a@8"));
  EXPECT_TRUE(takes(api, {"list", "watch 5", "list", "watch 9"}));
}

TEST(Resync, AnnouncesEveryObjectAgainWithNoList) {
  cache::WatchTiming timing = ScriptedApi::quick_timing();
  EXPECT_EQ(std::exchange(timing.resync, 1ns), 10h);
  ScriptedApi api(timing);
  api.script({page("5", {}), events(event("ADDED", pod("a", "6")))});
  api.watch();
  ASSERT_TRUE(takes(api, {"list", "watch 5", "watch 6"}));
  EXPECT_THAT(api.changes(), ElementsAre("add a@6", "update a@6"));
}

TEST(InformerFactory, OneGroupFailingOrMissingBlocksNoOther) {
  ScriptedApi api;
  const auto broken = api.factory().acquire({"broken.test/v1", "Widget"});
  const auto missing = api.factory().acquire({"missing.test/v1", "Widget"});
  ASSERT_TRUE(api.server().wait_for_requests(6));
  api.script({page("5", {pod("a", "4")})});
  EXPECT_TRUE(api.watch().wait_until_synced(no_limit));
  EXPECT_FALSE(broken->synced());
  EXPECT_FALSE(missing->synced());
}

TEST(InformerFactory, HangingListsAndABlockedHandlerHoldUpNoOtherNamespace) {
  const Script by_namespace = [](Exchange& exchange) {
    if (exchange.request().path.find("/namespaces/hangs") != std::string::npos) return exchange.hang();
    if (exchange.request().parameter("watch").empty()) return page("1", {})(exchange);
    exchange.start_chunked();
    exchange.send_chunk(event("ADDED", pod("a", "2")));
    exchange.hang();
  };
  ScriptedApi api;
  cache::InformerFactory factory(api.client(), api.discovery(), {}, {.per_queue = 1, .slow_after = 1ms});
  const cache::MultiNamespaceCache hanging(factory, {"v1", "Pod"}, only({"hangs1", "hangs2", "hangs3"}));
  std::latch entered(1);
  std::latch released(1);
  const auto blocked = factory.acquire({"v1", "Pod", "blocked"});
  const os::Cleanup subscription = blocked->subscribe([&](const cache::Change&) {
    entered.count_down();
    released.wait();
  });
  api.script(std::vector(7, by_namespace));
  entered.wait();

  const auto other = factory.acquire({"v1", "Pod", "other"});
  EXPECT_TRUE(eventually([&] { return names(other->store().watched()); }, ElementsAre("a@2")));
  released.count_down();
}

TEST(InformerFactory, SharesOneWatchAndStopsItWithItsLastUser) {
  std::atomic<bool> watch_closed = false;
  ScriptedApi api;
  api.script({page("5", {pod("a", "4")}), [&](Exchange& exchange) {
                quiet_watch()(exchange);
                watch_closed = true;
              }});
  auto first = api.factory().acquire({.api_version = "v1", .kind = "Pod", .labels = "a,b=c"});
  ASSERT_TRUE(takes(api, {"list", "watch 5"}));
  auto second = api.factory().acquire({.api_version = "v1", .kind = "Pod", .labels = "b == c, a"});
  EXPECT_EQ(first, second);

  std::vector<cache::Change> replayed;
  static_cast<void>(second->subscribe([&](const cache::Change& change) { replayed.push_back(change); }));
  EXPECT_THAT(describe(replayed), ElementsAre("add a@4"));
  EXPECT_TRUE(replayed.at(0).background);

  first.reset();
  EXPECT_FALSE(watch_closed);
  second.reset();
  EXPECT_TRUE(eventually([&] { return watch_closed.load(); }));
}

TEST(MultiNamespaceCache, WatchesEachNamespaceAndKnowsNothingOfOthers) {
  const Script by_namespace = [](Exchange& exchange) {
    const std::string ns(split(exchange.request().path, '/').at(4));
    Json object = pod(ns, "1");
    object.edit("metadata").set("namespace", ns);
    if (exchange.request().parameter("watch").empty())
      page("1", {object})(exchange);
    else
      quiet_watch()(exchange);
  };
  ScriptedApi api;
  api.script(std::vector(4, by_namespace));
  const cache::MultiNamespaceCache view(api.factory(), {"v1", "Pod"}, only({"b", "a"}));
  ASSERT_TRUE(view.wait_until_synced(no_limit));
  const cache::MultiNamespaceCache::Index index(
      view, [](const json::Object&) { return std::vector<std::string>{"x"}; });
  EXPECT_THAT(names(view.list("")), ElementsAre("a@1", "b@1"));
  EXPECT_THAT(names(index.lookup("x")), ElementsAre("a@1", "b@1"));
  EXPECT_EQ(view.get({"b", "a"}), nullptr);
  EXPECT_THAT(refusal([&] { static_cast<void>(view.get({"c", "a"})); }),
              HasSubstr("not watched in namespace \"c\""));
}

TEST(MultiNamespaceCache, FollowsASelectorWithItsIndexesAndHandlersAndReportsNoDeletion) {
  std::atomic<bool> lists_namespaces = false;
  ScriptedServer server([&](Exchange& exchange) {
    const std::string& path = exchange.request().path;
    if (path == "/api/v1") {
      exchange.reply(200, R"({"resources":[{"name":"pods","kind":"Pod","namespaced":true},
                                           {"name":"namespaces","kind":"Namespace"}]})");
    } else if (!exchange.request().parameter("watch").empty()) {
      quiet_watch()(exchange);
    } else if (path == "/api/v1/namespaces") {
      while (!lists_namespaces && !exchange.closed(1ms)) {
      }
      page("1", {yaml("metadata: {name: a}"), yaml("metadata: {name: b}")})(exchange);
    } else {
      const std::string ns(split(path, '/').at(4));
      page("1", {{{"metadata", {{"namespace", ns}, {"name", ns}, {"resourceVersion", "1"}}}}})(exchange);
    }
  });
  api::Client client({.server = server.url()});
  api::Discovery discovery(client);
  cache::InformerFactory factory(client, discovery);
  const cache::NamespaceScope scope(factory, "team=a");
  cache::MultiNamespaceCache view(factory, {"v1", "Pod"}, scope);
  const cache::MultiNamespaceCache::Index index(
      view, [](const json::Object&) { return std::vector<std::string>{"x"}; });
  std::vector<cache::Change> changes;
  const os::Cleanup subscription = view.subscribe([&](const cache::Change& change) {
    EXPECT_THAT(index.lookup("x"), testing::Contains(change.after));
    changes.push_back(change);
  });
  EXPECT_THAT([&] { return view.list(""); }, fails(Code::NotSynced, ""));

  lists_namespaces = true;
  ASSERT_TRUE(scope.wait_until_known(no_limit));
  view.set_namespaces({"a"});
  ASSERT_TRUE(view.wait_until_synced(no_limit));
  EXPECT_THAT(names(view.list("")), ElementsAre("a@1"));
  EXPECT_THAT([&] { return view.get({"b", "b"}); }, fails(Code::NotSynced, ""));
  EXPECT_THAT([&] { return index.lookup("x", "b"); }, fails(Code::NotSynced, ""));
  EXPECT_THAT([&] { return view.get({"c", "c"}); }, fails(Code::Invalid, "not watched"));

  view.set_namespaces({"b"});
  ASSERT_TRUE(view.wait_until_synced(no_limit));
  EXPECT_THAT(names(index.lookup("x")), ElementsAre("b@1"));
  EXPECT_THAT(describe(changes), ElementsAre("add a@1", "add b@1"));
  EXPECT_THAT(factory.informers(), SizeIs(2));
}

TEST(MultiNamespaceCache, LeavesOutAForbiddenNamespaceUnlessItIsNeededOrTheOnlyOne) {
  const Script forbids_b = [](Exchange& exchange) {
    if (exchange.request().path.find("/namespaces/b/") != std::string::npos)
      refuse(status(403, "Forbidden"))(exchange);
    else if (exchange.request().parameter("watch").empty())
      page("1", {pod("a", "1")})(exchange);
    else
      quiet_watch()(exchange);
  };
  ScriptedApi api;
  api.script(std::vector(1000, forbids_b));
  const cache::MultiNamespaceCache view(api.factory(), {"v1", "Pod"}, only({"a", "b"}));
  const auto unsynced = view.wait_until_synced(no_limit);
  EXPECT_THAT(unsynced, testing::Optional(ElementsAre(view.informers()[1])));
  EXPECT_THAT(names(view.list("", "a")), ElementsAre("a@1"));
  EXPECT_FALSE(view.problem("a").has_value());
  EXPECT_TRUE(view.problem("b").has_value());

  const cache::MultiNamespaceCache alone(api.factory(), {"v1", "Pod"}, only({"b"}));
  EXPECT_FALSE(alone.wait_until_synced(no_limit.within(50ms)).has_value());
  for (const auto& read : std::vector<std::function<void()>>{
           [&] { static_cast<void>(view.get({"b", "a"})); }, [&] { static_cast<void>(view.list("b")); },
           [&] { static_cast<void>(view.owned_by("uid", "b")); },
           [&] { static_cast<void>(alone.list("")); }}) {
    EXPECT_THAT(read, testing::Throws<Error>(testing::Property(&Error::code, Code::NotSynced)));
  }
}

}  // namespace
}  // namespace davit::test
