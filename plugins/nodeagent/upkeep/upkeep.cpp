#include "nodeagent/upkeep/upkeep.hpp"

#include "nodeagent/upkeep/health.hpp"
#include "nodeagent/upkeep/heartbeat.hpp"
#include "nodeagent/upkeep/host_name.hpp"
#include "nodeagent/upkeep/node_status.hpp"
#include "nodeagent/upkeep/restart.hpp"
#include "nodeagent/upkeep/units.hpp"

namespace nodeagent {

void declare_upkeep_jobs(davit::Setup& setup, const std::shared_ptr<Agent>& agent) {
  const Settings& settings = agent->settings();
  if (settings.runs(Job::Heartbeat)) declare_heartbeat(setup, agent);
  if (settings.runs(Job::Restart)) declare_restart(setup, agent);
  if (settings.runs(Job::Health)) {
    declare_service_checks(setup, agent);
    declare_node_status_check(setup, agent);
  }
  if (settings.runs(Job::Units)) declare_unit_check(setup, agent);
  if (settings.runs(Job::HostName) && !settings.has_fixed_host_name) declare_host_name_check(setup, agent);
}

}  // namespace nodeagent
