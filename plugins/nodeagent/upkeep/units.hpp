// The job units reports the state of the config's units in a condition of the Node.
#pragma once

#include "nodeagent/agent/job.hpp"

#include <davit/time.hpp>

#include <chrono>
#include <cstdint>
#include <map>
#include <string>

namespace nodeagent {

enum class UnitHealth : std::uint8_t { Healthy, Progressing, Unhealthy };

struct UnitVerdict {
  UnitHealth health = UnitHealth::Healthy;
  /// The words that follow the unit's name in the condition's message, such as "has failed".
  std::string why;
};

/// Returns whether the config says what state the unit should be in.
bool is_unit_checked(std::string_view name, const Unit& unit, std::string_view self_unit);

UnitVerdict judge_unit(const Unit& unit, const UnitActivity& activity, davit::Time now,
                       std::chrono::nanoseconds stuck_threshold);

/// Returns the condition SystemdUnitsReady for a Node that has this `status` now.
Json units_condition(const std::map<std::string, UnitVerdict>& verdicts, const Json& status, davit::Time now);

void declare_unit_check(davit::Setup& setup, const std::shared_ptr<Agent>& agent);

}  // namespace nodeagent
