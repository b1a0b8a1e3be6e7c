#include "whole_agent.hpp"

#include <set>

namespace davit::test {
namespace {

/// Returns each kind of request as "VERB RESOURCE", except for discovery.
std::set<std::string> kinds_of(const std::vector<Audited>& requests) {
  std::set<std::string> kinds;
  for (const Audited& request : requests) {
    if (!request.resource.empty()) kinds.insert(concat(request.verb, " ", request.resource));
  }
  return kinds;
}

using WithoutJobs = Upkeep;

TEST_F(WithoutJobs, TheAgentHasTheRbacRulesAndMakesTheRequestsOfTheFirstRelease) {
  request_restart("a");
  apply({.units = {service("a")}});
  await_event("OSCApplied", "revision-1");
  // A host with no webhooks looks once for webhook configurations that it left earlier.
  EXPECT_THAT(
      kinds_of(host->requests()),
      ElementsAre("create events", "get mutatingwebhookconfigurations", "get validatingwebhookconfigurations",
                  "list nodes", "list secrets", "patch nodes", "watch nodes", "watch secrets"));
  EXPECT_TRUE(has_restart_request());

  std::vector<Json> rules;
  for (const Json& role :
       yaml_documents(run_davit({"manifests", "--config", host->config_file(), "--only", "rbac"}).out)) {
    for (Json rule : role["rules"].items())
      rules.push_back(rule.set("in", role["metadata"]["namespace"].as_string("all")));
  }
  EXPECT_THAT(
      rules,
      testing::UnorderedElementsAre(
          yaml("{in: all, apiGroups: [''], resources: [events], verbs: [create, patch]}"),
          yaml("{in: all, apiGroups: [''], resources: [nodes], verbs: [get, list, patch, watch]}"),
          yaml("{in: kube-system, apiGroups: [''], resources: [secrets], verbs: [get, list, watch]}")));
}

TEST_F(WholeAgent, EveryJobWorksUnderOnlyTheRulesOfGardenersAuthorizer) {
  enroll(nearly_expired, "{operatingSystemConfig: {syncPeriod: 1s}, systemdUnitCheck: {syncPeriod: 1s}}");
  const auto await_exit_and_start = [&] {
    must(satisfies(host->process().wait(), testing::Optional(0)));
    host->start();
  };
  start_whole();
  const Json csr = signer.await_pending();
  signer.answer(csr, signer.sign(csr, agent_subject(name)));
  await_exit_and_start();

  const std::string static_pod =
      "{apiVersion: v1, kind: Pod, metadata: {name: etcd, labels: {static-pod: 'true'}}}";
  create_pod_on(cluster, name, "default", "etcd-" + name, "metadata: {labels: {static-pod: 'true'}}");
  cluster.patch(concat("/api/v1/namespaces/default/pods/etcd-", name, "/status"),
                yaml("status: {conditions: [{type: Ready, status: 'True'}]}"));
  const Json manifest = file("/etc/kubernetes/manifests/etcd.yaml", static_pod);
  write_config_secret(
      cluster, name, "first",
      InPlaceOsc{.more = Json{{"status", {{"extensionFiles", Json::array({manifest})}}}}.dump()}.document(),
      true);
  await("first");
  set_drained(cluster, name);
  const Json updated = InPlaceOsc{.kubelet = "1.34.0"}.document();
  write_config_secret(cluster, name, "in-place", updated, true);
  await("in-place");

  request_restart("kubelet");
  patch_status("addresses: null");
  ASSERT_TRUE(eventually(
      [&] { return cluster.get(node_path()); },
      includes({{"metadata",
                 {{"annotations", {{restart_annotation, nullptr}}},
                  {"labels", {{result_label, "successful"}, {"topology.kubernetes.io/zone", "zone-a"}}}}},
                {"status", yaml("addresses: [{type: InternalIP}]")}})));
  cluster.wait_for_condition(node_path(), "SystemdUnitsReady");
  EXPECT_THAT(machine.starts("kubelet"), ElementsAre("1.33.1", "1.34.0", "1.34.0"));
  EXPECT_EQ(machine.read(token_path), "a-token");
  ASSERT_TRUE(eventually([&] { return cluster.get(serial_lease_path(name))["spec"]; }, Json::object()));

  write_config_secret(cluster, next_secret, "renamed", updated);
  name_secret(next_secret);
  await_exit_and_start();
  await("renamed");
  EXPECT_TRUE(cluster.get(heartbeat_path())["spec"].contains("renewTime"));

  const std::vector<Audited> requests = agent_requests();
  EXPECT_THAT(kinds_of(requests),
              testing::IsSupersetOf({"create certificatesigningrequests", "create leases", "update leases",
                                     "list pods", "delete pods", "patch nodes/status"}));
  EXPECT_THAT(kinds_of(requests),
              AllOf(Not(Contains("patch leases")), Not(Contains("watch certificatesigningrequests"))));
  for (const Audited& request : requests) {
    SCOPED_TRACE(request);
    EXPECT_NE(request.code, 403);
    if (request.resource == "certificatesigningrequests") {
      EXPECT_EQ(request.name, csr["metadata"]["name"].as_string());
    } else if (request.resource == "pods" && request.name.empty()) {
      EXPECT_THAT(request.uri, HasSubstr("fieldSelector=spec.nodeName%3D" + name));
    } else if (request.resource == "pods") {
      EXPECT_EQ(request.name, "etcd-" + name);
    }
  }
  EXPECT_THAT(host->requests(), IsEmpty());
}

TEST_F(WholeAgent, NoJobWritesRestartsOrExitsInADryRun) {
  enroll(nearly_expired, "operatingSystemConfig: {syncPeriod: 1s}");
  machine.add_vendor_service("kubelet");
  kubelet.status = 500;
  request_restart("kubelet,gardener-node-agent");
  name_secret(next_secret);
  set_drained(cluster, name);
  write_config_secret(cluster, name, "first", InPlaceOsc().document(), true);
  const std::string before = machine.listing();

  start_whole("{dryRun: true, healthPeriod: 1s, healthGrace: 1s}");
  set_host_name("another");
  for (const char* job : {"heartbeat", "restart", "health-containerd", "health-kubelet", "health-node",
                          "units", "tokens", "certificate", "hostname", "secretname", "serial", "labels"})
    await_first_run(concat("nodeagent-", job));
  await_runs("nodeagent", 2);
  EXPECT_THAT(host->log(), HasSubstr("dry run"));
  EXPECT_TRUE(host->process().running());
  EXPECT_THAT(agent_requests(),
              AllOf(Not(IsEmpty()), testing::Each(testing::Property(&Audited::is_write, false))));
  EXPECT_THAT(kubelet.server.requests(), IsEmpty());
  EXPECT_EQ(machine.listing(), before);
  EXPECT_EQ(machine.starts("kubelet").size(), 1);
}

}  // namespace
}  // namespace davit::test
