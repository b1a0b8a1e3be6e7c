#include "operator/health.hpp"

#include <davit/patch.hpp>
#include <davit/testing/checks.hpp>
#include <davit/text.hpp>

namespace davit::test {
namespace {

// Returns "ready", "waiting" or "failed" for an object at generation 2.
std::string_view verdict(std::string_view api_version, std::string_view kind, std::string_view rest,
                         bool has_conditions = true) {
  const Json object = apply_merge_patch(
      {{"apiVersion", api_version}, {"kind", kind}, {"metadata", {{"generation", 2}}}}, yaml(rest));
  const davit::detail::Health health = davit::detail::health_of(object, has_conditions);
  if (health.problem.empty()) return "ready";
  return health.has_failed ? "failed" : "waiting";
}

std::string_view workload(std::string_view kind, std::string_view spec, std::string_view status) {
  return verdict("apps/v1", kind,
                 concat("{spec: {", spec, "}, status: {observedGeneration: 2, ", status, "}}"));
}

TEST(Health, OfAWorkloadFollowsItsRollout) {
  EXPECT_EQ(verdict("apps/v1", "Deployment", "{spec: {replicas: 0}, status: {observedGeneration: 1}}"),
            "waiting");
  EXPECT_EQ(workload("Deployment", "replicas: 0", ""), "ready");
  EXPECT_EQ(workload("Deployment", "replicas: 2", "replicas: 2, updatedReplicas: 2, availableReplicas: 2"),
            "ready");
  EXPECT_EQ(workload("Deployment", "replicas: 2", "replicas: 3, updatedReplicas: 2, availableReplicas: 2"),
            "waiting");
  EXPECT_EQ(workload("Deployment", "replicas: 2", "replicas: 2, updatedReplicas: 2, availableReplicas: 1"),
            "waiting");
  EXPECT_EQ(workload("Deployment", "", "conditions: [{type: Progressing, reason: ProgressDeadlineExceeded}]"),
            "failed");

  const std::string one_updated = "readyReplicas: 3, updatedReplicas: 1";
  EXPECT_EQ(workload("StatefulSet", "replicas: 3", one_updated), "waiting");
  EXPECT_EQ(
      workload("StatefulSet", "replicas: 3, updateStrategy: {rollingUpdate: {partition: 2}}", one_updated),
      "ready");
  EXPECT_EQ(workload("StatefulSet", "replicas: 3, updateStrategy: {type: OnDelete}", one_updated), "ready");
  EXPECT_EQ(workload("StatefulSet", "replicas: 4, updateStrategy: {type: OnDelete}", one_updated), "waiting");

  EXPECT_EQ(workload("DaemonSet", "", "desiredNumberScheduled: 0"), "ready");
  EXPECT_EQ(
      workload("DaemonSet", "", "desiredNumberScheduled: 2, updatedNumberScheduled: 1, numberAvailable: 2"),
      "waiting");
  EXPECT_EQ(
      workload("DaemonSet", "", "desiredNumberScheduled: 2, updatedNumberScheduled: 2, numberAvailable: 1"),
      "waiting");
}

TEST(Health, OfAJobAClaimAndAPodFollowsHowTheyEnd) {
  EXPECT_EQ(verdict("batch/v1", "Job", "status: {failed: 1}"), "waiting");
  EXPECT_EQ(verdict("batch/v1", "Job", "status: {conditions: [{type: Complete, status: 'True'}]}"), "ready");
  EXPECT_EQ(verdict("batch/v1", "Job", "status: {conditions: [{type: Failed, status: 'True', reason: ''}]}"),
            "failed");
  EXPECT_EQ(verdict("v1", "PersistentVolumeClaim", "status: {phase: Bound}"), "ready");
  EXPECT_EQ(verdict("v1", "PersistentVolumeClaim", "status: {phase: Lost}"), "failed");
  EXPECT_EQ(verdict("v1", "Pod", "status: {phase: Pending}"), "waiting");
  EXPECT_EQ(verdict("v1", "Pod", "status: {phase: Succeeded, conditions: [{type: Ready, status: 'False'}]}"),
            "ready");
}

TEST(Health, OfAnyOtherKindFollowsItsReadyConditionIfItHasOne) {
  EXPECT_EQ(verdict("v1", "Service", "{}"), "ready");
  EXPECT_EQ(verdict("v1", "Service", "metadata: {deletionTimestamp: '2026-01-01T00:00:00Z'}"), "waiting");
  EXPECT_EQ(verdict("example.com/v1", "Deployment", "{}", false), "ready");
  EXPECT_EQ(verdict("example.com/v1", "A", "{}"), "waiting");
  EXPECT_EQ(verdict("example.com/v1", "A", "status: {conditions: [{type: Ready, status: 'True'}]}"), "ready");
  EXPECT_EQ(verdict("example.com/v1", "A", "status: {conditions: [{type: Ready, status: Unknown}]}"),
            "waiting");
  EXPECT_EQ(verdict("example.com/v1", "A",
                    "status: {conditions: [{type: Ready, status: 'True', observedGeneration: 1}]}"),
            "waiting");
}

}  // namespace
}  // namespace davit::test
