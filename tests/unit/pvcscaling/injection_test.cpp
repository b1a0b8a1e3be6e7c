#include "pvcscaling/webhook/injection.hpp"
#include "objects.hpp"

namespace pvcscaling {
namespace {

using davit::concat;
using davit::test::includes;

TEST(Injection, OnlyAddsFieldsAndHonoursTheInspectorsSidecarOptions) {
  const Json pod = yaml(R"(
    spec:
      future: 1
      securityContext: {runAsUser: 7}
      initContainers: [{name: i}]
      containers: [{name: c}]
      volumes:
        - {name: v, persistentVolumeClaim: {claimName: a}}
        - {name: w, persistentVolumeClaim: {claimName: '$(X)'}})");
  const auto mounts = pvc_mounts(pod, [](std::string_view) { return false; });
  const auto patch_with = [&](std::string_view sidecar) {
    Json edited = pod;
    inject(edited, davit::apply_merge_patch(inspector(), yaml(concat("spec: {sidecar: ", sidecar, "}"))),
           mounts);
    return davit::json_diff(pod, edited);
  };
  EXPECT_THAT(patch_with("{mode: Native}"), includes(yaml(R"([{op: add, path: /spec/initContainers/0,
    value: {command: [/manager, healthcheck, --pvcs, a], securityContext: {runAsUser: null}}}])")));
  EXPECT_THAT(patch_with("{readinessProbe: true, resources: {}, securityContext: {runAsUser: 1}}"),
              includes(yaml(R"([{op: add, path: /spec/containers/1, value: {resources: {requests: null},
                securityContext: {runAsUser: 1, runAsNonRoot: null}, readinessProbe: {httpGet: {path: /disk, port: 1251}}}}])")));
}

}  // namespace
}  // namespace pvcscaling
