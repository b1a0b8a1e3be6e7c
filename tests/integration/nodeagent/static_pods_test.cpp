// The jobs for the nodes of a control plane: staticPods and labels.

#include "rollout_parts.hpp"

namespace davit::test {
namespace {

class ControlPlaneNode : public NodeAgent {
 protected:
  Json manifest(const std::string& pod, std::string_view labels) {
    return file(concat("/etc/kubernetes/manifests/", pod, ".yaml"),
                concat("apiVersion: v1\nkind: Pod\nmetadata: {namespace: ", name, ", name: ", pod,
                       ", labels: ", labels, ", annotations: {gardener.cloud/config.mirror: new}}\n"));
  }

  void add_mirror(const std::string& pod, std::string_view hash) {
    create_pod_on(
        cluster, name, name, concat(pod, "-", name),
        concat("metadata: {labels: {static-pod: 'true'}, annotations: {gardener.cloud/config.mirror: ", hash,
               "}}"));
  }
  [[nodiscard]] std::string mirror_path(std::string_view pod) const {
    return concat("/api/v1/namespaces/", name, "/pods/", pod, "-", name);
  }
};

TEST_F(ControlPlaneNode, IsAnnotatedOnlyOnceItsLabelledStaticPodsAreCurrentAndReady) {
  start("{jobs: [staticPods], syncPeriod: 1s, settleTime: 0s}");
  add_mirror("etcd", "old");
  add_mirror("gone", "old");
  const std::string checksum =
      submit({.files = {manifest("etcd", "{static-pod: 'true'}"), manifest("unlabelled", "{}"),
                        file("/etc/kubernetes/manifests/README", "[not YAML")}});
  await_event("OSCWaiting", "is from another manifest");
  cluster.remove(mirror_path("etcd"));
  add_mirror("etcd", "new");
  await_event("OSCWaiting", "is not Ready");
  cluster.patch(mirror_path("etcd") + "/status",
                yaml("status: {conditions: [{type: Ready, status: 'True'}]}"));
  await_event("OSCWaiting", concat("gone-", name, " is not in the config"));
  EXPECT_EQ(applied(), "");
  cluster.remove(mirror_path("gone"));
  await(checksum);
}

TEST_F(ControlPlaneNode, GetsItsRoleAndZoneLabelsBeforeAnyWaitWithOnePatch) {
  machine.write(concat(state_directory, "/zone"), " zone-a\r\n");
  submit({.files = {manifest("kube-apiserver", "{static-pod: 'true'}")}});
  start("{jobs: [labels, staticPods], syncPeriod: 1s, settleTime: 0s}");
  const auto labels = [&] { return node_metadata(cluster, name)["labels"]; };
  ASSERT_TRUE(eventually(
      labels, includes(yaml("{node-role.kubernetes.io/control-plane: '', topology.kubernetes.io/zone: "
                            "zone-a, node-role.kubernetes.io/worker: null}"))));
  await_runs("nodeagent-labels", 3);
  EXPECT_EQ(host->writes_to("nodes"), 1);
  EXPECT_EQ(applied(), "");

  machine.write(concat(state_directory, "/zone"), "two words");
  apply({});
  await_event("JobFailed", "must hold one label value");
  EXPECT_TRUE(eventually(
      labels, includes(yaml("{node-role.kubernetes.io/control-plane: '', topology.kubernetes.io/zone: "
                            "zone-a, node-role.kubernetes.io/worker: ''}"))));
}

}  // namespace
}  // namespace davit::test
