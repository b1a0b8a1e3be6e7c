#include "nodeagent/node/state.hpp"

#include "nodeagent/base/path.hpp"

#include <sys/file.h>

namespace nodeagent {
namespace {

constexpr std::size_t max_state_bytes = std::size_t{64} << 20U;
constexpr unsigned state_mode = 0600;

void empty_folder(const Root& root, std::string_view folder) {
  root.prune(std::string(folder), [&](const std::string& path) { return path == folder; });
}

}  // namespace

OpenFile take_state_folder(const Root& root) {
  OpenFile folder = root.make_folder(paths::state);
  if (::flock(folder.get(), LOCK_EX | LOCK_NB) != 0) {
    if (errno != EWOULDBLOCK) throw system_failure("lock", paths::state);
    throw Error(Code::Failed, concat("another node agent is running: it holds the lock on ", paths::state));
  }
  root.sweep(paths::state);
  root.make_folder(paths::downloads, 0700);
  root.make_folder(paths::copies, 0700);
  empty_folder(root, paths::downloads);
  return folder;
}

Json parse_document(const davit::Context& ctx, std::string_view text, std::string_view source) {
  try {
    // JSON is YAML too, but the YAML reader does not take its escaped surrogate pairs.
    return Json::parse(text);
  } catch (const Error&) {
    const Json documents = ctx.parse_yaml(text, source);
    if (documents.size() == 1) return documents.item(0);
    throw Error(Code::Invalid,
                concat(source, ": it has ", documents.size(), " documents, and must have one"));
  }
}

State::State(Site& site) : site_(site) {
  const auto parse = [&](const std::string& text, std::string_view path) {
    return parse_document(site_.ctx, text, name_of(path));
  };
  std::string base;
  bool inherits = false;
  std::vector<std::string_view> corrupt;
  const auto read = [&](std::string_view path, const std::function<void(const std::string&)>& use) {
    if (!load(path, use)) corrupt.push_back(path);
  };

  read(paths::journal, [&](const std::string& text) { journal = read_journal(text); });
  saved_ = corrupt.empty() ? std::optional(journal) : std::nullopt;
  read(paths::last_applied, [&](const std::string& text) {
    applied = read_config(parse(text, paths::last_applied), site_.settings.host_name);
    base = sha256(text);
  });
  journal.build_on(applied ? &*applied : nullptr, base);
  read(paths::inherited_work, [&](const std::string& text) {
    if (!davit::trim(text).empty()) journal.inherit(parse(text, paths::inherited_work));
    inherits = true;
  });
  if (!corrupt.empty()) journal.distrust();
  if (site_.settings.dry_run) return;

  // The journal says that all must be made again before the reason for that is gone.
  if (!saved_) set_aside(paths::journal);
  for (const std::string& folder : std::exchange(journal.unswept, {})) site_.root.sweep(folder);
  save();
  for (const std::string_view path : corrupt) {
    if (path == paths::journal) continue;
    set_aside(path);
    site_.root.remove(path);
  }
  if (inherits) site_.root.remove(paths::inherited_work);
}

bool State::load(std::string_view path, const std::function<void(const std::string&)>& parse) {
  // Trouble in reading a regular file may pass, and so only fails the pass.
  const FileState found = site_.root.inspect(path);
  if (found.type == FileState::Type::Absent) return true;
  const bool usable = found.type == FileState::Type::Regular && found.size <= max_state_bytes;
  const std::string text = usable ? site_.root.read(path, max_state_bytes).value_or("") : "";
  try {
    if (!usable)
      throw Error(Code::Invalid, concat("it is no regular file of at most ", max_state_bytes, " bytes"));
    parse(text);
    return true;
  } catch (const Error& error) {
    site_.warn("OSCStateCorrupt",
               concat(path, " cannot be read, so the config is applied afresh: ", error.what()));
    return false;
  }
}

// A regular file is copied, so that it is there until its replacement is.
void State::set_aside(std::string_view path) const {
  const Root& root = site_.root;
  const std::string aside = concat(path, paths::corrupt_suffix);
  root.prune(aside, [](const std::string&) { return false; });
  if (root.inspect(path).type == FileState::Type::Regular) {
    root.copy(path, aside, state_mode);
  } else {
    root.rename(path, name_of(aside));
  }
}

void State::save() {
  if (saved_ == journal) return;
  site_.root.write(paths::journal, write_journal(journal), state_mode);
  saved_ = journal;
}

void State::finish(const Config& config) {
  if (!applied || applied->document != config.document) {
    const std::string text = write_config(config);
    site_.root.write(paths::last_applied, text, state_mode);
    journal.base = sha256(text);
  }
  journal.undo.reset();
  save();
  empty_folder(site_.root, paths::copies);
}

}  // namespace nodeagent
