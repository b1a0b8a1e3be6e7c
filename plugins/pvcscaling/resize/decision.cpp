#include "pvcscaling/resize/decision.hpp"

#include "pvcscaling/api/pvc.hpp"
#include "pvcscaling/resize/sizing.hpp"

#include <davit/error.hpp>
#include <davit/metadata.hpp>

#include <array>

namespace pvcscaling {
namespace {

using davit::concat;

std::string why_not_bound(const Json& claim) {
  if (claim.is_null()) return "the claim does not exist";
  if (!claim["metadata"]["deletionTimestamp"].is_null()) return "the claim is being deleted";
  if (claim["status"]["phase"] != "Bound") return "the claim is not bound";
  return capacity_of(claim) <= 0 ? "the claim has no capacity" : "";
}

std::string why_not_expandable(const Json& claim, const Json& storage_class) {
  const std::string_view name = storage_class_of(claim);
  if (claim["spec"]["volumeMode"] == "Block") return "it is a raw block volume";
  if (name.empty()) return "the claim has no StorageClass";
  if (storage_class.is_null()) return concat("the StorageClass ", name, " does not exist");
  return storage_class["allowVolumeExpansion"].as_bool()
             ? ""
             : concat("the StorageClass ", name, " does not allow volume expansion");
}

std::string why_resize_failed(const Json& claim) {
  const Json& status = claim["status"];
  for (const std::string_view type : {"ControllerResizeError", "NodeResizeError"}) {
    if (!davit::is_condition_true(status, type)) continue;
    return concat(type, ": ",
                  davit::truncate(davit::find_condition(status, type)["message"].as_string(), 512));
  }
  const std::string_view progress = status["allocatedResourceStatuses"]["storage"].as_string();
  return std::string(progress.ends_with("Infeasible") || progress.ends_with("Failed") ? progress : "");
}

std::string why_resizing(const Json& claim) {
  if (request_of(claim) > capacity_of(claim)) return concat("waiting for ", size_text(request_of(claim)));
  for (const std::string_view type : {"Resizing", "FileSystemResizePending", "ModifyingVolume"}) {
    if (davit::is_condition_true(claim["status"], type)) return concat("the claim has the condition ", type);
  }
  return {};
}

std::string why_invalid(const Facts& facts) {
  if (!facts.policy.error.empty() || capacity_of(facts.claim) <= 0) return facts.policy.error;
  try {
    next_size(facts.policy, capacity_of(facts.claim));
    return {};
  } catch (const davit::Error& error) {
    return error.what();
  }
}

// The states that hold whatever the usage is.
std::optional<Decision> hold(const Facts& facts) {
  const std::array<std::pair<State, std::string>, 7> reasons{{
      {State::Ignored,
       facts.policy.ignored ? concat("it has the annotation ", annotation_key("ignore")) : ""},
      {State::Conflict,
       facts.rival.empty() ? "" : concat("the older inspector ", facts.rival, " also enrols it")},
      {State::InvalidConfig, why_invalid(facts)},
      {State::NotBound, why_not_bound(facts.claim)},
      {State::NotExpandable, why_not_expandable(facts.claim, facts.storage_class)},
      {State::ResizeFailed, why_resize_failed(facts.claim)},
      {State::Resizing, why_resizing(facts.claim)},
  }};
  for (const auto& [state, why] : reasons) {
    if (!why.empty()) return Decision{state, why};
  }
  return std::nullopt;
}

Decision judge(const Facts& facts, bool cooling_down) {
  const Policy& policy = facts.policy;
  const Trend& trend = facts.trend;
  if (!facts.finding.reading) return {State::NoData, facts.finding.failure};
  if (trend.trigger.empty()) return {State::Ok};
  if (trend.streak < policy.consecutive_samples) {
    return {State::Ok, concat(trend.trigger, ", in ", trend.streak, " of ", policy.consecutive_samples,
                              " passes in a row")};
  }

  const Usage& space = facts.finding.reading->space;
  const Bytes capacity = capacity_of(facts.claim);
  if (facts.last_resize && space.total <= facts.last_resize->filesystem_bytes) {
    return {
        State::FilesystemNotGrown,
        concat("the filesystem has not grown since the last resize; to go on anyway, delete the annotation ",
               annotation_key("last-resize"))};
  }
  if (policy.max_size > 0 && capacity >= policy.max_size) {
    return {State::AtMaxSize,
            concat(trend.trigger, ", but it has reached its maximum of ", size_text(policy.max_size))};
  }
  try {
    const Bytes target = next_size(policy, capacity, forecast_need(policy, space, trend.rate));
    if (cooling_down)
      return {State::Cooldown, concat(trend.trigger, ", but it was resized too recently"), target};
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

bool is_alarming(State state) {
  using enum State;
  return state == Conflict || state == InvalidConfig || state == NotExpandable || state == ResizeFailed ||
         state == AtMaxSize || state == Rejected;
}

Decision decide(const Facts& facts) {
  std::optional<davit::Time> cooldown_ends;
  if (facts.last_resize && facts.policy.cooldown > Duration::zero()) {
    const davit::Time end = facts.last_resize->requested_at + facts.policy.cooldown;
    if (end > facts.now) cooldown_ends = end;
  }
  const auto held = hold(facts);
  Decision decision = held ? *held : judge(facts, cooldown_ends.has_value());
  if (decision.state == State::Ignored || decision.state == State::Conflict) return decision;

  decision.next_resize_at = cooldown_ends;
  decision.fills_during_cooldown = cooldown_ends && facts.finding.reading && facts.trend.rate > 0 &&
                                   seconds_until_full(facts.finding.reading->space, facts.trend.rate) <
                                       std::chrono::duration<double>(*cooldown_ends - facts.now).count();
  return decision;
}

}  // namespace pvcscaling
