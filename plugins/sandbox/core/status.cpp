#include "sandbox/core/status.hpp"

#include "sandbox/core/names.hpp"
#include "sandbox/core/pod.hpp"
#include "sandbox/core/pod_failure.hpp"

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

// Returns whether the Sandbox owns a Pod, or another's Pod has its name.
bool has_any_pod(const ObservedState& observed) {
  return !observed.pod.is_null() || observed.foreign_pod;
}

// Returns how the Pod has ended, if it has.
std::optional<Condition> pod_outcome(const Json& sandbox, const Json& pod) {
  // The kubelet gives a terminating Pod a final phase too. A suspension for idleness must not look like the
  // end of the Sandbox's work, neither before nor after the resume.
  if (davit::is_deleting(pod) && sandbox["metadata"]["annotations"].contains(annotations::last_activity))
    return std::nullopt;
  const Json& phase = pod["status"]["phase"];
  if (phase == "Succeeded")
    return Condition{"Finished", "True", "PodSucceeded", "Pod completed successfully"};
  if (phase == "Failed") return Condition{"Finished", "True", "PodFailed", "Pod failed"};
  return std::nullopt;
}

// A Sandbox whose Pod will be replaced has not finished, so its claim's `ttlSecondsAfterFinished` must not
// start.
std::optional<Condition> finished_condition(const Json& sandbox, const Json& pod) {
  if (pod["status"]["phase"] == "Failed" && pod_failure_policy(sandbox).value) return std::nullopt;
  return pod_outcome(sandbox, pod);
}

// Returns what the Sandbox is waiting for, or an empty string if it is ready. All stages of a Pod's startup
// share one message, so that moving between them needs no status write.
std::string_view waiting_message(const Json& sandbox, const ObservedState& observed) {
  if (observed.pod.is_null()) return "Waiting for a Pod to be created";
  if (!observed.pod["metadata"]["deletionTimestamp"].is_null())
    return "Waiting for the terminating Pod to be replaced";
  if (!is_pod_ready(observed.pod)) return "Waiting for the Pod to be running and ready, with an IP address";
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
    return not_ready(reasons::suspended,
                     has_any_pod(observed) ? "Sandbox is suspending" : "Sandbox is suspended");
  }
  if (const auto outcome = pod_outcome(sandbox, observed.pod))
    return not_ready(outcome->reason, outcome->message);
  if (const std::string_view what = waiting_message(sandbox, observed); !what.empty()) {
    return not_ready(reasons::not_ready, std::string(what));
  }
  return {"Ready", "True", "DependenciesReady",
          observed.has_service ? "Pod is Ready; Service Exists" : "Pod is Ready"};
}

Condition suspended_condition(const Json& sandbox, const ObservedState& observed) {
  if (!is_suspended(sandbox)) return {"Suspended", "False", "NotSuspended", "Sandbox is not suspended"};
  if (!is_pod_state_known(observed))
    return {"Suspended", "Unknown", "PodStateUnknown", "The Pod's state is not known"};
  if (!observed.pod.is_null())
    return {"Suspended", "False", "PodTerminating", "Pod is terminating. Sandbox is suspending"};
  if (observed.foreign_pod) {
    return {"Suspended", "False", "PodNotOwned",
            "Refused to delete pod because it is not owned by this sandbox"};
  }
  return {"Suspended", "True", std::string(reasons::pod_terminated),
          "Pod has been terminated. Sandbox is suspended"};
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

void describe_pod(Json& status, const Json& sandbox, const ObservedState& observed) {
  const Json& pod = observed.pod;
  status.erase("podIPs");
  status.erase("nodeName");
  if (has_any_pod(observed)) status.set("selector", concat(labels::tracking, "=", tracking_value(sandbox)));
  for (const Json& address : pod["status"]["podIPs"].items()) status.edit("podIPs").push(address["ip"]);
  if (!pod["spec"]["nodeName"].as_string().empty()) status.set("nodeName", pod["spec"]["nodeName"]);
}

}  // namespace

bool is_suspended(const Json& sandbox) {
  return sandbox["spec"]["operatingMode"] == "Suspended";
}

bool is_pod_ready(const Json& pod) {
  const Json& status = pod["status"];
  return status["phase"] == "Running" && davit::is_condition_true(status, "Ready") &&
         !status["podIPs"].empty();
}

std::optional<davit::Time> time_in(const Json& text) {
  try {
    return text.is_string() ? std::optional(davit::parse_time(text.as_string())) : std::nullopt;
  } catch (const davit::Error&) {
    return std::nullopt;
  }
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
      davit::set_condition(status, *condition, sandbox["metadata"]["generation"].as_int(), now);
    } else {
      davit::remove_condition(status, type);
    }
  };
  // A new status lists its conditions in agent-sandbox's order, for clients that compare the whole list.
  report("Suspended", suspended_condition(sandbox, observed));
  report("Finished", finished_condition(sandbox, observed.pod));
  report("PodScheduled", scheduled_condition(observed));
  report("Ready", ready_condition(sandbox, observed));

  describe_pod(status, sandbox, observed);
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
  davit::set_condition(status, not_ready(reasons::expired, "Sandbox has expired"),
                       sandbox["metadata"]["generation"].as_int(), now);
  return status;
}

bool can_defer_status(const Json& before, const Json& after) {
  const std::string_view earlier = ready_reason(before);
  return ready_reason(after) == reasons::not_ready && (earlier.empty() || earlier == reasons::not_ready);
}

}  // namespace sandbox
