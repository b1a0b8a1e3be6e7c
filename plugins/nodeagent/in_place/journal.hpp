// The journal of an in-place update exists from just before the update's first change until its result is on
// the Node. Its JSON keys are a stored format.
#pragma once

#include "nodeagent/in_place/changes.hpp"

#include <cstdint>
#include <optional>
#include <set>
#include <string>

namespace nodeagent {

struct OsUpdate {
  enum class Phase : std::uint8_t { Pending, Running, AwaitingReboot, Failed };

  std::string version;
  Phase phase = Phase::Pending;
  /// The boot in which a command last began, and the OS version before the first command of that boot. Both
  /// are empty if none has begun.
  std::string boot_id;
  std::string booted_version;
  std::string failure;

  /// The phase `Running` in the journal means that the command was interrupted.
  [[nodiscard]] bool needs_command() const { return phase == Phase::Pending || phase == Phase::Running; }
  bool operator==(const OsUpdate&) const = default;
};

/// The step of the kubelet's bootstrap that must be run, or run again, next.
enum class BootstrapPhase : std::uint8_t { None, Begin, Check, Finish, Undo };

struct InPlaceJournal {
  /// The hash of the osc.yaml for which the node was drained.
  std::string revision;
  /// The tasks that have not succeeded yet.
  std::set<Task> tasks;
  std::optional<OsUpdate> os;
  BootstrapPhase bootstrap = BootstrapPhase::None;
  /// The UIDs of the Pods to delete, once they have been listed. Their successors must stay, and one of those
  /// may be the agent's own Pod.
  std::optional<std::set<std::string>> pods;

  bool operator==(const InPlaceJournal&) const = default;
};

std::string write_in_place_journal(const InPlaceJournal& journal);
/// Throws `Error` unless `text` is a valid journal in the format version that `write_in_place_journal`
/// writes.
InPlaceJournal read_in_place_journal(std::string_view text);

}  // namespace nodeagent
