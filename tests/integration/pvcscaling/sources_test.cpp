// Tests which sidecars and kubelets the plugin scrapes, and which of their stats it trusts.

#include "fixture.hpp"
#include "support/faulty_http_proxy.hpp"

#include <davit/time.hpp>

#include <algorithm>
#include <array>
#include <atomic>

namespace davit::test {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

using Sources = ScalingTest;

TEST_F(Sources, APodThatSharesItsAddressWithAnotherNamespaceIsToldSo) {
  apply_inspector();
  create_pvc("data");
  cluster.create(concat("/api/v1/namespaces/", other_ns, "/pods"), pod("app", {"data"}));
  cluster.patch(path("pods", other_ns + "/app/status"), {{"status", {{"podIP", fake_sidecar.ip()}}}});
  cluster.create(concat("/api/v1/namespaces/", other_ns, "/persistentvolumeclaims"),
                 {{"metadata", {{"name", "data"}}},
                  {"spec", cluster.get(path("persistentvolumeclaims", "data"))["spec"]}});
  set_pvc_status(other_ns + "/data", "{phase: Bound, capacity: {storage: 100Gi}}");
  fake_sidecar.set_usage("data", 10);
  run_pod(pod("app", {"data"}), fake_sidecar.ip());
  EXPECT_TRUE(eventually([&] { return status()["volumes"].dump(); }, HasSubstr("shares its IP address")));
}

TEST_F(Sources, ABadEntryAffectsNoOtherAndASidecarIsTrustedOnlyForItsOwnPvcs) {
  apply_inspector();
  for (const std::string_view name : {"failed", "impossible", "good", "foreign"}) create_pvc(name);
  fake_sidecar.set_entry("failed", "{error: input/output error, all_bytes: 100}");
  fake_sidecar.set_entry("impossible", "{all_bytes: 100, free_bytes: 101}");
  fake_sidecar.set_usage("good", 90);
  fake_sidecar.set_usage("foreign", 90);
  FakeSidecar neighbour;
  neighbour.set_usage("foreign", 10);
  run_pod(pod("neighbour", {"foreign"}), neighbour.ip());
  run_pod(pod("app", {"failed", "impossible", "good"}), fake_sidecar.ip());

  EXPECT_TRUE(grows_to("good", "120Gi"));
  force_three_polls();
  for (const std::string_view name : {"failed", "impossible", "foreign"})
    EXPECT_EQ(writes_to(name), 0U) << name;
  EXPECT_THAT(volume("failed"),
              includes(yaml("{state: NoData, message: 'the sidecar reports: input/output error'}")));
  EXPECT_EQ(status()["conditions"].item(1)["reason"], "NoData");
}

TEST_F(Sources, SidecarsThatHangOrSendInvalidResponsesAffectOnlyTheirOwnPvcs) {
  FakeSidecar healthy(true);
  healthy.set_usage("healthy", 100);
  fake_sidecar.set_usage("redirects", 100);
  const std::map<std::string, Script> faults{
      {"hangs", [](Exchange& exchange) { exchange.hang(); }},
      {"garbage", [](Exchange& exchange) { exchange.reply(200, "<html>"); }},
      {"endless",
       [](Exchange& exchange) {
         exchange.reply(200, std::string(2U << 20U, ' ') + R"([{"pvc_name":"endless","all_bytes":1}])");
       }},
      {"redirects", [&](Exchange& exchange) {
         exchange.reply(302, "", {{"Location", concat("http://", fake_sidecar.ip(), ":1251/disk")}});
       }}};
  std::array<FakeSidecar, 4> sidecars;
  apply_inspector("main", "{}", "pvcScaling: null");
  auto* sidecar = sidecars.begin();
  for (const auto& [name, fault] : faults) {
    create_pvc(name);
    sidecar->set_script(fault);
    run_pod(pod(name, {name}), sidecar++->ip());
  }
  create_pvc("healthy");
  run_pod(pod("healthy", {"healthy"}), healthy.ip());
  cluster.patch(path("pods", "healthy/status"),
                yaml("status: {conditions: [{type: Ready, status: 'False'}]}"));
  apply_inspector();

  EXPECT_TRUE(grows_to("healthy", "120Gi"));
  for (const auto& [name, fault] : faults) EXPECT_TRUE(reaches(name, "NoData")) << name;
  EXPECT_THAT(message_of("hangs"), HasSubstr("timed out"));
  EXPECT_THAT(host->metric("davit_pvcscaling_read_errors_total", {{"source", "Sidecar"}}),
              testing::Optional(testing::Ge(4)));
  EXPECT_EQ(fake_sidecar.scrape_count(), 0U);
}

TEST_F(Sources, StatsThatWereRequestedBeforeAPvcWasBoundDoNotSizeIt) {
  const auto cached_pvcs = [&] {
    const Json report = Json::parse(host->fetch("/status").body);
    std::int64_t count = 0;
    for (const Json& cache : report["caches"].items()) {
      if (cache["watch"].as_string().starts_with("PersistentVolumeClaim")) count += cache["objects"].as_int();
    }
    return count;
  };
  create_pvc("data");
  set_pvc_status("data", "{phase: Pending, capacity: null}");
  apply_inspector();
  fake_sidecar.set_usage("data", 90);
  run_pod(pod("app", {"data"}), fake_sidecar.ip());
  ASSERT_TRUE(reaches("data", "NotBound"));

  // One scrape is held until the PVC is bound, and then reports a larger volume than the PVC has.
  const auto is_held = std::make_shared<std::atomic<bool>>(false);
  fake_sidecar.set_script([is_held](Exchange& exchange) {
    *is_held = true;
    while (*is_held && !exchange.closed(5ms)) continue;
    const Json stats{{"pvc_name", "data"}, {"all_bytes", 120 * gi}, {"free_bytes", gi}};
    exchange.reply(200, Json::array({stats}).dump());
  });
  ASSERT_TRUE(eventually([&] { return is_held->load(); }));
  fake_sidecar.set_script({});
  set_pvc_status("data", "{phase: Bound, capacity: {storage: 100Gi}}");
  // Watch events arrive in order, so a cache that has this PVC has also seen the other one bound.
  create_pvc("later");
  ASSERT_TRUE(eventually(cached_pvcs, 2));
  *is_held = false;

  ASSERT_TRUE(eventually([&] { return request_of("data"); }, testing::Ne("100Gi")));
  EXPECT_EQ(request_of("data"), "120Gi");
}

TEST_F(Sources, APodIsScrapedWhenItGetsAnIpAndNotForOtherChanges) {
  apply_inspector("main", "{}", "pollInterval: 1h");
  ASSERT_TRUE(has_events("main", "PVCAutoScaleCollectUsage"));
  FakeSidecar unscraped;
  for (const std::string name : {"finished", "off"}) {
    create_pvc(name);
    cluster.create(path("pods"), pod(name, {name}));
  }
  cluster.create(path("pods"), pod("no-address", {"data"}));
  cluster.patch(path("pods", "off"), {{"metadata", {{"annotations", annotations("enabled: 'false'")}}}});
  for (const auto& [name, phase] : {std::pair("finished", "Succeeded"), {"off", "Running"}}) {
    cluster.patch(path("pods", concat(name, "/status")),
                  {{"status", {{"phase", phase}, {"podIP", unscraped.ip()}}}});
  }
  create_pvc("data");
  fake_sidecar.set_usage("data", 50);
  run_pod(pod("app", {"data"}), fake_sidecar.ip());
  ASSERT_TRUE(reaches("data", "OK"));

  const auto status_writes = [&] {
    return std::ranges::count(host->requests(), "poddiskinspectors/status", &Audited::resource);
  };
  const Json version = cluster.get(path("poddiskinspectors", "main"))["metadata"]["resourceVersion"];
  const auto before = status_writes();
  for (int i = 0; i < 100; ++i)
    cluster.patch(path("pods", "app"), {{"metadata", {{"labels", {{"count", concat(i)}}}}}});
  EXPECT_TRUE(consistently([&] { return fake_sidecar.scrape_count(); }, 1U, 500ms));
  // The audit log may have lacked one write when `before` was counted.
  EXPECT_LE(status_writes(), before + 1);
  EXPECT_EQ(cluster.get(path("poddiskinspectors", "main"))["metadata"]["resourceVersion"], version);
  EXPECT_EQ(unscraped.scrape_count(), 0U);
}

TEST_F(Sources, DeletingTheInspectorStopsTheScrapesAndChangesNothingElse) {
  apply_inspector();
  run_pod_with_full_pvcs({{"data", ""}});
  ASSERT_TRUE(reaches("data", "Resizing"));
  const auto objects = [&] {
    return Json::array(
        {cluster.get(path("pods", "app")), cluster.get(path("persistentvolumeclaims", "data"))});
  };
  const Json before = objects();
  cluster.remove(path("poddiskinspectors", "main"));
  ASSERT_TRUE(eventually([&] { return host->metric("davit_pvcscaling_state"); }, std::nullopt));
  EXPECT_TRUE(consistently([&] { return fake_sidecar.scrape_count(); }, fake_sidecar.scrape_count(), 2500ms));
  EXPECT_EQ(objects(), before);
}

TEST_F(Sources, AFailingKubeletAffectsOnlyThePvcsOfItsNode) {
  FaultyHttpProxy proxy(cluster);
  const auto is_proxied = [](const Received& request) {
    return request.path.ends_with("/proxy/stats/summary");
  };
  proxy.intercept(is_proxied, [this](Exchange& exchange) {
    Json volumes;
    for (const std::string_view name :
         {"on-down-node", "named", "selected", "second-scratch", "unselected"}) {
      volumes.push({{"pvcRef", {{"namespace", ns}, {"name", name}}},
                    {"capacityBytes", 100},
                    {"availableBytes", 10},
                    {"time", format_time(now())}});
    }
    const bool is_down = exchange.request().path.starts_with("/api/v1/nodes/down/");
    exchange.reply(is_down ? 503 : 200,
                   is_down ? "" : Json{{"pods", Json::array({{{"volume", volumes}}})}}.dump());
  });
  start({{"server", proxy.url()}});
  apply_inspector("main", "{}", "{source: Kubelet, claimSelector: {matchLabels: {tier: queue}}}");
  for (const std::string_view name : {"on-down-node", "named", "second-scratch", "unselected"})
    create_pvc(name);
  create_pvc("selected", "{}", "100Gi", "metadata: {labels: {tier: queue}}");
  cluster.create(path("pods"), pod("first", {"on-down-node"}, "{}", "nodeName: down"));
  Json second = pod("second", {"named"}, "{}", "nodeName: up");
  second.edit("spec").edit("volumes").push(
      yaml("{name: scratch, ephemeral: {volumeClaimTemplate: {spec: {accessModes: [ReadWriteOnce], "
           "resources: {requests: {storage: 1}}}}}}"));
  EXPECT_EQ(cluster.create(path("pods"), second)["spec"]["containers"].size(), 1U);
  cluster.create(path("pods"), pod("plain", {"selected", "unselected"},
                                   "{enabled: null, operator-name: null}", "nodeName: up"));

  for (const std::string_view name : {"named", "selected", "second-scratch"})
    EXPECT_TRUE(grows_to(name, "120Gi")) << name;
  EXPECT_TRUE(reaches("on-down-node", "NoData"));
  for (const std::string_view name : {"on-down-node", "unselected"})
    EXPECT_TRUE(grows_to(name, "100Gi")) << name;
  EXPECT_EQ(volume("unselected"), Json());
  host.reset();
}

TEST_F(Sources, TheStatusNamesTheMissingRbacPermissionForKubeletStats) {
  apply_inspector("main", "{}", "source: Kubelet");
  create_pvc("data");
  cluster.create(path("pods"), pod("app", {"data"}, "{}", "nodeName: somewhere"));
  EXPECT_TRUE(eventually([&] { return message_of("data"); }, HasSubstr("get nodes/proxy")));
  EXPECT_THAT(
      cluster.get(concat("/apis/rbac.authorization.k8s.io/v1/clusterroles/", ns, "-kubelet-stats"))["rules"],
      includes(yaml("[{resources: [nodes/proxy], verbs: [get]}]")));
}

}  // namespace
}  // namespace davit::test
