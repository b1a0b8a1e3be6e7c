#include "api/client.hpp"
#include "api/discovery.hpp"
#include "api/kubeconfig.hpp"

#include <davit/testing/checks.hpp>
#include <davit/testing/control_plane.hpp>
#include <davit/text.hpp>

#include <algorithm>
#include <filesystem>

namespace davit::api {
namespace {

using namespace std::chrono_literals;
using test::error_from;
using test::fails;
using test::includes;

class RealServer : public testing::Test {
 protected:
  static Json who_am_i(Cluster as) {
    const Request review{.method = Method::Post,
                         .path = "/apis/authentication.k8s.io/v1/selfsubjectreviews",
                         .body = R"({"apiVersion":"authentication.k8s.io/v1","kind":"SelfSubjectReview"})"};
    return Json::parse(Client(std::move(as)).send(review, {}))["status"]["userInfo"];
  }

  test::ControlPlane& plane = test::ControlPlane::shared();
  Cluster cluster = load_cluster({.kubeconfig = plane.admin_kubeconfig()});
  Client client{cluster};
  const std::string maps = concat("/api/v1/namespaces/", plane.fresh_namespace(), "/configmaps");
};

TEST_F(RealServer, UnderstandsOurImpersonation) {
  cluster.impersonation = {
      .user = "ann", .uid = "7", .groups = {"a", "b"}, .extra = {{"x.io/Scope %", {"1", "2"}}}};
  EXPECT_THAT(who_am_i(cluster),
              includes(test::yaml(R"({username: ann, uid: "7", groups: [a, b, "system:authenticated"],
                                                         extra: {"x.io/scope %": ["1", "2"]}})")));
}

TEST_F(RealServer, RefusesAnUnknownToken) {
  const Cluster unknown{
      .server = cluster.server, .certificate_authority = cluster.certificate_authority, .token = "unknown"};
  EXPECT_EQ(error_from([&] { who_am_i(unknown); }).reason(), "Unauthorized");
}

TEST_F(RealServer, DiscoveryGivesPluralsAndScopesThatWork) {
  Discovery discovery(client);
  EXPECT_EQ(discovery.resolve("v1", "Endpoints", {})->plural, "endpoints");
  const std::string path =
      discovery.resolve("rbac.authorization.k8s.io/v1", "ClusterRole", {})->object_path("", "a:b c?d");
  const Error absent = error_from([&] { client.send({.path = path}, {}); });
  EXPECT_TRUE(absent.is_not_found());
  EXPECT_EQ(absent.status()["details"]["name"], "a:b c?d");

  EXPECT_THAT([&] { discovery.resolve("apps/v1", "Scale", {}); }, fails(Code::NoSuchKind, "Scale"));
  EXPECT_THAT([&] { discovery.resolve("absent.test/v1", "Thing", {}); }, fails(Code::NoSuchKind, "Thing"));
}

TEST_F(RealServer, AWatchSeesALargeWriteAndTheWarningAboutItIsLogged) {
  const auto stream = client.open({.path = maps, .query = {{"watch", "true"}, {"resourceVersion", "0"}}},
                                  os::CancelScope().within(30s));
  const Json map{
      {"metadata", {{"name", "big"}}}, {"data", {{"k", std::string(900'000, 'x')}}}, {"surplus", 1}};
  testing::internal::CaptureStderr();
  client.send({.method = Method::Post, .path = maps, .body = map.dump()}, {});
  EXPECT_THAT(testing::internal::GetCapturedStderr(), testing::HasSubstr("surplus"));

  std::string event;
  while (!event.ends_with('\n')) {
    const std::string_view bytes = stream->read();
    ASSERT_FALSE(bytes.empty());
    event += bytes;
  }
  EXPECT_TRUE(Json::parse(event)["object"]["data"] == map["data"]);
}

TEST_F(RealServer, WatchesShareConnectionsUnlessHttp2IsDisabled) {
  const auto descriptors = [] {
    return std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {});
  };
  // Returns how many descriptors the watches need. Each must see an object that is created after it began.
  const auto descriptors_for = [&](int count, const std::string& disable_http2) {
    Client watcher(
        load_cluster({.kubeconfig = plane.admin_kubeconfig(), .environment = [&](const auto& name) {
                        return name == "DISABLE_HTTP2" ? disable_http2 : "";
                      }}));
    const std::string name = concat("seen-by-", count);
    const Request watch{
        .path = maps,
        .query = {{"watch", "true"}, {"resourceVersion", "0"}, {"fieldSelector", "metadata.name=" + name}}};
    const auto before = descriptors();
    std::vector<std::unique_ptr<Watch>> watches(static_cast<std::size_t>(count));
    for (auto& one : watches) one = watcher.open(watch, os::CancelScope().within(60s));
    plane.create(maps, {{"metadata", {{"name", name}}}});
    for (const auto& one : watches) EXPECT_THAT(one->read(), testing::HasSubstr("ADDED"));
    return descriptors() - before;
  };
  // This is more than the API server allows on one connection.
  EXPECT_LE(descriptors_for(300, ""), 10);
  EXPECT_GE(descriptors_for(20, "true"), 20);
}

TEST_F(RealServer, AWatchThatIsNotReadDelaysNoOtherAndLosesNothing) {
  constexpr int count = 4;
  const Request watch{.path = maps, .query = {{"watch", "true"}, {"resourceVersion", "0"}}};
  const auto unread = client.open(watch, os::CancelScope().within(60s));
  const auto read = client.open(watch, os::CancelScope().within(60s));
  // Together these are larger than a stream's window.
  for (int i = 0; i < count; ++i)
    plane.create(maps,
                 {{"metadata", {{"name", concat("m", i)}}}, {"data", {{"k", std::string(900'000, 'x')}}}});
  for (Watch* one : {read.get(), unread.get()}) {
    for (std::ptrdiff_t events = 0; events < count;) {
      const std::string_view bytes = one->read();
      ASSERT_FALSE(bytes.empty());
      events += std::ranges::count(bytes, '\n');
    }
  }
}

TEST_F(RealServer, ABodyPastItsLimitIsRejectedWithAKnownOutcome) {
  const Request huge{.method = Method::Post, .path = maps, .body = std::string(32 << 20, ' ')};
  EXPECT_EQ(error_from([&] { client.send(huge, {}); }).http_code(), 413);
  EXPECT_EQ(Json::parse(client.send({.path = maps}, {}))["kind"], "ConfigMapList");
}

TEST_F(RealServer, AResourceVersionFromTheFutureIsNotRetried) {
  int attempts = 0;
  Client counted(cluster, {.on_attempt = [&](std::string_view, int) { ++attempts; }});
  const Request list{.path = maps,
                     .query = {{"resourceVersion", "999999999"}, {"resourceVersionMatch", "NotOlderThan"}}};
  EXPECT_TRUE(error_from([&] { counted.send(list, {}); }).has_cause("ResourceVersionTooLarge"));
  EXPECT_EQ(attempts, 1);
}

}  // namespace
}  // namespace davit::api
