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
  Role role = Role::Declared;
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
struct Ledger {
  std::map<std::string, FileRecord> files;
  std::map<std::string, UnitRecord> units;
  /// The fingerprint of the edits in config.toml.
  std::string containerd;

  bool operator==(const Ledger&) const = default;
};

enum class Job : std::uint8_t { RestartIfRunning, Restart, Stop };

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
struct Undo {
  Ledger ledger;
  std::map<std::string, SavedFile> files;
  std::map<std::string, UnitState> units;

  bool operator==(const Undo&) const = default;
};

/// An update that made a unit fail.
struct Rejection {
  /// Of osc.yaml.
  std::string sha256;
  std::string message;
  bool announced = false;

  bool operator==(const Rejection&) const = default;
};

struct Journal {
  /// The SHA-256 of the last applied config's file that the ledger builds on. Empty if there was none.
  std::string base;
  Ledger ledger;
  /// The units that are owed a job. The config says which; this one is for a unit that it does not have.
  std::map<std::string, Job> jobs;
  bool owes_reload = false;
  /// Folders in or above which something unfinished may lie.
  std::set<std::string> unswept;
  /// With both of these, a rollback is under way.
  std::optional<Undo> undo;
  std::optional<Rejection> rejection;

  /// Takes `applied` as done, unless the ledger already builds on it: another program may have applied it.
  /// With none, everything is to be made again.
  void build_on(const Config* applied, const std::string& file_sha256);
  /// Has everything made again, and still knows what to remove.
  void distrust();
  /// Takes over the work in gardener-node-agent's file of unfinished changes. Throws `Code::Invalid`.
  void inherit(const Json& changes);

  bool operator==(const Journal&) const = default;
};

std::string write_journal(const Journal& journal);
/// Throws `Error` for anything else than what `write_journal` makes, such as another version of the format.
Journal read_journal(std::string_view text);

}  // namespace nodeagent
