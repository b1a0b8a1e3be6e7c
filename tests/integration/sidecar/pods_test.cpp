// Tests how the Atomix controllers set up a Pod's broker and drivers, and keep them up to date.

#include "atomix_fixture.hpp"
#include "support/scripted_server.hpp"

#include <davit/base64.hpp>

namespace davit::test {
namespace {

using namespace std::chrono_literals;
using testing::Contains;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::SizeIs;

TEST_F(Atomix, APodWaitsForItsStoreAndIsThenSetUpByThreeCalls) {
  prepare();
  report("db", 2, "partitions: [{id: 1, replicas: []}]");
  ASSERT_TRUE(eventually([&] { return cluster.get(path("stores", "db"))["status"]; },
                         includes(yaml("{ready: false, partitions: 1}"))));
  const Json plain = cluster.create(path("pods"), pod("null", "metadata: {name: plain}"));
  const Json uid = run("app", ip)["metadata"]["uid"];
  const Json store_uid = cluster.get(path("stores", "db"))["metadata"]["uid"];
  ASSERT_TRUE(is(concat("{status: 'False', reason: WaitingForAgent, message: Waiting for ", ns, "/app.",
                        store_uid.as_string(), " agent}")));
  ASSERT_TRUE(eventually([&] { return list("agents"); },
                         ElementsAre(includes(yaml("status: {containerID: d1, ready: false}")))));
  EXPECT_THAT(sidecars.methods(), IsEmpty());

  report("db", 3);
  ASSERT_TRUE(settles());
  const auto calls = sidecars.calls();
  ASSERT_THAT(sidecars.methods(), ElementsAre("StartAgent", "CreateProxy", "RegisterPrimitive"));
  EXPECT_THAT((std::array{calls[0].port, calls[1].port, calls[2].port}), ElementsAre(5680, 55680, 5678));
  EXPECT_EQ(calls[0].request, yaml(concat("{agent_id: {namespace: ", ns,
                                          R"(, name: db}, address: {port: 55680}, config: {protocol: {
    replicas: [{id: r1, node_id: n1, host: db-0, api_port: 5678, extra_ports: {raft: 5679}}],
    partitions: [{partition_id: 1, replicas: [r1], host: db, api_port: 5677, read_replicas: [r2]}]}}})")));
  const std::string id = concat("{id: {namespace: ", ns, ", name: carts, type: Map}}");
  EXPECT_EQ(calls[1].request, yaml(concat("{proxy_id: ", id, ", options: {read: true, write: true, config: '",
                                          encode_base64(R"({"cache":100})"), "'}}")));
  EXPECT_EQ(calls[2].request,
            yaml(concat("{primitive_id: ", id, ", address: {host: 127.0.0.1, port: 55680}}")));

  const Json agent = list("agents").at(0);
  EXPECT_EQ(agent["metadata"]["labels"], Json({{"pod", uid}, {"store", store_uid}}));
  EXPECT_THAT(
      agent,
      includes(
          yaml("{metadata: {finalizers: [agent], ownerReferences: [{kind: Pod}]}, status: {revision: 3}}")));
  EXPECT_THAT(list("proxies").at(0)["metadata"],
              includes({{"labels", {{"pod", uid}, {"agent", agent["metadata"]["uid"]}}}}));
  EXPECT_TRUE(
      eventually([&] { return list("events"); },
                 Contains(includes(yaml("{reason: RegisteredPrimitive, source: {component: atomix}}")))));
  EXPECT_EQ(cluster.get(path("pods", "plain")), plain);
}

TEST_F(Atomix, EachStoreGetsItsOwnPortAndAHostThatRestartsChangesNothing) {
  prepare();
  add_store("other");
  report("other", 1);
  add("Map", "orders", "spec: {store: {name: other}}");
  add("Map", "unwanted", "spec: {store: {name: db, namespace: not-watched}}");
  run("app", ip);
  ASSERT_TRUE(settles(2));
  EXPECT_THAT(list("agents"), testing::UnorderedElementsAre(includes(yaml("spec: {port: 55680}")),
                                                            includes(yaml("spec: {port: 55681}"))));
  ASSERT_TRUE(becomes_idle());

  const auto writes = [&] {
    return std::ranges::count_if(host->requests(), [&](const Audited& request) {
      return request.is_write() && request.ns == ns && request.resource != "events";
    });
  };
  host->stop();
  const auto before = writes();
  sidecars.clear();
  host->start();
  ASSERT_TRUE(becomes_idle());
  EXPECT_TRUE(consistently(writes, before, 300ms));
  EXPECT_THAT(sidecars.methods(), IsEmpty());
}

TEST_F(Atomix, ANewRevisionIsSentAndAnAgentThatWasLostIsStartedAgainWithItsProxies) {
  prepare();
  run_until_ready();
  report("db", 2, "replicas: [{id: r9, host: db-9, port: 1, ready: true}]");
  ASSERT_TRUE(receives({"ConfigureAgent"}));
  EXPECT_THAT(sidecars.calls()[0].request, includes(yaml("config: {protocol: {replicas: [{id: r9}]}}")));

  sidecars.forget();
  report("db", 3);
  EXPECT_TRUE(
      receives({"ConfigureAgent", "ConfigureAgent", "StartAgent", "CreateProxy", "RegisterPrimitive"}));
  EXPECT_TRUE(settles());
}

TEST_F(Atomix, ANewDriverGetsAllCallsAndANewBrokerOnlyItsPrimitives) {
  prepare();
  run_until_ready();
  sidecars.forget();
  set_containers("b1", "d2");
  ASSERT_TRUE(receives({"StartAgent", "CreateProxy", "RegisterPrimitive"}));
  ASSERT_TRUE(settles());
  sidecars.clear();
  set_containers("b2", "d2");
  ASSERT_TRUE(eventually([&] { return list("proxies").at(0)["status"]["brokerContainerID"]; }, "b2"));
  EXPECT_THAT(sidecars.methods(), ElementsAre("RegisterPrimitive"));
}

TEST_F(Atomix, WhatExistsAlreadyIsBroughtUpToDate) {
  prepare();
  run_until_ready();
  set_containers("b1", "d2");
  EXPECT_TRUE(receives(
      {"StartAgent", "ConfigureAgent", "CreateProxy", "DestroyProxy", "CreateProxy", "RegisterPrimitive"}));
  EXPECT_TRUE(settles());
}

TEST_F(Atomix, ADriverThatLacksTheTypeKeepsThePodWaitingAndSaysSo) {
  sidecars.intercept(
      [](const FakeAtomix::Call& call) { return call.method == "CreateProxy" ? not_found : 0; });
  prepare();
  run("app", ip);
  EXPECT_TRUE(raises("CreatingProxyFailed"));
  ASSERT_TRUE(eventually([&] { return sidecars.calls().size(); }, testing::Gt(5)));
  EXPECT_THAT(list("events"), Contains(includes(yaml("{reason: CreatingProxyFailed, count: 1}"))));
  EXPECT_TRUE(is("{status: 'False', reason: WaitingForProxy}"));
  EXPECT_THAT(list("proxies"), ElementsAre(includes(yaml("status: {ready: false}"))));
  sidecars.intercept({});
  EXPECT_TRUE(settles());
}

TEST_F(Atomix, AClusterRoleBindingCountsAndABindingInAnotherNamespaceDoesNot) {
  prepare();
  grant("[get]");
  const std::string role =
      concat("roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: ", ns, "-read}");
  const std::string head =
      concat("{apiVersion: rbac.authorization.k8s.io/v1, metadata: {name: ", ns, "-read}, kind: ");
  cluster.apply(yaml(head + "ClusterRole, rules: [{apiGroups: [primitives.atomix.io], resources: [maps], "
                            "resourceNames: [carts], verbs: [read]}]}"));
  cluster.apply(
      yaml(concat(head, "RoleBinding, ", role, ", subjects: [{kind: ServiceAccount, name: default}]}")),
      other_ns);
  ASSERT_TRUE(eventually([&] { return list("primitives"); }, SizeIs(1)));
  run("app", ip);
  ASSERT_TRUE(settles(0));

  cluster.apply(yaml(concat(head, "ClusterRoleBinding, ", role,
                            ", subjects: [{kind: Group, name: 'system:serviceaccounts:", ns, "'}]}")));
  ASSERT_TRUE(settles());
  EXPECT_EQ(list("proxies").at(0)["spec"]["permissions"], yaml("{read: true, write: false}"));
}

TEST_F(Atomix, ARevokedPermissionOrAnEditedConfigRecreatesTheProxy) {
  prepare();
  run_until_ready();
  grant("[read]");
  ASSERT_TRUE(receives({"UnregisterPrimitive", "DestroyProxy", "CreateProxy", "RegisterPrimitive"}));
  EXPECT_THAT(sidecars.calls()[2].request, includes(yaml("options: {read: true, write: null}")));

  ASSERT_TRUE(settles());
  sidecars.clear();
  cluster.patch(path("maps", "carts"), yaml("spec: {store: {config: {toy.example: {}}}}"));
  ASSERT_TRUE(receives({"UnregisterPrimitive", "DestroyProxy", "CreateProxy", "RegisterPrimitive"}));
  EXPECT_EQ(sidecars.calls()[2].request["options"]["config"], encode_base64("{}"));
}

TEST_F(Atomix, APodThatNeverRespondsBlocksOneWorkerAndDelaysNoOther) {
  start("plugins: {sidecar: {config: {rpcTimeout: 1m}}}");
  const std::uint32_t silent_host = random_host();
  const ScriptedServer silent([](Exchange&) {},
                              {.port = 5680, .host = silent_host, .on_connect = [](Exchange& exchange) {
                                 exchange.read_raw(std::size_t{1} << 20U);
                               }});
  prepare();
  add_store("other");
  report("other", 1);
  add("Map", "orders", "spec: {store: {name: other}}");
  run("silent", address_of(silent_host));
  ASSERT_TRUE(
      eventually([&] { return list("agents"); },
                 testing::AllOf(SizeIs(2), testing::Each(includes(yaml("status: {containerID: d1}"))))));
  ASSERT_TRUE(silent.wait_for_open_connections(1));

  run("app", ip);
  EXPECT_TRUE(settles(2));
  EXPECT_TRUE(silent.wait_for_open_connections(1));
  EXPECT_EQ(host->stop(), 0);
}

TEST_F(Atomix, APrimitiveWithNoOwnerWorksForAPodWithTheLongestName) {
  add_store("db");
  report("db", 1);
  add("Primitive", "bare", "spec: {type: Lock, store: {name: db}}");
  grant("['*']", "Lock");
  const std::string name(253, 'a');
  run(name, ip);
  EXPECT_TRUE(settles(1, name));
}

}  // namespace
}  // namespace davit::test
