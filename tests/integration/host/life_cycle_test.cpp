// Tests starting, probing and stopping the real host.

#include "fixture.hpp"
#include "support/faulty_http_proxy.hpp"

#include <davit/text.hpp>

namespace davit::test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::Each;
using testing::Field;
using testing::Ge;
using testing::HasSubstr;
using testing::Not;
using testing::Optional;

using LifeCycle = HostTest;

TEST_F(LifeCycle, ServesProbesAndTheMetricsThatDashboardsExpect) {
  const Host host(cluster, scripted_host());
  trigger("nothing");
  ASSERT_TRUE(logs(host, "did nothing"));
  EXPECT_EQ(host.fetch("/healthz").body, "ok");
  EXPECT_THAT(host.fetch("/readyz?verbose").body, HasSubstr("[+]plugins ok\n"));
  EXPECT_EQ(host.fetch("/other").status, 404);

  EXPECT_EQ(host.metric("leader_election_master_status", {{"name", ns}}), 1);
  EXPECT_EQ(host.metric("controller_runtime_max_concurrent_reconciles", {{"controller", "scripted"}}), 10);
  EXPECT_THAT(host.metric("rest_client_requests_total", {{"code", "201"}, {"method", "POST"}}),
              Optional(Ge(1)));
  for (const std::string_view name :
       {"depth", "adds_total", "retries_total", "queue_duration_seconds_count", "work_duration_seconds_count",
        "unfinished_work_seconds", "longest_running_processor_seconds"}) {
    EXPECT_TRUE(host.metric(concat("workqueue_", name), {{"name", "scripted"}, {"controller", "scripted"}}))
        << name;
  }
}

TEST_F(LifeCycle, StopsInOrderAndLogsEveryLineAsJson) {
  Host host(cluster, scripted_host("log: {format: json, level: debug}"));
  ASSERT_TRUE(logs(host, "controller started"));
  EXPECT_EQ(host.stop(SIGINT), 0);

  const std::string log = host.log();
  std::vector<std::string> messages;
  for (const std::string_view line : split(trim(log), '\n')) {
    const Json record = Json::parse(line);
    EXPECT_TRUE(record.contains("time") && record.contains("level")) << line;
    messages.emplace_back(record["msg"].as_string());
  }
  EXPECT_THAT(join(messages, ","),
              testing::ContainsRegex("task cancelled,.*released the lease,.*scripted stopped,.*stopped$"));
}

TEST_F(LifeCycle, RetriesAnUnreachableServerWhileStayingAlive) {
  HostOptions options = scripted_host("plugins: {sandbox: {}}");
  const std::string address = concat("127.0.0.1:", free_port());
  options.cluster = {{"server", "https://" + address}};
  Host host(cluster, options);
  EXPECT_TRUE(logs(host, concat("cannot connect to ", address, ": Connection refused")));
  EXPECT_TRUE(logs(host, "cannot acquire the lease; still trying"));
  EXPECT_TRUE(logs(host, "cannot install a CRD; still trying"));
  EXPECT_TRUE(eventually([&] { return host.metric("rest_client_requests_total", {{"code", "<error>"}}); },
                         Optional(Ge(15))));
  EXPECT_EQ(host.fetch("/healthz").status, 200);
  EXPECT_EQ(host.stop(), 0);
}

TEST_F(LifeCycle, StopsWhileTheServerAnswersNothing) {
  FaultyHttpProxy proxy(cluster);
  proxy.swallow([](const Received&) { return true; });
  HostOptions options = scripted_host();
  options.cluster = {{"server", proxy.url()}};
  Host host(cluster, options);
  ASSERT_TRUE(eventually([&] { return proxy.requests().size(); }, Ge(2U)));
  EXPECT_EQ(host.stop(), 0);
}

TEST_F(LifeCycle, APluginCanAskForShutdown) {
  const Host host(cluster, scripted_host());
  trigger("shut-down");
  EXPECT_EQ(host.process().wait(), 0);
  EXPECT_THAT(host.log(), AllOf(HasSubstr("as told"), HasSubstr("scripted stopped")));
}

TEST_F(LifeCycle, AFailedStartEndsTheHostAndItsTasksWithoutAStop) {
  const Scratch directory;
  Json config =
      scripted_host(
          "{version: 1, admin: {listen: '127.0.0.1:0'}, plugins: {scripted: {config: {fail: start}}}}")
          .config;
  const Finished finished = run_davit({"run", "--config", directory.write("config.yaml", config.dump()),
                                       "--kubeconfig", cluster.admin_kubeconfig()});
  EXPECT_EQ(finished.status, 1);
  EXPECT_THAT(finished.err, AllOf(HasSubstr("plugin scripted: start failed: told to fail"),
                                  HasSubstr("task cancelled"), Not(HasSubstr("scripted stopped"))));
}

TEST_F(LifeCycle, AStuckReconcileEndsTheHostAtItsBudgetOrASecondSignalWithoutARelease) {
  create_map("stuck", yaml("data: {do: linger, until: /nowhere}"));
  for (const bool second_signal : {false, true}) {
    Host host(cluster, scripted_host(second_signal ? "shutdownTimeout: 1h" : "shutdownTimeout: 500ms"));
    ASSERT_TRUE(logs(host, "lingering"));
    host.process().signal(SIGTERM);
    ASSERT_TRUE(logs(host, "cancelled"));
    if (second_signal) host.process().signal(SIGTERM);
    EXPECT_EQ(host.process().wait(), 1);
    EXPECT_THAT(host.log(), AllOf(HasSubstr(second_signal ? "a second signal" : "longer than 500ms"),
                                  Not(HasSubstr("scripted stopped"))));
    EXPECT_NE(cluster.get(lease_path())["spec"]["holderIdentity"], "");
    cluster.remove(lease_path());
  }
}

TEST_F(LifeCycle, TakesNoLeaseWhenNoControllerNeedsOne) {
  const Host host(cluster, scripted_host("plugins: {scripted: {config: {everywhere: true}}}"));
  trigger("nothing");
  ASSERT_TRUE(logs(host, "did nothing"));
  EXPECT_THAT(host.requests(), Each(Field(&Audited::resource, Not("leases"))));
}

TEST_F(LifeCycle, InstallsAndUpdatesItsOwnCrdButNeverAnothers) {
  const std::string path =
      "/apis/apiextensions.k8s.io/v1/customresourcedefinitions/sandboxes.agents.x-k8s.io";
  const Json outdated = yaml(
      "{metadata: {annotations: {davit/checksum: older, theirs: kept}}, spec: {names: {shortNames: [old]}}}");
  Host host(cluster,
            scripted_host("{leaderElection: {enabled: false}, plugins: {scripted: null, sandbox: {}}}"));
  ASSERT_TRUE(logs(host, "controller started"));
  host.start();
  ASSERT_TRUE(logs(host, "controller started"));
  EXPECT_THAT(host.requests(), Contains(testing::Property(&Audited::is_write, true)).Times(1));

  host.stop();
  cluster.patch(path, outdated);
  host.start();
  ASSERT_TRUE(logs(host, "updated a CRD"));
  EXPECT_THAT(
      cluster.get(path),
      includes(yaml("{metadata: {annotations: {theirs: kept}}, spec: {names: {shortNames: [sandbox]}}}")));

  host.stop();
  cluster.patch(path, outdated);
  cluster.patch(path, yaml("metadata: {labels: {davit/host: another}}"));
  host.start();
  ASSERT_TRUE(logs(host, "another installer owns"));
  EXPECT_THAT(cluster.get(path), includes(outdated));
}

}  // namespace
}  // namespace davit::test
