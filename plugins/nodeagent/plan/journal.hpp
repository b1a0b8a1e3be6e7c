// All that must outlive a crash: what has been made, what may have been touched, and what is still owed.
#pragma once

#include "nodeagent/config/config.hpp"

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>

namespace nodeagent {

// A record is made before its subject is touched, and gets its fingerprint only afterwards. So one with no
// fingerprint matches no config: its subject is made again, or else removed.

struct FileRecord {
  FileRole role = FileRole::Declared;
  std::string owner;
  std::string fingerprint;
  /// Of the bytes that were written. Empty if another program wrote them.
  std::string sha256;

  bool operator==(const FileRecord&) const = default;
};

struct UnitRecord {
  bool has_content = false;
  std::string fingerprint;

  bool operator==(const UnitRecord&) const = default;
};

/// The last applied config, with the work of unfinished passes laid over it.
struct AppliedState {
  std::map<std::string, FileRecord> files;
  std::map<std::string, UnitRecord> units;
  /// The fingerprint of the edits in config.toml.
  std::string containerd;

  bool operator==(const AppliedState&) const = default;
};

enum class UnitJob : std::uint8_t { RestartIfRunning, Restart, Stop };

struct SavedFile {
  /// That of a regular file, of which there is a copy.
  std::optional<unsigned> mode;
  /// The target of a symbolic link. With neither, there was nothing.
  std::string link;

  [[nodiscard]] bool existed() const { return mode || !link.empty(); }
  bool operator==(const SavedFile&) const = default;
};

struct UnitState {
  bool known = false;
  /// Nothing if it has no install rules, or is masked.
  std::optional<bool> enabled;
  bool running = false;

  bool operator==(const UnitState&) const = default;
};

/// How the things that an update touches were before it.
struct RollbackSnapshot {
  AppliedState applied;
  std::map<std::string, SavedFile> files;
  std::map<std::string, UnitState> units;

  bool operator==(const RollbackSnapshot&) const = default;
};

/// An update that made a unit fail.
struct FailedRevision {
  /// Of osc.yaml.
  std::string sha256;
  std::string message;
  bool event_recorded = false;

  bool operator==(const FailedRevision&) const = default;
};

struct Journal {
  /// The SHA-256 of the last applied config's file that the ledger builds on. Empty if there was none.
  std::string base_sha256;
  AppliedState applied;
  /// The units that are owed a job. The config says which; this one is for a unit that it does not have.
  std::map<std::string, UnitJob> jobs;
  bool needs_reload = false;
  /// Folders in or above which something unfinished may lie.
  std::set<std::string> temp_directories;
  /// With both of these, a rollback is under way.
  std::optional<RollbackSnapshot> snapshot;
  std::optional<FailedRevision> failed_revision;

  /// Takes `last_applied` as done, unless the ledger already builds on it: another program may have applied
  /// it. With none, everything is to be made again.
  void rebase(const Config* last_applied, const std::string& file_sha256);
  /// Has everything made again, and still knows what to remove.
  void invalidate();
  /// Takes over the work in gardener-node-agent's file of unfinished changes. Throws `Code::Invalid`.
  void import_gardener_changes(const Json& changes);

  bool operator==(const Journal&) const = default;
};

std::string write_journal(const Journal& journal);
/// Throws `Error` for anything else than what `write_journal` makes, such as another version of the format.
Journal read_journal(std::string_view text);

}  // namespace nodeagent
