// Tests the guards that the host and the SDK apply to every plugin, so that a plugin's mistake loses no data.

#include "fixture.hpp"
#include "support/scripted_server.hpp"

#include <davit/text.hpp>

namespace davit::test {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

using Safety = HostTest;

TEST_F(Safety, AWriteFromAPartialCacheNeverWipesTheFieldsThatWereNotKept) {
  const Json dns = yaml("{name: dns, port: 53, protocol: UDP, targetPort: 5353}");
  const std::string services = concat("/api/v1/namespaces/", ns, "/services");
  for (const char* how : {"save", "confirm", "update", "fetch", "annotate"}) {
    cluster.create(services, {{"metadata", {{"name", how}, {"labels", {{"how", how}}}}},
                              {"spec", {{"ports", Json::array({dns})}}}});
  }
  const Host host(cluster, careless({{"mistake", "save-a-part"}}));
  EXPECT_TRUE(logs(host, "does not keep of spec.ports in the Service save: fetch the object first"));
  EXPECT_TRUE(logs(host, "in the Service confirm: fetch the object first"));
  EXPECT_TRUE(logs(host, "in the Service update: fetch the object first"));
  EXPECT_TRUE(eventually([&] { return cluster.get(services + "/fetch")["spec"]["ports"].size(); }, 2));
  EXPECT_TRUE(eventually(
      [&] { return cluster.get(services + "/annotate")["metadata"]["annotations"]["seen"]; }, "true"));
  for (const Json& service : cluster.list(services)) EXPECT_EQ(service["spec"]["ports"].item(0), dns);
  for (const Audited& request : host.requests())
    EXPECT_FALSE(request.verb == "get" && request.name == "annotate");
}

TEST_F(Safety, AMapperThatReadACacheBeforeItSyncedIsRunAgain) {
  create_map("early");
  const Host host(cluster, careless({{"mistake", "map-too-early"}}));
  ASSERT_TRUE(logs(host, "controller started"));
  create_map("deleted");
  cluster.remove(maps("deleted"));
  cluster.apply(crd("Latecomer", "latecomers"));
  EXPECT_TRUE(logs(host, "reconciled early"));
  EXPECT_TRUE(logs(host, "reconciled deleted"));
}

TEST_F(Safety, AReferenceIntoATemporaryObjectLastsUntilTheReconcileEnds) {
  create_map("one", yaml("data: {a: hello}"));
  EXPECT_TRUE(logs(Host(cluster, careless({{"mistake", "dangle"}})), "saw hello hello one"));
}

TEST_F(Safety, TheSeriesOfADeletedNamespaceGoAndOthersStay) {
  HostOptions options = careless({{"mistake", "count-by-namespace"}});
  options.config.erase("cluster");
  const std::string to_delete = cluster.fresh_namespace();
  create_map("a");
  cluster.apply_yaml("{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}", to_delete);
  const Host host(cluster, options);
  const auto series_of = [&](const std::string& name) {
    return host.metric("careless_seen_total", {{"namespace", name}});
  };
  ASSERT_TRUE(eventually([&] { return series_of(to_delete) && series_of(ns); }));
  cluster.remove(maps("a"));
  cluster.remove("/api/v1/namespaces/" + to_delete);
  EXPECT_TRUE(eventually([&] { return series_of(to_delete); }, std::nullopt));
  EXPECT_EQ(series_of(ns), 1);
}

TEST_F(Safety, AWebhooksRequestsDoNotQueueBehindThoseOfReconciles) {
  const ScriptedServer silent([](Exchange& exchange) { exchange.hang(); });
  const Host host(cluster, careless({{"mistake", "hang"}}));
  const auto annotation = [&] {
    const std::string secrets = concat("/api/v1/namespaces/", ns, "/secrets?dryRun=All");
    return cluster.create(secrets, yaml("metadata: {name: a}"))["metadata"]["annotations"]["major"];
  };
  ASSERT_TRUE(eventually(annotation, "1"));
  create_map("busy", {{"data", {{"url", silent.url()}}}});
  ASSERT_TRUE(silent.wait_for_requests(32));
  EXPECT_EQ(annotation(), "1");
}

TEST_F(Safety, TheLimitOnAnAnswerHoldsForAPathOfTheApiServerToo) {
  trigger("read-too-much");
  EXPECT_TRUE(logs(Host(cluster, scripted_host()), "the response is longer than 8 bytes"));
}

TEST_F(Safety, AListOfLargeObjectsIsNeverHeldWhole) {
  for (int i = 0; i < 60; ++i)
    create_map(concat("large-", i), {{"data", {{"a", std::string(1'000'000, 'x')}}}});
  const Host host(cluster, careless({{"mistake", "keep-little"}}));
  ASSERT_TRUE(logs(host, "controller started"));
  EXPECT_LT(peak_mebibytes(host), 45);
}

TEST_F(Safety, AfterEtcdIsRestoredTheHostSaysSoAndListsAgain) {
  const Host host(cluster, careless({{"mistake", "loop"}}));
  const auto is_served = [&](const std::string& name) {
    create_map(name, yaml("data: {do: label}"));
    return eventually([&] { return cluster.get(maps(name))["metadata"]["labels"]["team"]; }, "red", 90s);
  };
  ASSERT_TRUE(is_served("before"));
  cluster.snapshot_etcd();
  for (int i = 0; i < 200; ++i) create_map(concat("lost-", i));
  ASSERT_TRUE(is_served("lost"));
  cluster.restore_etcd();
  EXPECT_TRUE(is_served("after"));
  EXPECT_THAT(host.log(), HasSubstr("resourceVersions have gone back"));
}

}  // namespace
}  // namespace davit::test
