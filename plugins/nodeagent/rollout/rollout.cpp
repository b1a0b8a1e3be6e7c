#include "nodeagent/rollout/rollout.hpp"

#include "nodeagent/agent/job.hpp"
#include "nodeagent/base/lease.hpp"
#include "nodeagent/node/pods.hpp"
#include "nodeagent/rollout/labels.hpp"
#include "nodeagent/rollout/secret_name.hpp"
#include "nodeagent/rollout/serial.hpp"

namespace nodeagent {
namespace {

bool has_new_labels(const davit::Object& before, const davit::Object& after) {
  return before["metadata"]["labels"] != after["metadata"]["labels"];
}

}  // namespace

void declare_rollout_jobs(davit::Setup& setup, const std::shared_ptr<Agent>& agent) {
  const auto declare = [&](Job job, const JobOptions& options, davit::Result (*run)(Agent&, NodeContext&)) {
    if (agent->settings().runs(job))
      declare_job(setup, agent, job, options, std::bind_front(run, std::ref(*agent)));
  };
  declare(Job::SecretName, {.on_node_update = has_new_labels}, follow_secret_name);
  declare(Job::Labels, {.on_node_update = has_new_labels, .on_secret_update = has_new_config}, label_node);
  declare(Job::Serial,
          {.timeout = std::chrono::seconds(10), .on_node_update = no_update, .on_secret_update = no_update},
          renew_serial_lease);

  if (agent->settings().runs(Job::Serial))
    setup.allow_in(secret_namespace, lease_kind, {"create", "get", "update"});
  if (agent->settings().runs(Job::StaticPods)) setup.allow(pods_of_all_namespaces, {"list"});
}

}  // namespace nodeagent
