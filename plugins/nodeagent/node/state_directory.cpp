#include "nodeagent/node/state_directory.hpp"

#include "nodeagent/base/document.hpp"
#include "nodeagent/base/path.hpp"
#include "nodeagent/node/saved_files.hpp"

#include <sys/file.h>

namespace nodeagent {
namespace {

constexpr std::size_t max_state_bytes = std::size_t{64} << 20U;
constexpr unsigned state_mode = 0600;

void clear_directory(const RootFs& root, std::string_view directory) {
  root.prune(std::string(directory), [&](const std::string& path) { return path == directory; });
}

/// Removes the originals of the paths that the agent no longer manages.
void prune_originals(const RootFs& root, const Journal& journal) {
  if (!root.has_directory(paths::originals)) return;
  std::set<std::string> needed;
  if (journal.containerd_history.original) needed.insert(original_path(paths::containerd_config));
  for (const auto& [file, record] : journal.applied.files) {
    for (std::string_view path = file; path != "/"; path = parent_of(path))
      needed.insert(original_path(path));
  }
  root.prune(std::string(paths::originals), [&](const std::string& path) { return needed.contains(path); });
}

}  // namespace

void clear_downloads(const RootFs& root) {
  clear_directory(root, paths::downloads);
}

OpenFile lock_state_directory(const RootFs& root) {
  OpenFile directory = root.make_directory(paths::state);
  if (::flock(directory.get(), LOCK_EX | LOCK_NB) != 0) {
    if (errno != EWOULDBLOCK) throw errno_error("lock", paths::state);
    throw Error(Code::Failed, concat("another node agent is running: it holds the lock on ", paths::state));
  }
  root.remove_temp_files(paths::originals);
  root.make_directory(paths::downloads, 0700);
  root.make_directory(paths::rollback_copies, 0700);
  // Layers stay, so that their downloads can be resumed.
  root.prune(std::string(paths::downloads),
             [](const std::string& path) { return path == paths::downloads || is_digest(name_of(path)); });
  return directory;
}

std::optional<Config> read_last_applied(const NodeContext& node) {
  const std::optional<std::string> text = node.root.read(paths::last_applied, max_state_bytes);
  if (!text) return std::nullopt;
  return read_config(parse_document(node.ctx, *text, name_of(paths::last_applied)), node.settings.host_name);
}

StateDirectory::StateDirectory(NodeContext& node) : node_(node) {
  const auto parse = [&](const std::string& text, std::string_view path) {
    return parse_document(node_.ctx, text, name_of(path));
  };
  std::string base_sha256;
  bool has_gardener_changes = false;
  std::vector<std::string_view> corrupt;
  const auto read = [&](std::string_view path, const std::function<void(const std::string&)>& use) {
    if (!load(path, use)) corrupt.push_back(path);
  };

  read(paths::journal, [&](const std::string& text) { journal = read_journal(text); });
  saved_ = corrupt.empty() ? std::optional(journal) : std::nullopt;
  read(paths::last_applied, [&](const std::string& text) {
    last_applied = read_config(parse(text, paths::last_applied), node_.settings.host_name);
    base_sha256 = sha256(text);
  });
  journal.rebase(last_applied ? &*last_applied : nullptr, base_sha256);
  read(paths::gardener_changes, [&](const std::string& text) {
    if (!davit::trim(text).empty()) journal.import_gardener_changes(parse(text, paths::gardener_changes));
    has_gardener_changes = true;
  });
  if (!corrupt.empty()) journal.invalidate();
  if (node_.is_read_only()) return;

  // Save the invalidated journal before removing the corrupt files. In the other order, a crash would lose
  // the fact that everything must be applied again.
  if (!saved_) keep_corrupt_copy(paths::journal);
  for (const std::string& directory : std::exchange(journal.temp_directories, {}))
    node_.root.remove_temp_files(directory);
  save();
  for (const std::string_view path : corrupt) {
    if (path == paths::journal) continue;
    keep_corrupt_copy(path);
    node_.root.remove(path);
  }
  if (has_gardener_changes) node_.root.remove(paths::gardener_changes);
}

bool StateDirectory::load(std::string_view path, const std::function<void(const std::string&)>& parse) {
  // An I/O error on a regular file may be temporary, so it fails the sync and does not count as corruption.
  const FileState found = node_.root.inspect(path);
  if (found.type == FileState::Type::Absent) return true;
  const bool usable = found.type == FileState::Type::Regular && found.size <= max_state_bytes;
  const std::string text = usable ? node_.root.read(path, max_state_bytes).value_or("") : "";
  try {
    if (!usable)
      throw Error(Code::Invalid, concat("it is not a regular file of at most ", max_state_bytes, " bytes"));
    parse(text);
    return true;
  } catch (const Error& error) {
    node_.record_warning(
        "OSCStateCorrupt",
        concat(path, " cannot be read, so the whole config is applied again: ", error.what()));
    return false;
  }
}

// A regular file is copied and not renamed, so that it stays in place until it is replaced or removed.
void StateDirectory::keep_corrupt_copy(std::string_view path) const {
  const RootFs& root = node_.root;
  const std::string corrupt_path = concat(path, paths::corrupt_suffix);
  root.remove_tree(corrupt_path);
  if (root.inspect(path).type == FileState::Type::Regular) {
    root.copy(path, corrupt_path, state_mode);
  } else {
    root.move(path, corrupt_path);
  }
}

void StateDirectory::save() {
  if (saved_ == journal) return;
  node_.root.write(paths::journal, write_journal(journal), state_mode);
  saved_ = journal;
}

void StateDirectory::record_applied(const Config& config) {
  if (!last_applied || last_applied->document != config.document) {
    const std::string text = write_config(config);
    node_.root.write(paths::last_applied, text, state_mode);
    journal.base_sha256 = sha256(text);
  }
  journal.snapshot.reset();
  journal.containerd_history.previous.reset();
  if (!config.containerd) journal.containerd_history = {};
  save();
  clear_directory(node_.root, paths::rollback_copies);
  clear_downloads(node_.root);
  prune_originals(node_.root, journal);
}

}  // namespace nodeagent
