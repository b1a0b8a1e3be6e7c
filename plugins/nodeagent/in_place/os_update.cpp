#include "nodeagent/in_place/os_update.hpp"

#include "nodeagent/base/command.hpp"
#include "nodeagent/base/path.hpp"

#include <davit/metadata.hpp>

#include <sys/wait.h>

#include <csignal>

namespace nodeagent {
namespace {

using namespace std::chrono_literals;
using Phase = OsUpdate::Phase;

/// The command starts only while a sync has this much of its time left.
constexpr auto time_for_command = 9min;

std::string read_os_version(const RootFs& root) {
  std::optional<std::string> text = root.read("/etc/os-release", max_small_file_bytes);
  if (!text) text = root.read("/usr/lib/os-release", max_small_file_bytes);
  std::string version = os_version_in(text.value_or(""));
  if (version.empty())
    throw Error(Code::Invalid, "PRETTY_NAME in /etc/os-release has no version such as 1592.4");
  return version;
}

std::string read_boot_id(const RootFs& root) {
  constexpr std::string_view path = "/proc/sys/kernel/random/boot_id";
  std::string id(davit::trim(root.read(path, max_small_file_bytes).value_or("")));
  if (id.empty())
    throw Error(Code::Invalid, concat(path, " is missing, so a reboot could not be recognised"));
  return id;
}

bool mentions_network_problems(const OpenFile& output) {
  constexpr std::string_view phrase = "network problems";
  bool found = false;
  std::string window;
  output.read([&](std::string_view block) {
    window = window.substr(window.size() - std::min(window.size(), phrase.size())) + davit::lower_case(block);
    found = found || window.find(phrase) != std::string::npos;
  });
  return found;
}

class OsUpdater {
 public:
  OsUpdater(NodeContext& node, Progress& progress)
      : node_(node), progress_(progress), update_(progress.journal.value().os.value()) {}

  Wait step(const std::vector<std::string>& command) {
    if (std::exchange(progress_.memory.was_command_cut_off, false) && update_.phase == Phase::Running)
      fail("The OS update's command did not finish in time");
    progress_.save();
    if (update_.needs_command()) {
      if (const std::optional<Wait> wait = run(command)) return *wait;
    }
    if (update_.phase == Phase::AwaitingReboot) return await_reboot();
    progress_.report_failure(update_.failure);
    return {.retry_after = node_.settings.agent.sync_period};
  }

 private:
  /// Returns nothing if the update is no longer pending.
  std::optional<Wait> run(const std::vector<std::string>& command) {
    if (auto wait = progress_.paused()) return wait;
    if (node_.ctx.remaining() < time_for_command) return Wait{};
    if (!progress_.confirm_status().allows_update()) return Wait{};
    if (annotation(json_of(node_.object), annotations::updating_os) != update_.version)
      progress_.patch_node({{"annotations", {{annotations::updating_os, update_.version}}}});

    // The output may hold a secret, so it goes to a file and not into the log or an Event.
    const OpenFile output = node_.root.open_for_append(paths::os_update_log);
    output.truncate();
    if (const std::string boot_id = read_boot_id(node_.root);
        std::exchange(update_.boot_id, boot_id) != boot_id)
      update_.booted_version = read_os_version(node_.root);
    enter(Phase::Running);
    node_.record_event("OSUpdateStarted",
                       "Running the command that updates the OS to the version " + update_.version);
    int status = 0;
    try {
      status = run_with_output(node_.ctx, command, clean(node_.settings.root) == "/" ? -1 : node_.root.fd(),
                               output);
    } catch (const Error& error) {
      fail(concat("The OS update failed: ", error.what()));
      return std::nullopt;
    }
    return judge(status, output);
  }

  std::optional<Wait> judge(int status, const OpenFile& output) {
    if (status == 0) {
      enter(Phase::AwaitingReboot);
      return std::nullopt;
    }
    // A command that reboots the machine is killed along with the agent. So the phase stays `Running`, and
    // the next process sees from the boot ID what has happened.
    const bool is_terminated = WIFSIGNALED(status) && WTERMSIG(status) == SIGTERM;
    if (node_.ctx.cancelled() || (is_terminated && !progress_.is_out_of_time(UpdateStep::OsCommand))) {
      progress_.memory.was_command_cut_off = node_.ctx.cancelled();
      return progress_.pause(progress_.retry_interval());
    }
    const std::string cause = concat("The OS update's command ", describe_exit(status),
                                     ", and its output is in ", paths::os_update_log);
    if (!mentions_network_problems(output)) {
      fail(cause);
      return std::nullopt;
    }
    enter(Phase::Pending);
    if (!progress_.is_out_of_time(UpdateStep::OsCommand)) return progress_.pause(progress_.retry_interval());
    progress_.report_failure(cause + ". It has network problems, so it will be run again");
    progress_.reset_time(UpdateStep::OsCommand);
    return progress_.pause(progress_.long_pause());
  }

  Wait await_reboot() {
    if (!progress_.is_out_of_time(UpdateStep::Reboot))
      return {"Waiting for the reboot into the OS version " + update_.version, progress_.retry_interval()};
    if (!is_os_version(read_os_version(node_.root), update_.version)) {
      progress_.report_failure("The node has not rebooted into the OS version " + update_.version);
      return {.retry_after = node_.settings.agent.sync_period};
    }
    // Some commands update the running system and need no reboot.
    progress_.journal.value().os.reset();
    progress_.save();
    return {};
  }

  void fail(std::string cause) {
    update_.failure = std::move(cause);
    enter(Phase::Failed);
  }

  void enter(Phase phase) {
    if (phase == Phase::AwaitingReboot || phase == Phase::Failed) progress_.reset_time(UpdateStep::OsCommand);
    progress_.reset_time(UpdateStep::Reboot);
    update_.phase = phase;
    progress_.save();
  }

  NodeContext& node_;
  Progress& progress_;
  OsUpdate& update_;
};

}  // namespace

std::optional<OsUpdate> review_os_update(const std::optional<OsUpdate>& recorded, const OsFacts& facts) {
  OsUpdate update = recorded.value_or(OsUpdate());
  const bool has_run_in_this_boot = update.boot_id == facts.boot_id;
  // A node that is about to reboot must stay drained, whichever version is wanted by now.
  if (has_run_in_this_boot && update.phase == Phase::AwaitingReboot) return update;

  // A command may replace os-release and then fail, so the version that the node booted with counts too.
  const auto is_wanted = [&](std::string_view version) {
    return facts.wanted_version.empty() || is_os_version(version, facts.wanted_version);
  };
  if (is_wanted(facts.version) && (!has_run_in_this_boot || is_wanted(update.booted_version)))
    return std::nullopt;

  const auto with = [&](Phase phase, std::string failure = {}) {
    return OsUpdate{facts.wanted_version, phase, update.boot_id, update.booted_version, std::move(failure)};
  };
  if (update.version != facts.wanted_version) {
    // If the annotation is there already, it was gardener-node-agent that set it.
    if (!facts.is_annotated || !facts.has_failed) return with(Phase::Pending);
    return with(Phase::Failed,
                concat("An earlier update to the OS version ", facts.wanted_version, " has failed"));
  }
  if (update.phase == Phase::Failed && !facts.is_annotated) return with(Phase::Pending);
  if (has_run_in_this_boot || update.phase == Phase::Pending || update.phase == Phase::Failed) return update;
  return with(Phase::Failed, concat("The node has booted into the OS version ", facts.version,
                                    ", and not into ", facts.wanted_version));
}

std::optional<OsUpdate> observe_os_update(const NodeContext& node, const Progress& progress,
                                          const InPlaceSpec& spec) {
  const std::optional<OsUpdate> recorded = progress.journal ? progress.journal->os : std::nullopt;
  if (spec.os_version.empty() && !recorded) return std::nullopt;
  const Json& object = json_of(node.object);
  std::optional<OsUpdate> update = review_os_update(
      recorded, {.wanted_version = spec.os_version,
                 .version = read_os_version(node.root),
                 .boot_id = read_boot_id(node.root),
                 .is_annotated = annotation(object, annotations::updating_os) == spec.os_version,
                 .has_failed = update_status_of(object).has_failed});
  if (update && update->needs_command() && spec.os_command.empty())
    throw Error(Code::Invalid,
                concat("status.inPlaceUpdates.osUpdate has no command for the OS version ", spec.os_version));
  return update;
}

std::optional<Wait> update_os(NodeContext& node, Progress& progress, const InPlaceSpec& spec) {
  std::optional<OsUpdate>& update = progress.journal.value().os;
  update = observe_os_update(node, progress, spec);
  if (!update) return std::nullopt;
  return OsUpdater(node, progress).step(spec.os_command);
}

}  // namespace nodeagent
