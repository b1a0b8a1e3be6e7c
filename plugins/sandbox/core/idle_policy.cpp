#include "sandbox/core/idle_policy.hpp"

#include "sandbox/core/names.hpp"
#include "sandbox/core/status.hpp"

#include <davit/metadata.hpp>
#include <davit/text.hpp>

#include <algorithm>
#include <utility>

namespace sandbox {
namespace {

// Kubernetes rounds its timestamps down to this.
constexpr std::chrono::seconds timestamp_resolution(1);

// Returns the latest time that a Kubernetes timestamp can stand for.
davit::Time latest_time_of(const Json& timestamp) {
  return time_in(timestamp).value_or(davit::Time()) + timestamp_resolution;
}

bool has_marks(const Json& sandbox) {
  const Json& present = sandbox["metadata"]["annotations"];
  return present.contains(annotations::suspended_by) || present.contains(annotations::suspended_at);
}

bool must_resume(const Json& sandbox) {
  if (!is_asleep(sandbox) || has_expired(sandbox)) return false;
  const auto activity = last_activity(sandbox).value;
  const auto since = suspended_at(sandbox).value;
  return activity && since && *activity > *since;
}

// Returns whether the idle period of a running Sandbox must start now.
bool must_start_idle_period(const Json& sandbox, davit::Time now) {
  if (!idle_period(sandbox).value || is_unclaimed(sandbox)) return false;
  const ParsedAnnotation<davit::Time> activity = last_activity(sandbox);
  // The router records no activity for a Sandbox without a period, so one that has just got its period may be
  // in use.
  if (!activity.value) return !activity.is_malformed();
  const bool was_stopped = has_expired(sandbox) || ready_reason(sandbox["status"]) == reasons::suspended;
  // A recent time is kept. Otherwise each write would trigger the next, for as long as the status is behind.
  return was_stopped && now - *activity.value >= timestamp_resolution;
}

// Nothing renews the last activity of a Sandbox without a period. If that time stayed, a period that is set
// later would count from it, and could suspend the Sandbox while it is in use.
bool has_unused_activity(const Json& sandbox) {
  return last_activity(sandbox).value && !idle_period(sandbox).value && !is_suspended(sandbox) &&
         davit::is_condition_true(sandbox["status"], "Ready");
}

}  // namespace

std::optional<davit::Time> suspension_time(const Json& sandbox) {
  const auto period = idle_period(sandbox).value;
  if (!period || is_suspended(sandbox) || is_unclaimed(sandbox)) return std::nullopt;
  const auto activity = last_activity(sandbox).value;
  // A finished Pod uses no resources. A suspension would delete its logs, and a resume would run it again.
  if (!activity || davit::is_condition_true(sandbox["status"], "Finished")) return std::nullopt;

  // If the Sandbox is no longer Ready, the time at which it became Ready is lost. The later time at which it
  // stopped being Ready is used instead.
  const Json& ready = davit::find_condition(sandbox["status"], "Ready");
  const davit::Time idle_since = std::max(*activity, latest_time_of(ready["lastTransitionTime"]));
  return idle_since +
         (ready["reason"] == reasons::not_ready ? std::max(*period, startup_allowance) : *period);
}

std::optional<davit::Time> postponement(const Json& sandbox, davit::Time planned, davit::Time now) {
  constexpr std::chrono::seconds tolerated_lateness(2);
  // The router retries a write every 2 s, and may have thousands to make.
  constexpr Period shortest = std::chrono::seconds(3);
  constexpr Period longest = std::chrono::seconds(15);
  if (now <= planned + tolerated_lateness) return std::nullopt;
  return now + std::clamp(idle_period(sandbox).value.value_or(longest), shortest, longest);
}

std::optional<davit::Time> idle_expiry(const Json& sandbox) {
  if (!is_asleep(sandbox) || must_resume(sandbox) || last_activity(sandbox).is_malformed())
    return std::nullopt;
  const auto period = period_in(sandbox, annotations::delete_after_suspended).value;
  const auto since = suspended_at(sandbox).value;
  if (!period || !since) return std::nullopt;
  // A Sandbox that is restored from an old backup gets the whole period again.
  return std::max(*since, time_in(sandbox["metadata"]["creationTimestamp"]).value_or(*since)) + *period;
}

Json put_to_sleep(Json sandbox, davit::Time now) {
  sandbox.edit("spec").set("operatingMode", "Suspended");
  davit::annotate(sandbox, annotations::suspended_by, suspended_by_idle);
  davit::annotate(sandbox, annotations::suspended_at, davit::format_micro_time(now));
  return sandbox;
}

std::optional<Json> awakened(const Json& sandbox, davit::Time now) {
  if (has_unused_activity(sandbox)) {
    Json without_activity = without_marks(sandbox);
    without_activity.edit("metadata").edit("annotations").erase(annotations::last_activity);
    return without_activity;
  }
  const bool needs_change = is_suspended(sandbox)
                                ? must_resume(sandbox)
                                : has_marks(sandbox) || must_start_idle_period(sandbox, now);
  if (!needs_change) return std::nullopt;
  Json awake = with_activity(without_marks(sandbox), now);
  if (is_suspended(awake)) awake.edit("spec").set("operatingMode", "Running");
  return awake;
}

Json with_activity(Json sandbox, davit::Time now) {
  const ParsedAnnotation<davit::Time> activity = last_activity(sandbox);
  if (activity.value ? *activity.value < now : !activity.is_malformed())
    davit::annotate(sandbox, annotations::last_activity, davit::format_micro_time(now));
  return sandbox;
}

Json without_marks(Json sandbox) {
  if (!has_marks(sandbox)) return sandbox;
  Json& present = sandbox.edit("metadata").edit("annotations");
  present.erase(annotations::suspended_by);
  present.erase(annotations::suspended_at);
  return sandbox;
}

bool may_have_stale_marks(const Json& sandbox) {
  const Json& observed = davit::find_condition(sandbox["status"], "Ready")["observedGeneration"];
  return is_asleep(sandbox) && sandbox["metadata"]["generation"].as_int() > observed.as_int() + 1;
}

bool has_stale_marks(const Json& sandbox) {
  const std::string mark = davit::concat("f:", annotations::suspended_by);
  bool mode_has_manager = false;
  for (const Json& manager : sandbox["metadata"]["managedFields"].items()) {
    const Json& fields = manager["fieldsV1"];
    if (!fields["f:spec"].contains("f:operatingMode")) continue;
    if (fields["f:metadata"]["f:annotations"].contains(mark)) return false;
    mode_has_manager = true;
  }
  return mode_has_manager;
}

}  // namespace sandbox
