#include "sandbox/core/status.hpp"

#include "sandbox/core/names.hpp"
#include "sandbox/core/pod.hpp"

#include <davit/error.hpp>
#include <davit/metadata.hpp>
#include <davit/text.hpp>

namespace sandbox {
namespace {

using davit::concat;
using davit::Condition;

Condition not_ready(std::string_view reason, std::string message) {
  return {"Ready", "False", std::string(reason), std::move(message)};
}

bool is_pod_state_known(const ObservedState& observed) {
  return !observed.pod_unknown && observed.owned_pods <= 1;
}

std::optional<Condition> finished_condition(const Json& pod) {
  const Json& phase = pod["status"]["phase"];
  if (phase == "Succeeded") return Condition{"Finished", "True", "PodSucceeded", "The Pod has succeeded"};
  if (phase == "Failed") return Condition{"Finished", "True", "PodFailed", "The Pod has failed"};
  return std::nullopt;
}

// Returns what the Sandbox is waiting for, or an empty string if it is ready. All stages of a Pod's startup
// share one message, so that moving between them needs no status write.
std::string_view waiting_message(const Json& sandbox, const ObservedState& observed) {
  const Json& status = observed.pod["status"];
  if (observed.pod.is_null()) return "Waiting for a Pod to be created";
  if (!observed.pod["metadata"]["deletionTimestamp"].is_null())
    return "Waiting for the terminating Pod to be replaced";
  if (status["phase"] != "Running" || !davit::is_condition_true(status, "Ready") ||
      status["podIPs"].empty()) {
    return "Waiting for the Pod to be running and ready, with an IP address";
  }
  if (sandbox["spec"]["service"].as_bool() && !observed.has_service) return "Waiting for the Service";
  return {};
}

Condition ready_condition(const Json& sandbox, const ObservedState& observed) {
  if (observed.owned_pods > 1) {
    return not_ready(reasons::multiple_pods,
                     concat("The Sandbox owns ", observed.owned_pods, " Pods; delete all but one"));
  }
  if (!observed.error.empty()) return not_ready(reasons::error, observed.error);
  if (is_suspended(sandbox)) {
    return not_ready("SandboxSuspended", observed.pod.is_null()
                                             ? "The Sandbox is suspended and has no Pod"
                                             : "The Sandbox is suspended and its Pod is terminating");
  }
  if (const auto finished = finished_condition(observed.pod))
    return not_ready(finished->reason, finished->message);
  if (const std::string_view what = waiting_message(sandbox, observed); !what.empty()) {
    return not_ready(reasons::not_ready, std::string(what));
  }
  return {"Ready", "True", "DependenciesReady", "The Pod is ready"};
}

Condition suspended_condition(const Json& sandbox, const ObservedState& observed) {
  if (!is_suspended(sandbox)) return {"Suspended", "False", "NotSuspended", "The operating mode is Running"};
  if (!is_pod_state_known(observed))
    return {"Suspended", "Unknown", "PodStateUnknown", "The Pod's state is not known"};
  if (!observed.pod.is_null()) return {"Suspended", "False", "PodTerminating", "The Pod is terminating"};
  if (observed.foreign_pod) {
    return {"Suspended", "False", "PodNotOwned",
            "A Pod of this name is not the Sandbox's, and is left alone"};
  }
  return {"Suspended", "True", std::string(reasons::pod_terminated), "No Pod is left"};
}

std::optional<Condition> scheduled_condition(const ObservedState& observed) {
  if (observed.pod.is_null() && is_pod_state_known(observed)) return std::nullopt;
  const Json& reported = davit::find_condition(observed.pod["status"], "PodScheduled");
  const Json& status = reported["status"];
  if (status != "True" && status != "False" && status != "Unknown") {
    return Condition{"PodScheduled", "Unknown", "PodSchedulingUnknown",
                     "The Pod's scheduling has not been reported"};
  }
  std::string_view reason = reported["reason"].as_string();
  if (reason.empty()) reason = status == "True" ? "PodScheduled" : "PodSchedulingUnknown";
  return Condition{"PodScheduled", std::string(status.as_string()), std::string(reason),
                   std::string(reported["message"].as_string())};
}

void describe_pod(Json& status, const Json& sandbox, const Json& pod) {
  status.erase("podIPs");
  status.erase("nodeName");
  if (pod.is_null()) return;
  status.set("selector", concat(labels::tracking, "=", tracking_value(sandbox)));
  for (const Json& address : pod["status"]["podIPs"].items()) status.edit("podIPs").push(address["ip"]);
  if (!pod["spec"]["nodeName"].as_string().empty()) status.set("nodeName", pod["spec"]["nodeName"]);
}

// A condition that differs only in its message is not updated, unless that message carries details. So taking
// over from another controller of this API does not rewrite the status of stable Sandboxes.
void set_unless_equivalent(Json& status, const Condition& condition, std::int64_t generation,
                           davit::Time now) {
  const Json& current = davit::find_condition(status, condition.type);
  const bool message_matters =
      condition.type == "PodScheduled" ||
      (condition.type == "Ready" && condition.status == "False" && condition.reason != reasons::expired);
  if (message_matters || current["status"] != condition.status || current["reason"] != condition.reason ||
      current["observedGeneration"].as_int() != generation) {
    davit::set_condition(status, condition, generation, now);
  }
}

}  // namespace

bool is_suspended(const Json& sandbox) {
  return sandbox["spec"]["operatingMode"] == "Suspended";
}

std::optional<davit::Time> shutdown_time(const Json& sandbox) {
  const Json& time = sandbox["spec"]["shutdownTime"];
  if (time.is_null()) return std::nullopt;
  try {
    return davit::parse_time(time.as_string());
  } catch (const davit::Error& error) {
    throw error.within("spec.shutdownTime");
  }
}

std::string_view ready_reason(const Json& status) {
  return davit::find_condition(status, "Ready")["reason"].as_string();
}

Json sandbox_status(const Json& sandbox, const ObservedState& observed, std::string_view cluster_domain,
                    davit::Time now) {
  Json status = sandbox["status"];
  const auto report = [&](std::string_view type, const std::optional<Condition>& condition) {
    if (condition) {
      set_unless_equivalent(status, *condition, sandbox["metadata"]["generation"].as_int(), now);
    } else {
      davit::remove_condition(status, type);
    }
  };
  report("Ready", ready_condition(sandbox, observed));
  report("Suspended", suspended_condition(sandbox, observed));
  report("Finished", finished_condition(observed.pod));
  report("PodScheduled", scheduled_condition(observed));

  describe_pod(status, sandbox, observed.pod);
  if (observed.has_service) {
    const std::string_view name = sandbox["metadata"]["name"].as_string();
    status.set("service", name);
    status.set("serviceFQDN",
               concat(name, ".", sandbox["metadata"]["namespace"].as_string(), ".svc.", cluster_domain));
  } else {
    status.erase("service");
    status.erase("serviceFQDN");
  }
  return status;
}

Json expired_status(const Json& sandbox, davit::Time now) {
  Json status{{"conditions", sandbox["status"]["conditions"]}};
  davit::remove_condition(status, "PodScheduled");
  set_unless_equivalent(status, not_ready(reasons::expired, "The shutdown time has passed"),
                        sandbox["metadata"]["generation"].as_int(), now);
  return status;
}

bool can_defer_status(const Json& before, const Json& after) {
  const std::string_view earlier = ready_reason(before);
  return ready_reason(after) == reasons::not_ready && (earlier.empty() || earlier == reasons::not_ready);
}

}  // namespace sandbox
