#include "nodeagent/upkeep/host_name.hpp"

#include <davit/address.hpp>

namespace nodeagent {

bool is_new_host_name(std::string_view in_use, std::string_view kernel_name) {
  return davit::lower_case(kernel_name) != in_use;
}

void declare_host_name_check(davit::Setup& setup, const std::shared_ptr<Agent>& agent) {
  declare_job(setup, agent, Job::HostName, {}, [agent](NodeContext& node) {
    const Settings& settings = node.settings;
    if (const std::string name = davit::host_name(); is_new_host_name(settings.host_name, name))
      agent->exit(node.ctx,
                  concat("the host name has changed from ", quote(settings.host_name), " to ", quote(name)));
    return davit::requeue_after(
        std::min<std::chrono::nanoseconds>(std::chrono::seconds(30), settings.agent.sync_period));
  });
}

}  // namespace nodeagent
