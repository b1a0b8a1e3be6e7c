#include "health.hpp"

#include <davit/kind.hpp>
#include <davit/metadata.hpp>

namespace davit::detail {
namespace {

constexpr Health not_observed{"its controller has not seen its latest spec"};
constexpr Health rolling_out{"not all of its Pods are up to date and available"};

std::string_view reason_or(const Json& condition, std::string_view fallback) {
  return condition["reason"].as_string().empty() ? fallback : condition["reason"].as_string();
}

// The status of these three workloads is judged as `kubectl rollout status` does.

Health deployment_health(const Json& spec, const Json& status) {
  if (find_condition(status, "Progressing")["reason"] == "ProgressDeadlineExceeded")
    return {"its rollout has passed its progress deadline", true};
  const std::int64_t updated = status["updatedReplicas"].as_int();
  const bool is_done = updated >= spec["replicas"].as_int(1) && status["replicas"].as_int() <= updated &&
                       status["availableReplicas"].as_int() >= updated;
  return is_done ? Health{} : rolling_out;
}

Health stateful_set_health(const Json& spec, const Json& status) {
  const std::int64_t wanted = spec["replicas"].as_int(1);
  const Json& strategy = spec["updateStrategy"];
  const std::int64_t to_update =
      strategy["type"] == "OnDelete" ? 0 : wanted - strategy["rollingUpdate"]["partition"].as_int();
  const bool is_done =
      status["readyReplicas"].as_int() >= wanted && status["updatedReplicas"].as_int() >= to_update;
  return is_done ? Health{} : rolling_out;
}

Health daemon_set_health(const Json& spec, const Json& status) {
  const std::int64_t wanted = status["desiredNumberScheduled"].as_int();
  const bool is_updated =
      spec["updateStrategy"]["type"] == "OnDelete" || status["updatedNumberScheduled"].as_int() >= wanted;
  return is_updated && status["numberAvailable"].as_int() >= wanted ? Health{} : rolling_out;
}

Health job_health(const Json& status) {
  if (is_condition_true(status, "Failed"))
    return {reason_or(find_condition(status, "Failed"), "its Failed condition is True"), true};
  return is_condition_true(status, "Complete") ? Health{} : Health{"it has not completed"};
}

Health claim_health(const Json& status) {
  if (status["phase"] == "Lost") return {"its volume is lost", true};
  return status["phase"] == "Bound" ? Health{} : Health{"it is not bound"};
}

Health pod_health(const Json& status) {
  if (status["phase"] == "Failed") return {"its phase is Failed", true};
  return status["phase"] == "Succeeded" || is_condition_true(status, "Ready")
             ? Health{}
             : Health{"its Ready condition is not True"};
}

Health health_by_conditions(const Json& object, bool awaits_status) {
  const Json& status = object["status"];
  const Json& ready = find_condition(status, "Ready");
  if (ready.is_null()) return awaits_status && status.empty() ? not_observed : Health{};
  const std::int64_t generation = object["metadata"]["generation"].as_int();
  if (ready["observedGeneration"].as_int(status["observedGeneration"].as_int(generation)) < generation)
    return not_observed;
  if (ready["status"] == "True") return {};
  return {reason_or(ready, "its Ready condition is not True")};
}

}  // namespace

Health health_of(const Json& object, bool has_conditions) {
  if (is_deleting(object)) return {"it is being deleted"};
  const std::string_view group = group_of(object["apiVersion"].as_string());
  const Json& kind = object["kind"];
  const Json& status = object["status"];
  if (group == "apps" && (kind == "Deployment" || kind == "StatefulSet" || kind == "DaemonSet")) {
    if (status["observedGeneration"].as_int() < object["metadata"]["generation"].as_int())
      return not_observed;
    if (kind == "Deployment") return deployment_health(object["spec"], status);
    return kind == "StatefulSet" ? stateful_set_health(object["spec"], status)
                                 : daemon_set_health(object["spec"], status);
  }
  if (group == "batch" && kind == "Job") return job_health(status);
  if (group.empty() && kind == "PersistentVolumeClaim") return claim_health(status);
  if (group.empty() && kind == "Pod") return pod_health(status);
  // Several built-in kinds have conditions that nobody need ever set. A custom resource's controller sets its
  // own.
  const bool is_built_in = group.find('.') == std::string_view::npos || group.ends_with(".k8s.io");
  return health_by_conditions(object, has_conditions && !is_built_in);
}

}  // namespace davit::detail
