#include "nodeagent/in_place/in_place.hpp"

#include "nodeagent/base/document.hpp"
#include "nodeagent/base/lookup.hpp"
#include "nodeagent/credentials/certificate.hpp"
#include "nodeagent/in_place/os_update.hpp"
#include "nodeagent/in_place/rotation.hpp"
#include "nodeagent/node/kubelet.hpp"
#include "nodeagent/node/pods.hpp"

#include <davit/metadata.hpp>

namespace nodeagent {
namespace {

using davit::Object;

constexpr std::string_view kubelet_config_file = "/var/lib/kubelet/config/kubelet";
constexpr std::string_view cpu_manager_state = "/var/lib/kubelet/cpu_manager_state";

Json read_kubelet_config(const NodeContext& node, const Config& config) {
  const File* file = find_in(config.files, std::string(kubelet_config_file));
  return file && !file->bytes.empty() ? parse_document(node.ctx, file->bytes, kubelet_config_file) : Json();
}

struct LastApplied {
  InPlaceConfig config;
  bool is_same = false;
};

/// Returns nothing unless the last applied config has `spec.inPlaceUpdates`. The sync treats a corrupt one as
/// absent, and so does this.
std::optional<LastApplied> last_applied_in_place(const NodeContext& node, const Config& wanted) {
  try {
    const std::optional<Config> config = read_last_applied(node);
    const std::optional<InPlaceSpec> spec = config ? read_in_place_spec(config->document) : std::nullopt;
    if (!spec) return std::nullopt;
    LastApplied last{.config = {*spec}, .is_same = config->document == wanted.document};
    try {
      last.config.kubelet_config = read_kubelet_config(node, *config);
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): a broken file counts as one that sets nothing.
    }
    return last;
  } catch (const Error& error) {
    if (error.code() != Code::Invalid) throw;
    return std::nullopt;
  }
}

}  // namespace

void allow_in_place_updates(davit::Setup& setup) {
  setup.allow(pods_of_all_namespaces, {"delete", "list"});
  allow_certificate_requests(setup);
}

bool has_new_update_status(const Object& before, const Object& after) {
  return update_status_of(before.json()) != update_status_of(after.json()) ||
         annotation(before.json(), annotations::updating_os) !=
             annotation(after.json(), annotations::updating_os);
}

InPlaceUpdate::InPlaceUpdate(Agent& agent, NodeContext& node, Progress& progress, const Revision& revision)
    : agent_(agent),
      node_(node),
      progress_(progress),
      spec_(read_in_place_spec(revision.config.document)),
      revision_(revision.sha256) {
  try {
    if (spec_ || progress_.journal) decide(revision);
  } catch (const Error& error) {
    if (error.code() != Code::Invalid) throw;
    obstacle_ = {concat("The in-place update cannot be made: ", error.what()),
                 node.settings.agent.sync_period, true};
  }
  is_due_ = is_due_ && !obstacle_ && !node.is_read_only();
}

void InPlaceUpdate::decide(const Revision& revision) {
  const std::optional<InPlaceJournal>& journal = progress_.journal;
  UpdateStatus status = update_status_of(json_of(node_.object));
  if (journal || status.allows_update()) status = progress_.confirm_status();
  // The drain may end before its config has arrived here, so a config that is already applied reports no
  // result.
  is_due_ = journal || (status.awaits_result() && !node_.has_checksum(revision.checksum));

  const std::optional<LastApplied> last =
      spec_ ? last_applied_in_place(node_, revision.config) : std::nullopt;
  // A node that joins with another OS version has applied its config all the same.
  if (last && last->is_same && !is_due_) return;
  if (last && !last->is_same)
    tasks_ = tasks_for(last->config, {*spec_, read_kubelet_config(node_, revision.config)});
  const AgentConfig& config = node_.settings.agent;
  if (tasks_.contains(Task::BootstrapKubelet) && (config.server.empty() || config.ca_file.empty()))
    throw Error(Code::Invalid,
                "a rotation of the CAs needs apiServer.server and apiServer.caFile in agentConfigDir");
  const std::optional<OsUpdate> os =
      last || is_due_ ? observe_os_update(node_, progress_, spec_.value_or(InPlaceSpec())) : std::nullopt;

  // A config that is half applied is finished even if the drain has been withdrawn. But any other config,
  // even the last applied one, would change the same things again.
  const bool is_half_applied = progress_.has(Task::ApplyConfig);
  if (is_half_applied && journal->revision == revision_) return;
  if (!is_half_applied && tasks_.empty() && !(os && os->needs_command())) return;
  is_due_ = status.allows_update();
  if (!is_due_) obstacle_ = {"Waiting for the node to be drained for an in-place update", config.sync_period};
}

void InPlaceUpdate::begin() {
  if (!progress_.journal) progress_.journal.emplace();
  InPlaceJournal& journal = *progress_.journal;
  if (std::exchange(journal.revision, revision_) != revision_) {
    journal.pods.reset();
    progress_.memory.failing_since.clear();
    progress_.memory.paused_until = {};
  }
  journal.tasks.merge(tasks_);
  progress_.save();
}

void InPlaceUpdate::before_unit_jobs(std::span<const Step> jobs) {
  if (!progress_.has(Task::ResetCpuManager)) return;
  // The kubelet refuses to start with the state of another policy, and writes that state again while it runs.
  if (std::ranges::find(jobs, kubelet_unit, &Step::target) != jobs.end())
    node_.systemd.run({{std::string(kubelet_unit), JobMethod::Stop}});
  node_.root.remove(cpu_manager_state);
}

std::optional<Wait> InPlaceUpdate::finish() {
  progress_.complete(Task::ResetCpuManager);
  progress_.complete(Task::ApplyConfig);
  if (progress_.has(Task::CheckKubelet)) {
    const auto check = [&] {
      if (const std::string cause = check_kubelet(node_); !cause.empty()) throw Error(Code::Failed, cause);
    };
    if (auto wait =
            progress_.attempt(UpdateStep::Kubelet, "The kubelet is not healthy after its update", check))
      return wait;
    progress_.complete(Task::CheckKubelet);
  }
  {
    const std::unique_lock no_exit = agent_.postpone_exit();
    if (agent_.is_exiting()) return Wait{};
    if (auto wait = update_os(node_, progress_, spec_.value_or(InPlaceSpec()))) return wait;
  }
  if (auto wait = rotate_credentials(node_, progress_)) return wait;

  if (spec_ && progress_.confirm_status().allows_update()) {
    if (auto wait =
            progress_.attempt(UpdateStep::Pods, "The Node's Pods are not deleted", [&] { delete_pods(); }))
      return wait;
    progress_.patch_node(
        {{"labels", {{labels::update_result, "successful"}}},
         {"annotations", {{annotations::updating_os, nullptr}, {annotations::update_failure, nullptr}}}});
    node_.record_event("InPlaceUpdated", "The in-place update has succeeded");
  }
  progress_.journal.reset();
  progress_.save();
  progress_.memory.failing_since.clear();
  return std::nullopt;
}

// A drain leaves the Pods of DaemonSets and those with local storage, which must start again too.
void InPlaceUpdate::delete_pods() {
  const std::vector<Object> pods = fetch_pods(node_);
  std::optional<std::set<std::string>>& listed = progress_.journal.value().pods;
  if (!listed) {
    listed.emplace();
    for (const Object& pod : pods) listed->emplace(pod.uid());
    progress_.save();
  }
  std::map<std::string, Error> refusals;
  for (const Object& pod : pods) {
    if (!listed->contains(std::string(pod.uid())) || pod.deleting()) continue;
    try {
      node_.ctx.send(davit::Request::remove(pod));
    } catch (const Error& error) {
      if (error.code() != Code::Refused) throw;
      refusals.emplace(pod.uid(), error);
    }
  }
  if (refusals.empty()) return;
  // Gardener's authorizer forbids the deletion of a Pod that is already gone, so only a list can tell.
  for (const Object& pod : fetch_pods(node_)) {
    if (const Error* error = find_in(refusals, std::string(pod.uid())); error && !pod.deleting())
      throw Error(*error);
  }
}

}  // namespace nodeagent
