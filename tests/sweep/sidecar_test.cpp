// Puts the sidecar plugin through the fault sweep. An Atomix Pod gets its Agent and Proxy, and loses them
// when its Store is deleted.

#include "integration/sidecar/fake_atomix.hpp"
#include "support/loopback.hpp"

#include <davit/metadata.hpp>
#include <davit/testing.hpp>

#include <algorithm>

namespace davit::test {
namespace {

constexpr std::string_view atomix = "atomix.io/v2beta1";
constexpr std::string_view sidecars = "sidecar.atomix.io/v2beta1";
constexpr std::string_view storage = "storage.example.com/v1";

constexpr std::string_view protocol_crd = R"(
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: toyprotocols.storage.example.com}
spec:
  group: storage.example.com
  scope: Namespaced
  names: {kind: ToyProtocol, plural: toyprotocols}
  versions:
    - name: v1
      served: true
      storage: true
      subresources: {status: {}}
      schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}})";

constexpr std::string_view application = R"(
{apiVersion: atomix.io/v2beta1, kind: StoragePlugin, metadata: {name: toy.example},
 spec: {protocol: {group: storage.example.com, kind: ToyProtocol}, drivers: [{version: v1, image: toy}]}}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: use},
 rules: [{apiGroups: [primitives.atomix.io], resources: [Map], verbs: [read, write]}]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: use},
 roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: use}, subjects: [{kind: ServiceAccount, name: default}]}
---
{apiVersion: atomix.io/v2beta1, kind: Store, metadata: {name: db},
 spec: {protocol: {apiVersion: storage.example.com/v1, kind: ToyProtocol}}}
---
{apiVersion: primitives.atomix.io/v2beta1, kind: Map, metadata: {name: carts}, spec: {store: {name: db}}})";

// Sets the status of the protocol object, as a storage controller would.
void report_topology(const Trial& trial) {
  const Json protocol = trial.get(storage, "toyprotocols/db");
  if (protocol.is_null() || protocol.contains("status")) return;
  trial.cluster().patch(trial.path(storage, "toyprotocols/db/status"), yaml(R"(
    status: {revision: 1, replicas: [{id: r1, host: db, port: 1, ready: true}], partitions: [{id: 1, replicas: [r1], ready: true}]})"));
}

void run_pod(Trial& trial, const std::string& ip) {
  const Json pod = yaml(R"(
    metadata: {name: app, annotations: {broker.atomix.io/inject: 'true', toy.example/inject: 'true'}}
    spec: {containers: [{name: app, image: app}]})");
  // The API server admits a Pod unchanged until it has loaded the webhook configuration.
  trial.wait_until("the Pod would get a broker and a driver", [&] {
    return trial.cluster().create(trial.path("v1", "pods?dryRun=All"), pod)["spec"]["containers"].size() == 3;
  });
  trial.cluster().create(trial.path("v1", "pods"), pod);
  Json status = yaml(R"(
    phase: Running
    containerStatuses: [{name: atomix-broker, containerID: b1, state: {running: {}}},
                        {name: driver-toy-v1, containerID: d1, state: {running: {}}}])");
  trial.cluster().patch(trial.path("v1", "pods/app/status"), {{"status", status.set("podIP", ip)}});
}

void live_and_end(Trial& trial) {
  const std::string ip = address_of(random_host());
  const FakeAtomix containers(ip, {5678, 5680});
  trial.start_host({.config = yaml(R"(
    plugins: {sidecar: {rights: [{apiGroups: [storage.example.com], resources: [toyprotocols], verbs: [list, watch, create]}]}})")});
  trial.simulate([&] { report_topology(trial); });
  trial.normalize([](Json& object) {
    if (object["kind"] != "Pod") return;
    for (const char* field : {"podIP", "podIPs"}) object.edit("status").erase(field);
  });
  const auto is_ready = [&](const Json& object) { return object["status"]["ready"].as_bool(); };

  trial.apply_yaml(application);
  trial.wait_until("the Store is ready", [&] {
    return is_ready(trial.get(atomix, "stores/db")) && !trial.get(atomix, "primitives/carts").is_null();
  });
  run_pod(trial, ip);
  trial.settle("the Pod is ready", [&] {
    return std::ranges::count_if(trial.list(sidecars, "proxies"), is_ready) == 1 &&
           is_condition_true(trial.get("v1", "pods/app")["status"], "AtomixReady");
  });

  trial.cluster().remove(trial.path(atomix, "stores/db"));
  trial.settle("the Store is gone", [&] { return trial.get(atomix, "stores/db").is_null(); });
  must(satisfies(containers.methods(),
                 testing::IsSupersetOf({"UnregisterPrimitive", "DestroyProxy", "StopAgent"})));
}

TEST(SidecarSweep, AnAtomixPodGetsItsProxyAndCleansUpWithItsStore) {
  ControlPlane& cluster = ControlPlane::shared();
  cluster.apply_yaml(protocol_crd);
  EXPECT_TRUE(sweep(cluster, live_and_end));
}

}  // namespace
}  // namespace davit::test
