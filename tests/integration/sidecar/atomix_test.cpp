// The Atomix controllers, between a real API server and a real gRPC server.

#include "fake_atomix.hpp"
#include "fixture.hpp"
#include "support/faulty_http_proxy.hpp"
#include "support/loopback.hpp"
#include "support/scripted_server.hpp"

#include <davit/base64.hpp>
#include <davit/patch.hpp>

#include <algorithm>

namespace davit::test {
namespace {

using namespace std::chrono_literals;
using testing::Contains;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::SizeIs;

constexpr int not_found = 5;
constexpr int unavailable = 14;
constexpr std::string_view topology = R"(
  replicas: [{id: r1, nodeId: n1, host: db-0, port: 5678, extraPorts: {raft: 5679}, ready: true}]
  partitions: [{id: 1, host: db, port: 5677, replicas: [r1], readReplicas: [r2], ready: true}])";

Json crd(std::string_view kind, std::string_view scope = "Namespaced") {
  const std::string plural = lower_case(kind) + "s";
  return yaml(concat(
      "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: ", plural,
      ".storage.example.com}, spec: {group: storage.example.com, scope: ", scope, ", names: {kind: ", kind,
      ", plural: ", plural,
      R"(}, versions: [{name: v1, served: true, storage: true, subresources: {status: {}},
                     schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]}})"));
}

class Atomix : public SidecarTest {
 protected:
  void SetUp() override {
    start();
    for (const auto* const name :
         {"stores.atomix.io", "primitives.atomix.io", "storageprofiles.atomix.io",
          "maps.primitives.atomix.io", "agents.sidecar.atomix.io", "proxies.sidecar.atomix.io"}) {
      cluster.wait_for_crd(name);
    }
    cluster.apply(crd("ToyProtocol"));
    add_driver("toy.example", "ToyProtocol");
  }
  // Before the stand-in, which waits for its connections.
  void TearDown() override { host.reset(); }

  void add_driver(std::string_view name, std::string_view kind) {
    add_plugin(name, concat("{protocol: {group: storage.example.com, kind: ", kind,
                            "}, drivers: [{version: v1, image: toy}]}"));
  }

  Json add(std::string_view kind, std::string_view name, std::string_view rest, std::string_view space = {}) {
    const Json head{{"apiVersion", kind == "Map" ? "primitives.atomix.io/v2beta1" : "atomix.io/v2beta1"},
                    {"kind", kind},
                    {"metadata", {{"name", name}}}};
    return cluster.create(path(lower_case(kind) + "s", {}, space), apply_merge_patch(head, yaml(rest)));
  }

  Json add_store(std::string_view name, std::string_view kind = "ToyProtocol", std::string_view space = {}) {
    return add(
        "Store", name,
        concat("spec: {protocol: {apiVersion: storage.example.com/v1, kind: ", kind, ", spec: {size: 1}}}"),
        space);
  }

  /// Does what a storage controller would.
  void report(std::string_view store, int revision, std::string_view changes = "{}",
              std::string_view space = {}) {
    const Json status = apply_merge_patch(yaml(topology), yaml(changes)).set("revision", revision);
    must(eventually([&] {
      return !cluster.patch(path("toyprotocols", store, space) + "/status", {{"status", status}}).is_null();
    }));
  }

  void grant(std::string_view verbs, std::string_view resource = "Map") {
    cluster.apply_yaml(concat(R"({apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: use},
      rules: [{apiGroups: [primitives.atomix.io], resources: [)",
                              resource, "], verbs: ", verbs, R"(}]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: use},
 roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: use}, subjects: [{kind: ServiceAccount, name: default}]})"),
                       ns);
  }

  /// Creates a Pod with a broker and a driver, and reports it running.
  Json run(std::string_view name, std::string_view address, std::string_view annotations = "{}") {
    Json manifest = pod("{broker.atomix.io/inject: 'true', toy.example/inject: 'true'}");
    manifest =
        apply_merge_patch(manifest, {{"metadata", {{"name", name}, {"annotations", yaml(annotations)}}}});
    cluster.create(path("pods"), manifest);
    return set_containers("b1", "d1", name, address);
  }

  Json set_containers(std::string_view broker, std::string_view driver, std::string_view name = "app",
                      std::string_view address = {}) {
    Json status{{"phase", "Running"}, {"podIP", address.empty() ? ip : address}};
    for (const auto& [container, id] :
         {std::pair{"atomix-broker", broker}, std::pair{"driver-toy-v1", driver}}) {
      status.edit("containerStatuses")
          .push({{"name", container}, {"containerID", id}, {"state", yaml("running: {}")}});
    }
    return cluster.patch(path("pods", name) + "/status", {{"status", status}});
  }

  /// The Store "db", the Map "carts" and the right to use it.
  void prepare(std::string_view store_namespace = {}) {
    add_store("db", "ToyProtocol", store_namespace);
    report("db", 1, "{}", store_namespace);
    add("Map", "carts",
        concat("{metadata: {labels: {team: shop}}, spec: {store: {name: db, namespace: '", store_namespace,
               "', config: {toy: {cache: 100}}}}}"));
    grant("[read, write]");
  }

  /// Runs the Pod "app" until it has that many Proxies and is ready, and forgets the calls so far.
  void run_until_ready(std::string_view annotations = "{}") {
    run("app", ip, annotations);
    must(settles());
    sidecars.clear();
  }

  testing::AssertionResult settles(std::size_t proxies = 1, std::string_view name = "app") {
    auto result =
        eventually([&] { return list("proxies"); },
                   testing::AllOf(SizeIs(proxies), testing::Each(includes(yaml("status: {ready: true}")))));
    return result ? is("{status: 'True', reason: null, message: null}", name) : result;
  }

  testing::AssertionResult is(std::string_view entry, std::string_view name = "app") {
    return eventually([&] { return condition(cluster.get(path("pods", name)), "AtomixReady"); },
                      includes(yaml(entry)));
  }

  testing::AssertionResult hears(const std::vector<std::string>& methods) {
    return eventually([&] { return sidecars.methods(); }, methods);
  }

  testing::AssertionResult raises(std::string_view reason, std::string_view about = "app") {
    return eventually([&] { return list("events"); },
                      Contains(includes({{"reason", reason}, {"involvedObject", {{"name", about}}}})));
  }

  testing::AssertionResult goes(const std::string& object) {
    return eventually([&] { return cluster.get(object); }, Json());
  }

  Json::Array list(std::string_view resource) { return cluster.list(path(resource)); }

  /// Waits until each controller has been through a key, and has none left.
  testing::AssertionResult rests() {
    return eventually([&] {
      return std::ranges::all_of(std::array{"atomix-pod", "atomix-agent", "atomix-proxy", "atomix-store"},
                                 [&](const char* name) {
                                   return host->metric("controller_runtime_reconcile_total",
                                                       {{"controller", name}})
                                              .value_or(0) > 0;
                                 }) &&
             host->metric("workqueue_depth").value_or(0) +
                     host->metric("controller_runtime_active_workers").value() ==
                 0;
    });
  }

  const std::string ip = address_of(random_host());
  FakeAtomix sidecars{ip, {5678, 5680}};
};

TEST_F(Atomix, AMapHasAPrimitiveThatFollowsItAndGoesWithIt) {
  DAVIT_REQUIRE(cluster.start_controller_manager(), "kube-controller-manager is not installed");
  const auto primitive = [&] { return cluster.get(path("primitives", "carts")); };
  add("Map", "carts", "{metadata: {labels: {a: '1'}, annotations: {note: x}}, spec: {store: {name: db}}}");
  ASSERT_TRUE(eventually(primitive, includes(yaml(R"(
    metadata: {labels: {a: '1'}, annotations: {note: x}, finalizers: [proxy], ownerReferences: [{kind: Map, controller: true}]}
    spec: {type: Map, store: {name: db}})"))));

  const Json edit =
      yaml("{metadata: {labels: {a: null, b: '2'}}, spec: {store: {config: {toy: {cache: 1}}}}}");
  cluster.patch(path("maps", "carts"), edit);
  ASSERT_TRUE(eventually(primitive, includes(edit)));
  cluster.remove(path("maps", "carts"));
  EXPECT_TRUE(eventually(primitive, Json(), 90s));

  add("Primitive", "taken", "spec: {type: Lock, store: {name: db}}");
  add("Map", "taken", "spec: {store: {name: db}}");
  EXPECT_TRUE(raises("NameConflict", "taken"));
  EXPECT_EQ(cluster.get(path("primitives", "taken"))["spec"]["type"], "Lock");
}

TEST_F(Atomix, AStoreOwnsItsProtocolObjectAndFollowsOnlyNewerRevisions) {
  const auto status = [&] { return cluster.get(path("stores", "db"))["status"]; };
  add_store("db");
  report("db", 2);
  ASSERT_TRUE(eventually(
      status,
      includes(yaml("{ready: true, replicas: 1, readyReplicas: 1, partitions: 1, readyPartitions: 1}"))));
  EXPECT_EQ(status()["protocol"], yaml(topology).set("revision", 2));

  report("db", 1, "replicas: []");
  const Json first = cluster.get(path("toyprotocols", "db"));
  EXPECT_THAT(
      first,
      includes(yaml("{spec: {size: 1}, metadata: {ownerReferences: [{kind: Store, controller: true}]}}")));
  EXPECT_TRUE(consistently(status, includes(yaml("{ready: true, protocol: {revision: 2}}")), 300ms));
  cluster.remove(path("toyprotocols", "db"));
  EXPECT_TRUE(eventually([&] {
    const Json again = cluster.get(path("toyprotocols", "db"));
    return !again.is_null() && again["metadata"]["uid"] != first["metadata"]["uid"];
  }));
}

TEST_F(Atomix, AStoreMakesOnlyNamespacedKindsThatHaveADriverAndTheRights) {
  add("Store", "map", "spec: {protocol: {apiVersion: v1, kind: ConfigMap}}");
  EXPECT_TRUE(raises("UnknownProtocol", "map"));
  cluster.apply(crd("WideProtocol", "Cluster"));
  add_driver("wide", "WideProtocol");
  add_store("wide", "WideProtocol");
  EXPECT_TRUE(raises("UnknownProtocol", "wide"));
  add_plugin("core", "{protocol: {group: '', kind: ConfigMap}, drivers: [{version: v1, image: x}]}");
  EXPECT_TRUE(raises("ProtocolForbidden", "map"));
  cluster.remove("/apis/atomix.io/v2beta1/storageplugins/core");

  EXPECT_THAT(list("configmaps"), IsEmpty());
  EXPECT_THAT(cluster.list("/apis/storage.example.com/v1/wideprotocols"), IsEmpty());
}

TEST_F(Atomix, AProtocolWhoseCrdComesLaterIsPickedUp) {
  add_driver("late", "LateProtocol");
  add_store("db", "LateProtocol");
  ASSERT_TRUE(raises("UnknownProtocol", "db"));
  cluster.apply(crd("LateProtocol"));
  EXPECT_TRUE(eventually([&] { return list("lateprotocols"); }, SizeIs(1)));
}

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
  ASSERT_TRUE(rests());

  const auto writes = [&] {
    return std::ranges::count_if(host->requests(), [&](const Audited& request) {
      return request.is_write() && request.ns == ns && request.resource != "events";
    });
  };
  host->stop();
  const auto before = writes();
  sidecars.clear();
  host->start();
  ASSERT_TRUE(rests());
  EXPECT_TRUE(consistently(writes, before, 300ms));
  EXPECT_THAT(sidecars.methods(), IsEmpty());
}

TEST_F(Atomix, ANewRevisionIsSentAndAnAgentThatWasLostIsStartedAgainWithItsProxies) {
  prepare();
  run_until_ready();
  report("db", 2, "replicas: [{id: r9, host: db-9, port: 1, ready: true}]");
  ASSERT_TRUE(hears({"ConfigureAgent"}));
  EXPECT_THAT(sidecars.calls()[0].request, includes(yaml("config: {protocol: {replicas: [{id: r9}]}}")));

  sidecars.forget();
  report("db", 3);
  EXPECT_TRUE(hears({"ConfigureAgent", "ConfigureAgent", "StartAgent", "CreateProxy", "RegisterPrimitive"}));
  EXPECT_TRUE(settles());
}

TEST_F(Atomix, ANewDriverIsToldEverythingAndANewBrokerOnlyItsPrimitives) {
  prepare();
  run_until_ready();
  sidecars.forget();
  set_containers("b1", "d2");
  ASSERT_TRUE(hears({"StartAgent", "CreateProxy", "RegisterPrimitive"}));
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
  EXPECT_TRUE(hears(
      {"StartAgent", "ConfigureAgent", "CreateProxy", "DestroyProxy", "CreateProxy", "RegisterPrimitive"}));
  EXPECT_TRUE(settles());
}

TEST_F(Atomix, ADriverThatLacksTheTypeKeepsThePodWaitingAndSaysSo) {
  sidecars.set_hook(
      [](const FakeAtomix::Call& call) { return call.method == "CreateProxy" ? not_found : 0; });
  prepare();
  run("app", ip);
  EXPECT_TRUE(raises("CreatingProxyFailed"));
  ASSERT_TRUE(eventually([&] { return sidecars.calls().size(); }, testing::Gt(5)));
  EXPECT_THAT(list("events"), Contains(includes(yaml("{reason: CreatingProxyFailed, count: 1}"))));
  EXPECT_TRUE(is("{status: 'False', reason: WaitingForProxy}"));
  EXPECT_THAT(list("proxies"), ElementsAre(includes(yaml("status: {ready: false}"))));
  sidecars.set_hook({});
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

TEST_F(Atomix, ARevokedRightOrAnEditedConfigMakesTheProxyAnew) {
  prepare();
  run_until_ready();
  grant("[read]");
  ASSERT_TRUE(hears({"UnregisterPrimitive", "DestroyProxy", "CreateProxy", "RegisterPrimitive"}));
  EXPECT_THAT(sidecars.calls()[2].request, includes(yaml("options: {read: true, write: null}")));

  ASSERT_TRUE(settles());
  sidecars.clear();
  cluster.patch(path("maps", "carts"), yaml("spec: {store: {config: {toy.example: {}}}}"));
  ASSERT_TRUE(hears({"UnregisterPrimitive", "DestroyProxy", "CreateProxy", "RegisterPrimitive"}));
  EXPECT_EQ(sidecars.calls()[2].request["options"]["config"], encode_base64("{}"));
}

TEST_F(Atomix, APrimitiveThatIsDeselectedOrDeletedIsTakenDownFirst) {
  prepare();
  add("StorageProfile", "shop", "spec: {drivers: [], selector: {matchLabels: {team: shop}}}");
  run_until_ready("storage.atomix.io/profile: shop");
  sidecars.set_hook([](const FakeAtomix::Call&) { return not_found; });
  cluster.patch(path("maps", "carts"), yaml("metadata: {labels: {team: other}}"));
  ASSERT_TRUE(settles(0));
  EXPECT_THAT(sidecars.methods(), ElementsAre("UnregisterPrimitive", "DestroyProxy"));
  EXPECT_THAT(list("agents"), SizeIs(1));

  sidecars.set_hook({});
  add("Primitive", "own", "{metadata: {labels: {team: shop}}, spec: {type: Map, store: {name: db}}}");
  ASSERT_TRUE(settles());
  cluster.remove(path("storageprofiles", "shop"));
  ASSERT_TRUE(raises("ProfileNotFound"));
  EXPECT_THAT(list("proxies"), SizeIs(1));

  sidecars.set_hook([](const FakeAtomix::Call&) { return unavailable; });
  cluster.remove(path("primitives", "own"));
  ASSERT_TRUE(raises("UnregisteringPrimitiveFailed"));
  EXPECT_THAT(cluster.get(path("primitives", "own")), includes(yaml("metadata: {finalizers: [proxy]}")));
  sidecars.set_hook({});
  ASSERT_TRUE(goes(path("primitives", "own")));
  EXPECT_EQ(sidecars.methods().back(), "DestroyProxy");
  EXPECT_THAT(list("proxies"), IsEmpty());
}

TEST_F(Atomix, AStoreInAnotherNamespaceOutlivesItsAgents) {
  prepare(other_ns);
  run_until_ready();
  sidecars.set_hook(
      [](const FakeAtomix::Call& call) { return call.method == "StopAgent" ? unavailable : 0; });
  cluster.remove(path("stores", "db", other_ns));
  ASSERT_TRUE(raises("StoppingAgentFailed"));
  EXPECT_THAT(cluster.get(path("stores", "db", other_ns)), includes(yaml("metadata: {finalizers: [agent]}")));

  sidecars.set_hook({});
  ASSERT_TRUE(goes(path("stores", "db", other_ns)));
  EXPECT_THAT(list("agents"), IsEmpty());
  const auto calls = sidecars.calls();
  EXPECT_THAT((std::array{calls.at(0).method, calls.at(1).method}),
              ElementsAre("UnregisterPrimitive", "DestroyProxy"));
  EXPECT_EQ(calls.back().request, yaml(concat("agent_id: {namespace: ", other_ns, ", name: db}")));
}

TEST_F(Atomix, APodThatEndsTakesItsChildrenWithNoCallAndItsNamesakeGetsNewOnes) {
  prepare();
  run_until_ready();
  const Json first = list("agents").at(0)["metadata"]["uid"];
  host->stop();
  cluster.remove(path("pods", "app"));
  host->start();
  ASSERT_TRUE(eventually(
      [&] { return admitted(pod("broker.atomix.io/inject: 'true'"))["spec"].contains("readinessGates"); }));
  sidecars.forget();
  run("app", ip);
  ASSERT_TRUE(hears({"StartAgent", "CreateProxy", "RegisterPrimitive"}));
  ASSERT_TRUE(settles());
  EXPECT_NE(list("agents").at(0)["metadata"]["uid"], first);

  sidecars.clear();
  cluster.patch(path("pods", "app") + "/status", yaml("status: {phase: Succeeded}"));
  EXPECT_TRUE(eventually([&] { return list("agents").size() + list("proxies").size(); }, 0));
  EXPECT_THAT(sidecars.methods(), IsEmpty());
}

TEST_F(Atomix, APodThatNeverAnswersHoldsOneWorkerAndDelaysNoOther) {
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

TEST_F(Atomix, AStoreAndAMapTakeBackWhatWasRestoredWithNoOwner) {
  prepare();
  ASSERT_TRUE(eventually([&] { return list("primitives"); }, SizeIs(1)));
  host->stop();
  // Children come first, so that the garbage collector never sees them with an owner that is gone.
  for (const char* resource : {"primitives", "toyprotocols", "maps", "stores"}) {
    const Json backup = list(resource).at(0);
    const std::string object = path(resource, backup["metadata"]["name"].as_string());
    cluster.patch(object, yaml("metadata: {finalizers: null}"));
    cluster.remove(object);
    cluster.create(path(resource), apply_merge_patch(backup, yaml(R"(
      {metadata: {uid: null, resourceVersion: null, ownerReferences: null}, status: null})")));
  }
  report("db", 1);
  host->start();
  EXPECT_TRUE(eventually([&] { return list("stores").at(0)["status"]["ready"]; }, true));
  EXPECT_TRUE(raises("ProtocolNotOwned", "db"));
  EXPECT_TRUE(
      eventually([&] { return list("primitives").at(0)["metadata"]["ownerReferences"].item(0)["uid"]; },
                 list("maps").at(0)["metadata"]["uid"]));
}

TEST_F(Atomix, AnAgentAndAProxyStayWhileThePodsWatchIsLate) {
  prepare();
  run_until_ready();
  Json agent = list("agents").at(0);
  Json proxy = list("proxies").at(0);
  host->stop();

  FaultyHttpProxy relay(cluster);
  relay.swallow([](const Received& request) {
    return request.path.ends_with("/pods") && request.parameter("watch") == "true";
  });
  const Host late(cluster,
                  {.config = yaml(concat("{leaderElection: {enabled: false}, cluster: {namespaces: [", ns,
                                         "]}, plugins: {sidecar: {}}}")),
                   .cluster = {{"server", relay.url()}}});
  const auto reconciles = [&](const char* controller) {
    return late.metric("controller_runtime_reconcile_total", {{"controller", controller}}).value_or(0);
  };
  ASSERT_TRUE(eventually([&] { return reconciles("atomix-agent") > 0 && reconciles("atomix-proxy") > 0; }));

  const Json unseen = cluster.create(path("pods"), pod("null", "metadata: {name: unseen}"));
  for (const auto& [resource, child] : {std::pair{"agents", &agent}, std::pair{"proxies", &proxy}}) {
    child->edit("spec").edit("pod").set("name", "unseen").set("uid", unseen["metadata"]["uid"]);
    cluster.create(path(resource), child->set("metadata", {{"name", "unseen"}}));
  }
  const auto confirmations = [&] {
    return std::ranges::count_if(relay.requests(),
                                 [](const Received& one) { return one.path.ends_with("/pods/unseen"); });
  };
  ASSERT_TRUE(eventually(confirmations, testing::Ge(2)));
  EXPECT_TRUE(consistently([&] { return std::ranges::count(relay.requests(), "DELETE", &Received::method); },
                           0, 300ms));
}

TEST_F(Atomix, AnAgentCannotReachIntoAnotherNamespace) {
  prepare();
  run_until_ready();
  Json forged = list("agents").at(0);
  forged.set("metadata", {{"name", "forged"}});
  cluster.create(path("agents", {}, other_ns), forged);
  EXPECT_TRUE(goes(path("agents", "forged", other_ns)));
  EXPECT_THAT(sidecars.methods(), IsEmpty());
}

}  // namespace
}  // namespace davit::test
