// The fixture for tests of the Atomix controllers, which run between a real API server and a real gRPC
// server.
#pragma once

#include "fake_atomix.hpp"
#include "fixture.hpp"
#include "support/loopback.hpp"

#include <davit/patch.hpp>

#include <algorithm>

namespace davit::test {

// These are gRPC status codes.
inline constexpr int not_found = 5;
inline constexpr int unavailable = 14;

inline constexpr std::string_view topology = R"(
  replicas: [{id: r1, nodeId: n1, host: db-0, port: 5678, extraPorts: {raft: 5679}, ready: true}]
  partitions: [{id: 1, host: db, port: 5677, replicas: [r1], readReplicas: [r2], ready: true}])";

inline Json crd(std::string_view kind, std::string_view scope = "Namespaced") {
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
  // The host stops first, since the fake's destructor waits for the host's connections to close.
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

  /// Sets the status of a Store's protocol object, as a storage controller would.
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

  /// Creates the Store "db", the Map "carts", and the RBAC rule that lets a Pod use the Map.
  void prepare(std::string_view store_namespace = {}) {
    add_store("db", "ToyProtocol", store_namespace);
    report("db", 1, "{}", store_namespace);
    add("Map", "carts",
        concat("{metadata: {labels: {team: shop}}, spec: {store: {name: db, namespace: '", store_namespace,
               "', config: {toy: {cache: 100}}}}}"));
    grant("[read, write]");
  }

  /// Runs the Pod "app" until it has one ready Proxy and is AtomixReady, and then clears the recorded calls.
  void run_until_ready(std::string_view annotations = "{}") {
    run("app", ip, annotations);
    must(settles());
    sidecars.clear();
  }

  testing::AssertionResult settles(std::size_t proxies = 1, std::string_view name = "app") {
    auto result = eventually(
        [&] { return list("proxies"); },
        testing::AllOf(testing::SizeIs(proxies), testing::Each(includes(yaml("status: {ready: true}")))));
    return result ? is("{status: 'True', reason: null, message: null}", name) : result;
  }

  testing::AssertionResult is(std::string_view entry, std::string_view name = "app") {
    return eventually([&] { return condition(cluster.get(path("pods", name)), "AtomixReady"); },
                      includes(yaml(entry)));
  }

  testing::AssertionResult receives(const std::vector<std::string>& methods) {
    return eventually([&] { return sidecars.methods(); }, methods);
  }

  testing::AssertionResult raises(std::string_view reason, std::string_view about = "app") {
    return eventually(
        [&] { return list("events"); },
        testing::Contains(includes({{"reason", reason}, {"involvedObject", {{"name", about}}}})));
  }

  testing::AssertionResult disappears(const std::string& object) {
    return eventually([&] { return cluster.get(object); }, Json());
  }

  Json::Array list(std::string_view resource) { return cluster.list(path(resource)); }

  /// Waits until each controller has reconciled at least once, and all work queues are empty.
  testing::AssertionResult becomes_idle() {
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

}  // namespace davit::test
