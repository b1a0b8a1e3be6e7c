#include "sandbox/router/activity.hpp"

#include <algorithm>

namespace sandbox::router {
namespace {

constexpr int writes_per_period = 4;
// A Sandbox's owner chooses its period, and must not be able to make the router write without pause.
constexpr Period shortest_write_interval = std::chrono::milliseconds(250);

// This much of the period, or half of it if that is more, is left for a slow write and for the difference
// between the clocks of the two plugins.
constexpr Period least_safety_margin = std::chrono::seconds(2);

}  // namespace

IdleState idle_state_of(const davit::Json& sandbox) {
  const ParsedAnnotation<davit::Time> activity = last_activity(sandbox);
  // A malformed time turns suspension off, and the router must not turn it on again by replacing that time.
  return {.period = activity.is_malformed() ? std::nullopt : idle_period(sandbox).value,
          .last_activity = activity.value.value_or(davit::Time()),
          .suspended_at = is_asleep(sandbox) ? suspended_at(sandbox).value : std::nullopt};
}

std::optional<davit::Time> time_to_record(const IdleState& idle, davit::Time activity) {
  const davit::Time ahead =
      idle.period ? activity + std::max(*idle.period / writes_per_period, shortest_write_interval) : activity;
  // The sandbox plugin's clock may be ahead of this one, and a resume needs a time after the suspension.
  if (idle.suspended_at && idle.last_activity <= *idle.suspended_at)
    return std::max(ahead, *idle.suspended_at + Period(1));
  if (idle.period && idle.last_activity < activity) return ahead;
  return std::nullopt;
}

bool may_be_suspended_soon(const IdleState& idle, davit::Time arrival, davit::Time now) {
  if (!idle.period || arrival <= idle.last_activity) return false;
  return now + std::max(*idle.period / 2, least_safety_margin) >= idle.last_activity + *idle.period;
}

}  // namespace sandbox::router
