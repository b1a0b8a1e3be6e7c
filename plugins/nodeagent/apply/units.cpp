#include "nodeagent/apply/units.hpp"

namespace nodeagent {
namespace {

/// Events are rate-limited per source. Unit jobs have their own source, so that many of them cannot cause the
/// OSCApplied Event to be dropped.
constexpr std::string_view job_event_source = "nodeagent-systemd";

}  // namespace

JobFailures run_jobs(NodeContext& node, const std::map<std::string, UnitJob>& jobs) {
  JobFailures failures = node.systemd.run(jobs);
  for (const auto& [unit, job] : jobs) {
    const bool stops = job == UnitJob::Stop;
    const std::string_view reason = stops ? "SystemDUnitStop" : "SystemDUnitRestart";
    if (const auto failure = failures.find(unit); failure != failures.end()) {
      node.record_warning(reason,
                          concat(stops ? "Cannot stop " : "Cannot restart ", unit, ": ", failure->second),
                          job_event_source);
    } else {
      node.record_event(reason, concat(stops ? "Stopped " : "Restarted ", unit), job_event_source);
    }
  }
  return failures;
}

Error to_error(const JobFailures& failures) {
  std::vector<std::string> causes;
  for (const auto& [unit, cause] : failures) causes.push_back(concat(unit, ": ", cause));
  return {Code::Failed, davit::join(causes, "; ")};
}

void run_unit_step(NodeContext& node, const Step& step) {
  if (step.action == Action::Enable) return node.systemd.enable(step.target);
  if (step.action == Action::Reenable) return node.systemd.reenable(step.target);
  if (step.action == Action::Disable) return node.systemd.disable(step.target);
  if (const JobFailures failures = run_jobs(node, {{step.target, UnitJob::Stop}}); !failures.empty())
    throw to_error(failures);
}

}  // namespace nodeagent
