#include "nodeagent/upkeep/restart.hpp"

#include "nodeagent/apply/jobs.hpp"

namespace nodeagent {
namespace {

constexpr std::string_view restart_annotation = "worker.gardener.cloud/restart-systemd-services";
constexpr std::size_t max_unit_name_bytes = 255;

bool is_unit_name(std::string_view name) {
  constexpr std::string_view allowed =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789:-_.\\@";
  return name.size() <= max_unit_name_bytes && name.find_first_not_of(allowed) == std::string_view::npos;
}

const Json& requested_restarts(const Json& node) {
  return node["metadata"]["annotations"][restart_annotation];
}

/// A state file names the request whose restarts have begun, until its annotation is gone. So neither a retry
/// nor a new process repeats them, even if one of them ends this process or reboots the node.
class Restarter {
 public:
  explicit Restarter(std::shared_ptr<Agent> agent) : agent_(std::move(agent)) {}

  davit::Result operator()(NodeContext& node) {
    const std::optional<std::string> begun = node.root.read(paths::restart_request, max_small_file_bytes);
    if (!begun && requested_restarts(node.object->json()).is_null()) return davit::done();

    // The cache may still have an annotation that is gone, or lack one that is there.
    const std::optional<davit::Object> current = node.ctx.fetch(davit::kinds::node, node.object->key());
    if (const Json& value = requested_restarts(davit::json_of(current)); current && value.is_string()) {
      const std::string record = concat(current->uid(), "\n", value.as_string());
      if (begun != record) restart(node, read_restart_request(value.as_string()), record);
      Json edited = current->json();
      edited.edit("metadata").edit("annotations").erase(restart_annotation);
      // If the Node has changed during the restarts, this is a conflict, and the retry reads the value again.
      node.ctx.save(*current, edited);
    }
    node.root.remove(paths::restart_request);
    if (must_exit_)
      agent_->exit(node.ctx,
                   concat("the Node's annotation ", restart_annotation, " names the node agent's own unit"));
    return davit::done();
  }

 private:
  void restart(NodeContext& node, const RestartRequest& request, const std::string& record) {
    std::map<std::string, UnitJob> jobs;
    for (const std::string& service : request.services) {
      if (node.systemd.status_of(service).id == node.settings.policy.self_unit) {
        must_exit_ = true;
      } else {
        jobs.emplace(service, UnitJob::Restart);
      }
    }
    // systemd has answered by now, so a request is not lost while systemd cannot be reached.
    node.root.write(paths::restart_request, record, 0600);
    for (const std::string& item : request.invalid) {
      node.record_warning("SystemDUnitRestart",
                          concat("Cannot restart ", quote(davit::truncate(item, max_unit_name_bytes)),
                                 ": it is not a valid unit name"));
    }
    if (!jobs.empty()) run_jobs(node, jobs, {});
  }

  std::shared_ptr<Agent> agent_;
  bool must_exit_ = false;
};

}  // namespace

RestartRequest read_restart_request(std::string_view text) {
  RestartRequest request;
  for (const std::string_view part : davit::split(text, ',')) {
    const std::string_view item = davit::trim(part);
    if (item.empty()) continue;
    if (std::string name = concat(item, item.ends_with(".service") ? "" : ".service"); is_unit_name(name)) {
      request.services.insert(std::move(name));
    } else {
      request.invalid.emplace(item);
    }
  }
  return request;
}

void declare_restart(davit::Setup& setup, const std::shared_ptr<Agent>& agent) {
  const auto has_new_request = [](const davit::Object& before, const davit::Object& after) {
    return requested_restarts(before.json()) != requested_restarts(after.json());
  };
  declare_job(setup, agent, Job::Restart, {.on_node_update = has_new_request}, Restarter(agent));
}

}  // namespace nodeagent
