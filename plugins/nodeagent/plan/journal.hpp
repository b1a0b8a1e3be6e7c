// The journal is the state that must survive a crash: what has been applied, what may have been partly
// changed, and which reload and unit jobs are pending. Its JSON keys are a stored format, and some differ
// from the names of the members here.
#pragma once

#include "nodeagent/config/config.hpp"

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>

namespace nodeagent {

// A record is saved before its file or unit is changed, and gets its fingerprint only afterwards. A record
// with no fingerprint matches no config, so the next sync applies that file or unit again, or removes it.

struct FileRecord {
  FileRole role = FileRole::Declared;
  std::string owner;
  std::string fingerprint;
  /// The hash of the content that was written. It is empty if another program wrote the file.
  std::string sha256;

  bool operator==(const FileRecord&) const = default;
};

struct UnitRecord {
  bool has_content = false;
  std::string fingerprint;

  bool operator==(const UnitRecord&) const = default;
};

/// What has been applied to the node: the last applied config, plus the changes made by syncs that did not
/// finish.
struct AppliedState {
  std::map<std::string, FileRecord> files;
  std::map<std::string, UnitRecord> units;
  /// The fingerprint of the edits that have been made to config.toml.
  std::string containerd;

  bool operator==(const AppliedState&) const = default;
};

enum class UnitJob : std::uint8_t { RestartIfRunning, Restart, Stop };

struct SavedFile {
  /// The mode, if the path was a regular file. Its content is then copied to `paths::rollback_copies`.
  std::optional<unsigned> mode;
  /// The target, if the path was a symlink. If neither `mode` nor `link` is set, the path was neither.
  std::string link;

  [[nodiscard]] bool existed() const { return mode || !link.empty(); }
  bool operator==(const SavedFile&) const = default;
};

struct UnitState {
  bool known = false;
  /// This is unset if the unit has no [Install] section or is masked.
  std::optional<bool> enabled;
  bool running = false;

  bool operator==(const UnitState&) const = default;
};

/// The state of the files and units that an update changes, from before the update.
struct RollbackSnapshot {
  AppliedState applied;
  std::map<std::string, SavedFile> files;
  std::map<std::string, UnitState> units;

  bool operator==(const RollbackSnapshot&) const = default;
};

/// An update that made a unit fail. It is rolled back, and is not tried again until osc.yaml changes.
struct FailedRevision {
  /// The hash of the update's osc.yaml.
  std::string sha256;
  std::string message;
  bool event_recorded = false;

  bool operator==(const FailedRevision&) const = default;
};

struct Journal {
  /// The hash of the last-applied-osc.yaml that `applied` is based on. It is empty if there was no such file.
  std::string base_sha256;
  AppliedState applied;
  /// The units that have a pending systemd job. The newest config decides whether a unit is restarted or
  /// stopped. The value here is used only for a unit that is not in the config.
  std::map<std::string, UnitJob> jobs;
  bool needs_reload = false;
  /// Directories where a crash may have left a temporary file. Their ancestors may have one too.
  std::set<std::string> temp_directories;
  /// If both `snapshot` and `failed_revision` are set, a rollback is in progress.
  std::optional<RollbackSnapshot> snapshot;
  std::optional<FailedRevision> failed_revision;

  /// Records `last_applied` as applied, unless the journal is already based on the file with that hash. The
  /// hashes differ when another program, such as gardener-node-agent, has applied a config. If `last_applied`
  /// is null, they differ because the file is gone, and the journal is invalidated.
  void rebase(const Config* last_applied, const std::string& file_sha256);
  /// Clears all fingerprints, so that everything is applied again. The records stay, so files and units that
  /// leave the config are still removed.
  void invalidate();
  /// Adds the pending unit jobs from gardener-node-agent's last-computed-osc-changes.yaml. Throws
  /// `Code::Invalid`.
  void import_gardener_changes(const Json& changes);

  bool operator==(const Journal&) const = default;
};

std::string write_journal(const Journal& journal);
/// Throws `Error` unless `text` is a valid journal in the format version that `write_journal` writes.
Journal read_journal(std::string_view text);

}  // namespace nodeagent
