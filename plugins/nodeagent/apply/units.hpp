#pragma once

#include "nodeagent/node/node_context.hpp"
#include "nodeagent/plan/plan.hpp"

#include <map>
#include <string>

namespace nodeagent {

/// The cause of each failed systemd job, by unit name.
using JobFailures = std::map<std::string, std::string>;

/// Runs the systemd jobs concurrently, and records an Event for each of them.
JobFailures run_jobs(NodeContext& node, const std::map<std::string, UnitJob>& jobs);

/// Returns one error that names every failed unit and its cause.
Error to_error(const JobFailures& failures);

/// Runs a step that enables, disables or stops a unit, outside the Jobs stage.
void run_unit_step(NodeContext& node, const Step& step);

}  // namespace nodeagent
