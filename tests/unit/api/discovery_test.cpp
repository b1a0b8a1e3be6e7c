#include "api/discovery.hpp"

#include "api/client.hpp"
#include "support/scripted_server.hpp"

#include <davit/testing/checks.hpp>

#include <gmock/gmock.h>

#include <atomic>
#include <future>
#include <latch>

namespace davit::api {
namespace {

using test::Exchange;
using test::fails;
using test::ScriptedServer;

const Resource pods{.version = "v1", .kind = "Pod", .plural = "pods"};
const Resource roles{
    .group = "rbac.io", .version = "v1", .kind = "Role", .plural = "roles", .namespaced = false};

constexpr std::string_view core_list = R"({"kind":"APIResourceList","resources":[
    {"name":"pods/status","kind":"Pod","namespaced":true},
    {"name":"pods","kind":"Pod","namespaced":true},
    {"name":"pods/eviction","kind":"Eviction","namespaced":true},
    {"name":"nodes","kind":"Node","namespaced":false}]})";
constexpr std::string_view mice_list = R"({"resources":[{"name":"mice","kind":"Mouse","namespaced":true}]})";
constexpr std::string_view not_found = R"({"kind":"Status","reason":"NotFound"})";

TEST(Paths, FollowTheGroupAndScope) {
  EXPECT_EQ(pods.collection_path(""), "/api/v1/pods");
  EXPECT_EQ(pods.object_path("a", "b", "status"), "/api/v1/namespaces/a/pods/b/status");
  EXPECT_EQ(roles.collection_path("ignored"), "/apis/rbac.io/v1/roles");
  EXPECT_EQ(roles.object_path("", "system:a b?c#d"), "/apis/rbac.io/v1/roles/system:a%20b%3Fc%23d");
  EXPECT_EQ(pods.api_version() + " " + roles.api_version(), "v1 rbac.io/v1");
}

TEST(Paths, ANameThatIsNotOneSegmentMakesNoPathAndSoNoRequest) {
  EXPECT_THAT([] { return pods.object_path("a", ""); }, fails(Code::Invalid, "the name is empty"));
  EXPECT_THAT([] { return pods.object_path("", "b"); }, fails(Code::Invalid, "needs a namespace"));
  for (const char* bad : {".", "..", "a/b", "a%2Fb"}) {
    EXPECT_THAT([&] { return pods.object_path("a", bad); }, fails(Code::Invalid, "the name"));
    EXPECT_THAT([&] { return pods.collection_path(bad); }, fails(Code::Invalid, "the namespace"));
    EXPECT_THAT([&] { return pods.object_path("a", "b", bad); }, fails(Code::Invalid, "the subresource"));
  }
}

TEST(Paths, DiscoveryListsAndWatchesGoUnderTheServersPrefix) {
  for (const char* prefix : {"/k8s/clusters/c1", "/k8s/clusters/c1/"}) {
    ScriptedServer server([](Exchange& exchange) { exchange.reply(200, core_list); });
    Client client({.server = server.url() + prefix});
    const std::string path = Discovery(client).resolve("v1", "Pod", {})->collection_path("");
    client.send({.path = path}, {});
    client.open({.path = path, .query = {{"watch", "true"}}}, {});
    const auto seen = server.requests();
    EXPECT_EQ(seen.at(0).target, "/k8s/clusters/c1/api/v1");
    EXPECT_EQ(seen.at(1).target, "/k8s/clusters/c1/api/v1/pods");
    EXPECT_EQ(seen.at(2).target, "/k8s/clusters/c1/api/v1/pods?watch=true");
  }
}

struct DiscoveryFixture {
  explicit DiscoveryFixture(test::Script script) : server(std::move(script)) {}

  ScriptedServer server;
  Client client{{.server = server.url()}};
  Discovery discovery{client};
};

TEST(Discovery, ReadsAGroupVersionOnceAndSkipsSubresources) {
  DiscoveryFixture fixture([](Exchange& exchange) { exchange.reply(200, core_list); });
  const auto pod = fixture.discovery.resolve("v1", "Pod", {});
  EXPECT_EQ(pod->plural, "pods");
  EXPECT_TRUE(pod->namespaced);
  EXPECT_FALSE(fixture.discovery.resolve("v1", "Node", {})->namespaced);
  EXPECT_EQ(fixture.server.requests().size(), 1);
  EXPECT_THAT([&] { fixture.discovery.resolve("v1", "Eviction", {}); },
              fails(Code::NoSuchKind, R"("Eviction" in "v1")"));
}

TEST(Discovery, NeverRemembersThatAKindIsMissing) {
  DiscoveryFixture fixture([](Exchange& exchange) {
    const std::size_t number = exchange.request().number;
    if (number == 0) return exchange.reply(404, not_found);
    return exchange.reply(200, number < 2 ? R"({"kind":"APIResourceList","resources":null})" : mice_list);
  });
  for (int i = 0; i < 2; ++i) {
    EXPECT_THAT([&] { fixture.discovery.resolve("zoo.io/v1", "Mouse", {}); },
                fails(Code::NoSuchKind, "Mouse"));
  }
  EXPECT_EQ(fixture.discovery.resolve("zoo.io/v1", "Mouse", {})->collection_path("a"),
            "/apis/zoo.io/v1/namespaces/a/mice");
}

TEST(Discovery, BelievesAPlain404OnlyIfTheListOfGroupsAgrees) {
  std::atomic<bool> lists_groups = true;
  DiscoveryFixture fixture([&](Exchange& exchange) {
    const std::string& path = exchange.request().path;
    if (lists_groups && path == "/api") return exchange.reply(200, R"({"versions":["v1"]})");
    if (lists_groups && path == "/apis")
      return exchange.reply(200, R"({"groups":[{"versions":[{"groupVersion":"zoo.io/v1"}]}]})");
    return exchange.reply(404, "404 page not found", {{"Content-Type", "text/plain"}});
  });
  for (const char* listed : {"v1", "zoo.io/v1"})
    EXPECT_THAT([&] { fixture.discovery.resolve(listed, "M", {}); },
                fails(Code::Unreachable, "although it lists"));
  for (const char* missing : {"v2", "zoo.io/v2", "farm.io/v1"})
    EXPECT_THAT([&] { fixture.discovery.resolve(missing, "M", {}); }, fails(Code::NoSuchKind, missing));
  lists_groups = false;
  EXPECT_THAT([&] { fixture.discovery.resolve("farm.io/v1", "M", {}); }, fails(Code::Refused, "404"));
}

TEST(Discovery, AFailingGroupIsNotAMissingKindAndAffectsNoOther) {
  DiscoveryFixture fixture([](Exchange& exchange) {
    const std::string& path = exchange.request().path;
    if (path == "/apis/login.io/v1") return exchange.reply(200, "<html>Sign in</html>");
    if (path == "/apis/odd.io/v1") return exchange.reply(200, "{}");
    return path == "/api/v1" ? exchange.reply(200, core_list) : exchange.reply(503);
  });
  EXPECT_THAT([&] { fixture.discovery.resolve("metrics.io/v1", "M", {}); }, fails(Code::Refused, "503"));
  EXPECT_THAT([&] { fixture.discovery.resolve("login.io/v1", "M", {}); },
              fails(Code::Failed, "GET /apis/login.io/v1: "));
  EXPECT_THAT([&] { fixture.discovery.resolve("odd.io/v1", "M", {}); },
              fails(Code::Failed, "not an APIResourceList"));
  EXPECT_EQ(fixture.discovery.resolve("v1", "Pod", {})->plural, "pods");
}

TEST(Discovery, ASlowAnswerBlocksNoOtherGroupAndDoesNotUndoAForget) {
  std::latch released(1);
  DiscoveryFixture fixture([&](Exchange& exchange) {
    if (exchange.request().number == 0) released.wait();
    if (exchange.request().number >= 2) return exchange.reply(404, not_found);
    return exchange.reply(200, exchange.request().path == "/api/v1" ? core_list : mice_list);
  });
  auto slow =
      std::async(std::launch::async, [&] { return fixture.discovery.resolve("zoo.io/v1", "Mouse", {}); });
  EXPECT_TRUE(fixture.server.wait_for_requests(1));
  EXPECT_EQ(fixture.discovery.resolve("v1", "Pod", {})->plural, "pods");
  fixture.discovery.forget("zoo.io/v1");
  fixture.discovery.forget("v1");
  released.count_down();
  EXPECT_EQ(slow.get()->plural, "mice");
  EXPECT_THAT([&] { fixture.discovery.resolve("zoo.io/v1", "Mouse", {}); }, fails(Code::NoSuchKind, ""));
  EXPECT_THAT([&] { fixture.discovery.resolve("v1", "Pod", {}); }, fails(Code::NoSuchKind, ""));
}

TEST(Discovery, RefusesAMalformedApiVersionWithoutAsking) {
  DiscoveryFixture fixture([](Exchange& exchange) { exchange.reply(404); });
  for (const char* bad : {"", "/v1", "apps/", "a/b/c", "../v1"}) {
    EXPECT_THAT([&] { fixture.discovery.resolve(bad, "Pod", {}); }, fails(Code::Invalid, "the API ")) << bad;
  }
  EXPECT_THAT(fixture.server.requests(), testing::IsEmpty());
}

}  // namespace
}  // namespace davit::api
