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
    if (std::exchange(progress_.memory.was_command_cut_off, false) && update_.phase == Phase::Pending)
      fail("The OS update's command did not finish in time");
    progress_.save();
    if (update_.phase == Phase::Pending) {
      if (const std::optional<Wait> wait = run(command)) return *wait;
    }
    const std::chrono::nanoseconds period = node_.settings.agent.sync_period;
    if (update_.phase == Phase::AwaitingReboot)
      return {"Waiting for the reboot into the OS version " + update_.version, period};
    progress_.report_failure(update_.failure);
    return {.retry_after = period};
  }

 private:
  /// Returns nothing if the update is no longer pending.
  std::optional<Wait> run(const std::vector<std::string>& command) {
    if (auto wait = progress_.paused()) return wait;
    if (node_.ctx.remaining() < time_for_command) return Wait{};
    if (!progress_.confirm_status().allows_update())
      return Wait{"Waiting for the node to be drained for the OS update", node_.settings.agent.sync_period};
    if (annotation(json_of(node_.object), annotations::updating_os) != update_.version)
      progress_.patch_node({{"annotations", {{annotations::updating_os, update_.version}}}});

    // The output may hold a secret, so it goes to a file and not into the log or an Event.
    const OpenFile output = node_.root.open_for_append(paths::os_update_log);
    output.truncate();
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
    if (node_.ctx.cancelled() || (WIFSIGNALED(status) && WTERMSIG(status) == SIGTERM)) {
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
    if (!progress_.is_out_of_time()) return progress_.pause(progress_.retry_interval());
    progress_.report_failure(cause + ". It has network problems, so it will be run again");
    progress_.memory.failing_since.reset();
    return progress_.pause(progress_.long_pause());
  }

  void fail(std::string cause) {
    update_.failure = std::move(cause);
    enter(Phase::Failed);
  }

  void enter(Phase phase) {
    if (phase == Phase::AwaitingReboot || phase == Phase::Failed) progress_.memory.failing_since.reset();
    update_.phase = phase;
    progress_.save();
  }

  NodeContext& node_;
  Progress& progress_;
  OsUpdate& update_;
};

}  // namespace

std::optional<OsUpdate> review_os_update(const std::optional<OsUpdate>& recorded, const OsFacts& facts) {
  const bool is_recorded = recorded && recorded->version == facts.wanted_version;
  const Phase phase = is_recorded ? recorded->phase : Phase::Pending;
  const bool has_run = phase == Phase::Running || phase == Phase::AwaitingReboot;
  OsUpdate pending{.version = facts.wanted_version, .boot_id = facts.boot_id};
  const auto failed = [&](std::string cause) {
    return OsUpdate{facts.wanted_version, Phase::Failed, facts.boot_id, std::move(cause)};
  };

  // The command may replace os-release before the reboot, so the version says nothing until then.
  if (has_run && recorded->boot_id == facts.boot_id) return phase == Phase::Running ? pending : *recorded;
  if (is_os_version(facts.version, facts.wanted_version)) return std::nullopt;
  if (has_run)
    return failed(concat("The node has booted into the OS version ", facts.version, ", and not into ",
                         facts.wanted_version));
  if (phase == Phase::Failed && facts.is_annotated) return recorded;
  // Without a record, it was gardener-node-agent that set the annotation.
  if (!is_recorded && facts.is_annotated && facts.has_failed)
    return failed(concat("An earlier update to the OS version ", facts.wanted_version, " has failed"));
  return pending;
}

std::optional<OsUpdate> observe_os_update(const NodeContext& node, const Progress& progress,
                                          const InPlaceSpec& spec) {
  if (spec.os_version.empty()) return std::nullopt;
  const Json& object = json_of(node.object);
  std::optional<OsUpdate> update =
      review_os_update(progress.journal ? progress.journal->os : std::nullopt,
                       {.wanted_version = spec.os_version,
                        .version = read_os_version(node.root),
                        .boot_id = read_boot_id(node.root),
                        .is_annotated = annotation(object, annotations::updating_os) == spec.os_version,
                        .has_failed = update_status_of(object).has_failed});
  if (update && update->phase == Phase::Pending && spec.os_command.empty())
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
