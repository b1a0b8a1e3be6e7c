#include "support/faulty_http_proxy.hpp"
#include "upkeep_fixture.hpp"

#include <atomic>

namespace davit::test {
namespace {

using Heartbeat = Upkeep;

// The heartbeat's period, its timeout and that of a health check are always 10 s, so one test shares the wait
// for them.
TEST_F(Heartbeat, OutlastsAStuckSyncAHungRequestAndADeletedLeaseWhileAHungContainerdIsRestarted) {
  DAVIT_REQUIRE(machine.has_program("containerd"), "containerd is not installed");
  machine.add_real_containerd(debian_config_toml);
  const std::string stopped = machine.property("containerd", "MainPID");
  machine.sh("kill -STOP $1", {stopped});
  const ScriptedServer kubelet([](Exchange& exchange) { exchange.reply(200); });

  const std::string holder = "gardener-node-agent-" + name;
  const Json old_owner{{"apiVersion", "v1"},
                       {"kind", "Node"},
                       {"name", name},
                       {"uid", "an-earlier-node"},
                       {"controller", true}};
  cluster.create("/apis/coordination.k8s.io/v1/namespaces/kube-system/leases",
                 {{"metadata", {{"name", holder}, {"ownerReferences", Json::array({old_owner})}}}});
  submit({.files = {yaml("{path: /etc/a, content: {secretRef: {name: never-answered, dataKey: a}}}")}});
  std::atomic<int> updates = 0;
  FaultyHttpProxy proxy(cluster, name, name);
  proxy.swallow([&](const Received& request) {
    return request.path.ends_with("/never-answered") || (request.method == "PUT" && ++updates == 1);
  });
  start_jobs(concat("{jobs: [heartbeat, health], healthPeriod: 1s, healthGrace: 5s, kubeletHealthURL: '",
                    kubelet.url(), "'}"),
             proxy.url());

  const Json spec{{"holderIdentity", holder}, {"leaseDurationSeconds", 40}};
  const auto lease = [&] { return cluster.get(heartbeat_path()); };
  ASSERT_TRUE(eventually(lease, includes({{"spec", spec}})));
  const Json renewed = lease();
  // The API server does not let the agent change an owner, because the agent may not delete Leases.
  EXPECT_EQ(renewed["metadata"]["ownerReferences"], Json::array({old_owner}));

  cluster.remove(heartbeat_path());
  ASSERT_TRUE(eventually(lease, includes({{"spec", spec}})));
  const Json owner = Json(old_owner).set("uid", cluster.get(node_path())["metadata"]["uid"]);
  EXPECT_EQ(lease()["metadata"]["ownerReferences"], Json::array({owner}));
  EXPECT_GT(lease()["spec"]["renewTime"].as_string(), renewed["spec"]["renewTime"].as_string());
  EXPECT_THAT(proxy.requests(), Contains(testing::Field(&Received::path, HasSubstr("/never-answered"))));
  EXPECT_EQ(applied(), "");

  await_event("containerd", "Normal containerd is healthy again");
  EXPECT_THAT(events("containerd"), Contains(AllOf(HasSubstr("Warning Restarting containerd.service"),
                                                   HasSubstr("DEADLINE_EXCEEDED")))
                                        .Times(1));
  EXPECT_NE(machine.property("containerd", "MainPID"), stopped);
}

TEST_F(Heartbeat, BeginsWhenTheNodeIsCreated) {
  cluster.remove(node_path());
  start_jobs("jobs: [heartbeat]");
  await_first_run("nodeagent-heartbeat");
  EXPECT_THAT(host->requests(), Not(Contains(testing::Field(&Audited::resource, "leases"))));

  add_node(name);
  EXPECT_TRUE(eventually([&] { return cluster.get(heartbeat_path())["spec"].contains("renewTime"); }));
}

}  // namespace
}  // namespace davit::test
