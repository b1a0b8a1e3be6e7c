#include "nodeagent/config/containerd.hpp"

#include "nodeagent/base/toml.hpp"

#include <span>
#include <sstream>

namespace nodeagent {
namespace {

using Path = std::vector<std::string>;

constexpr const char* old_cri = "io.containerd.grpc.v1.cri";
constexpr const char* cri_images = "io.containerd.cri.v1.images";
constexpr const char* cri_runtime = "io.containerd.cri.v1.runtime";
constexpr const char* cni_programs = "/opt/cni/bin";

/// Returns the table at `path` below `plugins`, and creates it if necessary. A value that is not a table is
/// replaced if it is at the last key, and is an error at an earlier key.
toml::table& table_at(toml::table& plugins, const Path& path) {
  toml::table* table = &plugins;
  for (const std::string& key : path) {
    if (!(*table)[key].is_table()) {
      if (table->contains(key) && &key != &path.back())
        throw Error(Code::Failed,
                    concat(quote(key), " is not a table, in the path ", quote(davit::join(path, " "))));
      table->insert_or_assign(key, toml::table());
    }
    table = (*table)[key].as_table();
  }
  return *table;
}

void remove_at(toml::table& plugins, const Path& path) {
  toml::table* table = &plugins;
  for (const std::string& key : std::span(path).first(path.size() - 1)) {
    table = (*table)[key].as_table();
    if (!table) return;
  }
  table->erase(path.back());
}

/// Converts a JSON value, which must not be null, to TOML and passes it to `store`. `old` is the value being
/// replaced, and decides whether a whole number is written as a float.
void to_toml(const Json& value, toml::node_view<const toml::node> old,
             const std::function<void(toml::node&&)>& store) {
  if (value.is_object()) {
    toml::table table;
    for (const Json::Member& member : value.members()) {
      if (member.value.is_null()) continue;
      to_toml(member.value, old[member.key],
              [&](toml::node&& converted) { table.insert(member.key, std::move(converted)); });
    }
    store(std::move(table));
  } else if (value.is_array()) {
    toml::array array;
    for (const Json& item : value.items())
      to_toml(item, old[array.size()],
              [&](toml::node&& converted) { array.push_back(std::move(converted)); });
    store(std::move(array));
  } else if (value.is_string()) {
    store(toml::value(std::string(value.as_string())));
  } else if (value.is_bool()) {
    store(toml::value(value.as_bool()));
  } else if (value.is_int() && !old.is_floating_point()) {
    // containerd rejects 5.0 for an integer setting, and 1 for a float setting.
    store(toml::value(value.as_int()));
  } else {
    store(toml::value(value.as_double()));
  }
}

void apply_edit(toml::table& plugins, PluginEdit edit, bool has_split_cri) {
  Path& path = edit.path;
  if (has_split_cri && path.size() >= 3 && path[0] == old_cri && path[1] == "containerd" &&
      path[2] == "runtimes")
    path[0] = cri_runtime;
  if (edit.removes) return remove_at(plugins, path);
  toml::table& table = table_at(plugins, path);
  for (const Json::Member& member : edit.values.members()) {
    if (member.value.is_null()) {
      table.erase(member.key);
    } else {
      to_toml(member.value, std::as_const(table)[member.key],
              [&](toml::node&& converted) { table.insert_or_assign(member.key, std::move(converted)); });
    }
  }
}

/// Returns whether containerd is release 2.2 or later, which has `cni.bin_dirs` in place of `cni.bin_dir`.
/// The release is the third word of the output, as in "containerd github.com/containerd/containerd/v2 v2.2.0
/// 1c4457e".
bool supports_cni_bin_dirs(const std::string& version_output) {
  std::istringstream words(version_output);
  std::string skipped;
  words >> skipped >> skipped >> std::ws;
  if (words.peek() == 'v') words.ignore();
  std::pair<int, int> release;
  char dot = 0;
  if (!(words >> release.first >> dot >> release.second) || dot != '.')
    throw Error(Code::Failed, "the output of containerd --version has no release as its third word");
  return release >= std::pair(2, 2);
}

/// Returns the edits that precede the config's own `plugins` entries. `has_split_cri` is true from config
/// version 3 on, where the CRI settings are split between an images plugin and a runtime plugin.
std::vector<PluginEdit> standard_edits(const Containerd& wanted, bool has_split_cri, bool use_bin_dirs) {
  const std::string images = has_split_cri ? cri_images : old_cri;
  const std::string runtime = has_split_cri ? cri_runtime : old_cri;
  std::vector<PluginEdit> edits;
  const auto set = [&](Path path, Json values) {
    edits.push_back({false, std::move(path), std::move(values)});
  };

  set({images, "registry"}, {{"config_path", paths::registries}});
  if (has_split_cri) {
    set({images, "pinned_images"}, {{"sandbox", wanted.sandbox_image}});
  } else {
    set({images}, {{"sandbox_image", wanted.sandbox_image}});
  }
  if (wanted.systemd_cgroup)
    set({runtime, "containerd", "runtimes", "runc", "options"}, {{"SystemdCgroup", *wanted.systemd_cgroup}});
  if (use_bin_dirs) {
    set({runtime, "cni"}, {{"bin_dirs", Json::array({cni_programs})}, {"bin_dir", nullptr}});
  } else {
    set({runtime, "cni"}, {{"bin_dir", cni_programs}});
  }
  return edits;
}

void add_import(toml::table& file) {
  const std::string pattern = concat(paths::containerd_imports, "/*.toml");
  toml::array* imports = file.insert("imports", toml::array()).first->second.as_array();
  if (!imports) throw Error(Code::Failed, "imports is not an array");
  if (std::ranges::none_of(*imports,
                           [&](const toml::node& item) { return item.value<std::string>() == pattern; }))
    imports->push_back(pattern);
}

}  // namespace

std::optional<std::string> edit_containerd_config(std::string_view text, const Containerd& wanted,
                                                  const std::function<std::string()>& get_version) {
  const toml::table before = parse_toml(text);
  const std::int64_t version =
      before.contains("version") ? before["version"].value_exact<std::int64_t>().value_or(0) : 1;
  if (version < 1 || version > 4) throw Error(Code::Failed, "the version must be from 1 to 4");
  const bool has_split_cri = version >= 3;

  toml::table after = before;
  add_import(after);
  toml::table* plugins = after.insert("plugins", toml::table()).first->second.as_table();
  if (!plugins) throw Error(Code::Failed, "plugins is not a table");
  for (const PluginEdit& edit :
       standard_edits(wanted, has_split_cri, has_split_cri && supports_cni_bin_dirs(get_version())))
    apply_edit(*plugins, edit, has_split_cri);
  for (const PluginEdit& edit : wanted.edits) apply_edit(*plugins, edit, has_split_cri);
  if (after == before) return std::nullopt;

  // Write only basic strings and decimal numbers, which the TOML parser of every containerd release accepts.
  std::ostringstream out;
  out << toml::toml_formatter(after, toml::format_flags::indentation) << '\n';
  // Check that the agent can read the result back. Otherwise every later sync would fail, even with a
  // corrected config.
  if (out.view().size() > max_small_file_bytes)
    throw Error(Code::Failed, "the edits would make the file too large");
  try {
    parse_toml(out.view());
  } catch (const Error& error) {
    throw error.within("the edits would make the file unreadable");
  }
  return out.str();
}

}  // namespace nodeagent
