#include "client/object_client.hpp"

#include "support/scripted_api.hpp"

#include <davit/testing/checks.hpp>

#include <atomic>
#include <thread>

namespace davit::test {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;
using Verb = client::Operation::Verb;

const api::Resource pods{"", "v1", "Pod", "pods"};

TEST(Operation, NamesItsFieldManagerAndTheTypeOfItsPatch) {
  const auto request = [](Verb verb) {
    return client::to_request(pods,
                              {.verb = verb, .ns = "n", .name = "a", .body = "{}", .field_manager = "m"});
  };
  EXPECT_EQ(request(Verb::Create).path, "/api/v1/namespaces/n/pods");
  EXPECT_THAT(request(Verb::Update).query, ElementsAre(Pair("fieldManager", "m")));
  EXPECT_EQ(request(Verb::MergePatch).content_type, "application/merge-patch+json");
  EXPECT_EQ(request(Verb::JsonPatch).content_type, "application/json-patch+json");
  EXPECT_EQ(request(Verb::StrategicPatch).content_type, "application/strategic-merge-patch+json");
  EXPECT_EQ(request(Verb::Apply).content_type, "application/apply-patch+yaml");
  EXPECT_THAT(request(Verb::Apply).query, ElementsAre(Pair("fieldManager", "m"), Pair("force", "true")));
}

TEST(Operation, DeletesWithPreconditionsAndAnExplicitPolicy) {
  const api::Request request = client::to_request(
      pods, {.verb = Verb::Delete, .ns = "n", .name = "a", .dry_run = true, .uid = "u", .version = "4"});
  EXPECT_THAT(
      Json::parse(request.body),
      includes(yaml(
          "{propagationPolicy: Background, preconditions: {uid: u, resourceVersion: '4'}, dryRun: [All]}")));
}

TEST(ObjectClient, SendsNothingForAnEmptyNameOrNamespace) {
  ScriptedApi api;
  client::ObjectClient client(api.client(), api.discovery(), api.factory());
  refusal([&] { client.perform(pods, {.verb = Verb::Get, .ns = "n"}, {}); });
  refusal([&] { client.perform(pods, {.verb = Verb::Delete, .ns = "n"}, {}); });
  refusal([&] { client.perform(pods, {.verb = Verb::Create, .body = "{}"}, {}); });
  EXPECT_THAT(api.server().requests(), testing::IsEmpty());
}

TEST(ObjectClient, ReportsAnUnreadableReplyToAWriteAsAnUnknownOutcome) {
  ScriptedApi api;
  api.script({[](Exchange& exchange) { exchange.reply(201, R"({"metadata":"x"})"); }});
  client::ObjectClient client(api.client(), api.discovery(), api.factory());
  EXPECT_THAT(
      refusal([&] { client.perform(pods, {.verb = Verb::Create, .ns = "n"}, {}); }, Code::OutcomeUnknown),
      HasSubstr("cannot read the reply"));
}

TEST(ObjectClient, NeverPassesOnAProxysPageAsAVerdictOnTheObject) {
  ScriptedApi api;
  api.script({page("5", {pod("a", "4")}), [](Exchange& exchange) { exchange.hang(); }});
  cache::Informer& informer = api.watch();
  ASSERT_TRUE(eventually([&] { return api.unserved_steps(); }, 0U));
  client::ObjectClient client(api.client(), api.discovery(), api.factory());
  for (const int code : {400, 404, 409, 422}) {
    api.script({[code](Exchange& exchange) { exchange.reply(code, "<html>"); }});
    EXPECT_THAT([&] { client.perform(pods, {.verb = Verb::Delete, .ns = "n", .name = "a", .uid = "a"}, {}); },
                fails(Code::Unreachable, "a proxy may have answered"));
  }
  EXPECT_THAT(names(informer.store().list("")), ElementsAre("a@4"));
}

TEST(ObjectClient, ReportsAConflictOfADeleteAsSuchOnlyIfTheObjectWasReplaced) {
  ScriptedApi api;
  client::ObjectClient client(api.client(), api.discovery(), api.factory());
  const auto delete_when_the_uid_is = [&](std::string_view uid) {
    api.script({refuse(status(409, "Conflict")),
                [body = pod("a", "4", uid).dump()](Exchange& exchange) { exchange.reply(200, body); }});
    return error_from(
        [&] { client.perform(pods, {.verb = Verb::Delete, .ns = "n", .name = "a", .uid = "old"}, {}); });
  };
  EXPECT_TRUE(delete_when_the_uid_is("new").is_conflict());
  EXPECT_FALSE(delete_when_the_uid_is("old").is_conflict());
}

TEST(ObjectClient, WaitsForTheEventWhenVersionsHaveNoOrder) {
  std::atomic<bool> released = false;
  ScriptedApi api;
  api.script({page("abc", {}), [&](Exchange& exchange) {
                exchange.start_chunked();
                while (!released && !exchange.closed(2ms)) continue;
                exchange.send_chunk(event("ADDED", pod("a", "abd")));
                exchange.hang();
              }});
  cache::Informer& informer = api.watch();
  ASSERT_TRUE(eventually([&] { return api.steps(); }, ElementsAre("list", "watch abc")));
  ASSERT_TRUE(eventually([&] { return api.unserved_steps(); }, 0U));

  api.script({[](Exchange& exchange) { exchange.reply(201, pod("a", "abd").dump()); }});
  std::atomic<bool> returned = false;
  std::jthread writer([&] {
    client::ObjectClient(api.client(), api.discovery(), api.factory())
        .perform(pods, {.verb = Verb::Create, .ns = "n"}, {});
    EXPECT_NE(informer.store().get({"n", "a"}), nullptr);
    returned = true;
  });
  EXPECT_TRUE(consistently([&] { return returned.load(); }, false, 200ms));
  released = true;
}

}  // namespace
}  // namespace davit::test
