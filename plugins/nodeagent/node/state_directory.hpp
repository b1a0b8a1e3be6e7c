#pragma once

#include "nodeagent/node/node_context.hpp"
#include "nodeagent/plan/journal.hpp"

#include <functional>
#include <optional>
#include <string>

namespace nodeagent {

/// Keeps any other process out of the state folder while the result is open, and clears what a crash left.
OpenFile lock_state_directory(const RootFs& root);

/// The state folder's files. Each pass reads them afresh, so it starts just as it would after a crash.
class StateDirectory {
 public:
  /// Sets aside what cannot be read. A dry run only leaves that out.
  explicit StateDirectory(NodeContext& node);

  /// Makes the journal durable, if it has changed.
  void save();
  /// Records that `config` has been applied in full.
  void record_applied(const Config& config);

  Journal journal;
  /// The last config that was applied in full.
  std::optional<Config> last_applied;

 private:
  /// Passes a file's text to `parse`, if there is such a file. Returns false if it is corrupt.
  bool load(std::string_view path, const std::function<void(const std::string&)>& parse);
  void keep_corrupt_copy(std::string_view path) const;

  NodeContext& node_;
  /// What the journal's file holds. Nothing if that is corrupt.
  std::optional<Journal> saved_;
};

}  // namespace nodeagent
