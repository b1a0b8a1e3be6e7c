#include "pvcscaling/resize/decision.hpp"

#include "pvcscaling/api/pvc.hpp"
#include "pvcscaling/resize/sizing.hpp"

#include <davit/error.hpp>
#include <davit/metadata.hpp>

#include <array>

namespace pvcscaling {
namespace {

using davit::concat;

std::string why_not_bound(const Json& pvc) {
  if (pvc.is_null()) return "the PVC does not exist";
  if (!pvc["metadata"]["deletionTimestamp"].is_null()) return "the PVC is being deleted";
  if (pvc["status"]["phase"] != "Bound") return "the PVC is not bound";
  return capacity_of(pvc) <= 0 ? "the PVC has no capacity" : "";
}

std::string why_not_expandable(const Json& pvc, const Json& storage_class) {
  const std::string_view name = storage_class_of(pvc);
  if (pvc["spec"]["volumeMode"] == "Block") return "the PVC is a raw block volume";
  if (name.empty()) return "the PVC has no StorageClass";
  if (storage_class.is_null()) return concat("the StorageClass ", name, " does not exist");
  return storage_class["allowVolumeExpansion"].as_bool()
             ? ""
             : concat("the StorageClass ", name, " does not allow volume expansion");
}

std::string why_resize_failed(const Json& pvc) {
  const Json& status = pvc["status"];
  for (const std::string_view type : {"ControllerResizeError", "NodeResizeError"}) {
    if (!davit::is_condition_true(status, type)) continue;
    return concat(type, ": ",
                  davit::truncate(davit::find_condition(status, type)["message"].as_string(), 512));
  }
  const std::string_view progress = status["allocatedResourceStatuses"]["storage"].as_string();
  return std::string(progress.ends_with("Infeasible") || progress.ends_with("Failed") ? progress : "");
}

std::string why_resizing(const Json& pvc) {
  if (request_of(pvc) > capacity_of(pvc))
    return concat("waiting for the capacity to reach ", format_size(request_of(pvc)));
  for (const std::string_view type : {"Resizing", "FileSystemResizePending", "ModifyingVolume"}) {
    if (davit::is_condition_true(pvc["status"], type)) return concat("the PVC has the condition ", type);
  }
  return {};
}

std::string why_invalid(const DecisionInput& input) {
  if (!input.policy.error.empty() || capacity_of(input.pvc) <= 0) return input.policy.error;
  try {
    next_size(input.policy, capacity_of(input.pvc));
    return {};
  } catch (const davit::Error& error) {
    return error.what();
  }
}

// Returns the first state that prevents a resize regardless of the volume's usage, if any applies.
std::optional<Decision> check_preconditions(const DecisionInput& input) {
  const std::array<std::pair<State, std::string>, 7> reasons{{
      {State::Ignored,
       input.policy.ignored ? concat("the PVC has the annotation ", annotation_key("ignore")) : ""},
      {State::Conflict,
       input.conflicting_inspector.empty()
           ? ""
           : concat("the older inspector ", input.conflicting_inspector, " also selects the PVC")},
      {State::InvalidConfig, why_invalid(input)},
      {State::NotBound, why_not_bound(input.pvc)},
      {State::NotExpandable, why_not_expandable(input.pvc, input.storage_class)},
      {State::ResizeFailed, why_resize_failed(input.pvc)},
      {State::Resizing, why_resizing(input.pvc)},
  }};
  for (const auto& [state, why] : reasons) {
    if (!why.empty()) return Decision{state, why};
  }
  return std::nullopt;
}

Decision decide_from_usage(const DecisionInput& input, bool cooling_down) {
  const Policy& policy = input.policy;
  const Trend& trend = input.trend;
  if (!input.scrape.stats) return {State::NoData, input.scrape.failure};
  if (trend.trigger.empty()) return {State::Ok};
  if (trend.triggered_samples < policy.consecutive_samples) {
    return {State::Ok, concat(trend.trigger, ", in ", trend.triggered_samples, " of ",
                              policy.consecutive_samples, " consecutive samples")};
  }

  const Usage& space = input.scrape.stats->space;
  const Bytes capacity = capacity_of(input.pvc);
  if (input.last_resize && space.total <= input.last_resize->filesystem_bytes) {
    return {State::FilesystemNotGrown, concat("the filesystem has not grown since the last resize; to resize "
                                              "again anyway, delete the annotation ",
                                              annotation_key("last-resize"))};
  }
  if (policy.max_size > 0 && capacity >= policy.max_size) {
    return {State::AtMaxSize, concat(trend.trigger, ", but the PVC has reached its maximum size of ",
                                     format_size(policy.max_size))};
  }
  try {
    const Bytes target = next_size(policy, capacity, forecast_size(policy, space, trend.rate));
    if (cooling_down)
      return {State::Cooldown,
              concat(trend.trigger, ", but the cooldown after the last resize has not ended"), target};
    return {policy.dry_run ? State::DryRun : State::Grow, trend.trigger, target};
  } catch (const davit::Error& error) {
    return {State::InvalidConfig, error.what()};
  }
}

}  // namespace

std::string_view name_of(State state) {
  constexpr std::array<std::string_view, 15> names{
      "Ignored",      "Conflict", "InvalidConfig", "NotBound", "NotExpandable",
      "ResizeFailed", "Resizing", "NoData",        "OK",       "FilesystemNotGrown",
      "AtMaxSize",    "Cooldown", "DryRun",        "Rejected", "Grow"};
  return names.at(static_cast<std::size_t>(state));
}

bool is_warning_state(State state) {
  using enum State;
  return state == Conflict || state == InvalidConfig || state == NotExpandable || state == ResizeFailed ||
         state == AtMaxSize || state == Rejected;
}

Decision decide(const DecisionInput& input) {
  std::optional<davit::Time> cooldown_ends;
  if (input.last_resize && input.policy.cooldown > Duration::zero()) {
    const davit::Time end = input.last_resize->requested_at + input.policy.cooldown;
    if (end > input.now) cooldown_ends = end;
  }
  const auto blocked = check_preconditions(input);
  Decision decision = blocked ? *blocked : decide_from_usage(input, cooldown_ends.has_value());
  if (decision.state == State::Ignored || decision.state == State::Conflict) return decision;

  decision.next_resize_at = cooldown_ends;
  decision.fills_during_cooldown = cooldown_ends && input.scrape.stats && input.trend.rate > 0 &&
                                   seconds_until_full(input.scrape.stats->space, input.trend.rate) <
                                       std::chrono::duration<double>(*cooldown_ends - input.now).count();
  return decision;
}

}  // namespace pvcscaling
