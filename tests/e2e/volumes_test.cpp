// Tests pvcscaling on a real node, with real sidecars and kubelet stats, on volumes that really fill.

#include "support/node.hpp"

#include <davit/testing/checks.hpp>
#include <davit/testing/host.hpp>
#include <davit/text.hpp>

#include <algorithm>

namespace davit::test {
namespace {

using namespace std::chrono_literals;

constexpr auto timeout = 2min;

class Volumes : public testing::Test {
 protected:
  static void SetUpTestSuite() {
    Node& node = Node::shared();
    node.build_davit_images({"test"});
    node.apply_yaml(R"({apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: expandable},
                        provisioner: kubernetes.io/no-provisioner, allowVolumeExpansion: true})");
  }

  // Creates an inspector, and a PVC "data" that is backed by a tmpfs of 64 MiB.
  void create_inspector_and_pvc(std::string_view source) {
    node.wait_for_crd("poddiskinspectors.autoscaler.allthatjazzleo");
    node.run_on_node({"mount", "--mkdir", "-t", "tmpfs", "-o", "size=64m", "tmpfs", mount_point});
    node.apply_yaml(concat(R"(
apiVersion: autoscaler.allthatjazzleo/v1alpha1
kind: PodDiskInspector
metadata: {name: main}
spec:
  sidecarImage: davit:test
  pollInterval: 1s
  pvcScaling: {usedSpacePercentage: 80, increaseQuantity: 100%}
  source: )",
                           source, R"(
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: )",
                           ns, R"(}
spec:
  storageClassName: expandable
  capacity: {storage: 64Mi}
  accessModes: [ReadWriteOnce]
  local: {path: )",
                           mount_point, R"(}
  nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: kubernetes.io/hostname, operator: Exists}]}]}}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data}
spec: {storageClassName: expandable, accessModes: [ReadWriteOnce], resources: {requests: {storage: 64Mi}}, volumeName: )",
                           ns, "}"),
                    ns);
    ASSERT_TRUE(eventually([&] {
      node.create(core_path("pods?dryRun=All"), pod("true"));
      return host.metric("controller_runtime_webhook_requests_total").value_or(0) > 0;
    }));
  }

  [[nodiscard]] Json pod(std::string_view command) const {
    return yaml(concat(R"(
metadata:
  name: app
  annotations:
    pvc-autoscaler-operator.kubernetes.io/enabled: "true"
    pvc-autoscaler-operator.kubernetes.io/operator-name: main
    pvc-autoscaler-operator.kubernetes.io/operator-namespace: )",
                       ns, R"(
spec:
  terminationGracePeriodSeconds: 60
  volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]
  containers:
    - {name: app, image: "busybox:1.36", volumeMounts: [{name: data, mountPath: /data}], command: [sh, -c, )",
                       quote(command), "]}"));
  }

  [[nodiscard]] std::string core_path(std::string_view rest) const {
    return concat("/api/v1/namespaces/", ns, "/", rest);
  }

  testing::AssertionResult reports(std::string_view volume) {
    const std::string inspector =
        concat("/apis/autoscaler.allthatjazzleo/v1alpha1/namespaces/", ns, "/poddiskinspectors/main");
    return eventually([&] { return node.get(inspector)["status"]["volumes"].item(0); },
                      includes(yaml(volume)), timeout);
  }

  void fill_and_grow() {
    ASSERT_TRUE(reports("{state: OK, usedSpacePercentage: 0}"));
    node.exec(ns, "app", "dd if=/dev/zero of=/data/file bs=1M count=56");
    ASSERT_TRUE(reports("{state: Resizing, usedSpacePercentage: 88}"));
    EXPECT_EQ(node.get(core_path("persistentvolumeclaims/data"))["spec"]["resources"]["requests"]["storage"],
              "128Mi");

    // The test acts as a storage driver: it updates the PVC's capacity first, and grows the filesystem
    // afterwards.
    node.patch(core_path("persistentvolumeclaims/data/status"), yaml("status: {capacity: {storage: 128Mi}}"));
    ASSERT_TRUE(reports("state: FilesystemNotGrown"));
    node.run_on_node({"mount", "-o", "remount,size=128m", mount_point});
    EXPECT_TRUE(reports("{state: OK, capacity: 128Mi, usedSpacePercentage: 44}"));
    EXPECT_EQ(std::ranges::count_if(host.requests(),
                                    [](const Audited& one) {
                                      return one.is_write() && one.resource == "persistentvolumeclaims";
                                    }),
              1);
  }

  Node& node = Node::shared();
  const std::string ns = node.fresh_namespace();
  const std::string mount_point = "/var/lib/" + ns;
  const Host host{node,
                  {.config = yaml(concat("{plugins: {pvcscaling: {}}, cluster: {namespaces: [", ns, "]}}"))
                                 .set("admission", admission_on(free_port())),
                   .ns = ns}};
};

TEST_F(Volumes, AnInjectedSidecarReportsAFullVolumeAndItsPvcGrowsOnce) {
  create_inspector_and_pvc("Sidecar");
  EXPECT_EQ(node.create(core_path("pods"), pod("sleep 86400"))["spec"]["containers"].item(1)["name"],
            "diskhealthcheck");
  fill_and_grow();
}

TEST_F(Volumes, TheKubeletReportsAFullVolumeAndItsPvcGrowsOnce) {
  node.run({"kubectl", "create", "clusterrolebinding", ns + "-stats", "--clusterrole", ns + "-kubelet-stats",
            "--user", host.user()});
  create_inspector_and_pvc("Kubelet");
  EXPECT_EQ(node.create(core_path("pods"), pod("sleep 86400"))["spec"]["containers"].size(), 1U);
  fill_and_grow();
}

TEST_F(Volumes, AJobWithTheSidecarCompletes) {
  create_inspector_and_pvc("Sidecar");
  Json job_pod = pod("until wget -qO- http://127.0.0.1:1251/disk; do sleep 0.2; done");
  job_pod.edit("metadata").erase("name");
  job_pod.edit("spec").set("restartPolicy", "Never");
  const std::string jobs = concat("/apis/batch/v1/namespaces/", ns, "/jobs");
  node.create(jobs, {{"metadata", {{"name", "work"}}}, {"spec", {{"template", job_pod}}}});
  ASSERT_TRUE(
      eventually([&] { return condition(node.get(jobs + "/work"), "Complete")["status"]; }, "True", timeout));
  EXPECT_THAT(node.list(core_path("pods")).at(0)["status"]["initContainerStatuses"],
              includes(yaml("[{name: diskhealthcheck, state: {terminated: {exitCode: 0}}}]")));
}

}  // namespace
}  // namespace davit::test
