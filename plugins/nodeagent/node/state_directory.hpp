#pragma once

#include "nodeagent/node/node_context.hpp"
#include "nodeagent/plan/journal.hpp"

#include <functional>
#include <optional>
#include <string>

namespace nodeagent {

/// Locks the state directory for as long as the returned file is open, and removes the temporary files
/// that a crash left. Throws if another process holds the lock.
OpenFile lock_state_directory(const RootFs& root);

void clear_downloads(const RootFs& root);

/// Returns the last config that was applied in full, if there is one, and changes nothing. A job may call
/// this while a sync runs. Throws if the file is corrupt.
std::optional<Config> read_last_applied(const NodeContext& node);

/// The journal and the last applied config, from the state directory. Every sync reads them from disk again,
/// so a normal sync starts in the same way as one after a crash.
class StateDirectory {
 public:
  /// Loads the state files. A corrupt file is kept as NAME.corrupt, and everything is then applied again. A
  /// dry run ignores a corrupt file and changes nothing on disk.
  explicit StateDirectory(NodeContext& node);

  /// Writes the journal to disk, if it has changed.
  void save();
  /// Records that `config` has been applied in full, and discards the copies and downloads that are no longer
  /// needed.
  void record_applied(const Config& config);

  Journal journal;
  /// The last config that was applied in full, from last-applied-osc.yaml.
  std::optional<Config> last_applied;

 private:
  /// Passes the file's content to `parse`, if the file exists. If it is corrupt, records a warning and
  /// returns false.
  bool load(std::string_view path, const std::function<void(const std::string&)>& parse);
  void keep_corrupt_copy(std::string_view path) const;

  NodeContext& node_;
  /// The journal as it is on disk. This is unset if that file is corrupt.
  std::optional<Journal> saved_;
};

}  // namespace nodeagent
