#include "nodeagent/config/containerd.hpp"

#include "nodeagent/config/toml_edit.hpp"

#include <sstream>

namespace nodeagent {
namespace {

constexpr const char* standard_cni_directory = "/opt/cni/bin";
constexpr const char* debian_cni_directory = "/usr/lib/cni";

std::string text_at(const toml::table& table, const KeyPath& path) {
  return value_at(table, path).value_or(std::string());
}

toml::table plugins_of(const toml::table& file) {
  const toml::table* plugins = file["plugins"].as_table();
  return plugins ? *plugins : toml::table();
}

/// Returns whether the file names a plugin by its short name, which only config version 1 accepts.
bool has_short_names(const toml::table& file) {
  const auto is_short = [](std::string_view name) { return name.find('.') == std::string_view::npos; };
  for (const auto& [name, settings] : plugins_of(file)) {
    if (is_short(name.str())) return true;
  }
  return std::ranges::any_of(std::array{"disabled_plugins", "required_plugins"}, [&](const char* key) {
    const toml::array* names = file[key].as_array();
    return names && std::ranges::any_of(*names, [&](const toml::node& name) {
             return is_short(name.value_or(std::string()));
           });
  });
}

void add_import(toml::table& file) {
  const std::string pattern = concat(paths::containerd_imports, "/*.toml");
  toml::array* imports = file.insert("imports", toml::array()).first->second.as_array();
  if (!imports) throw Error(Code::Failed, "imports is not an array");
  if (std::ranges::none_of(*imports,
                           [&](const toml::node& item) { return item.value<std::string>() == pattern; }))
    imports->push_back(pattern);
}

// Docker's package of containerd ships a config that disables CRI.
void enable_cri(toml::table& file) {
  toml::array* disabled = file["disabled_plugins"].as_array();
  if (!disabled) return;
  for (auto item = disabled->begin(); item != disabled->end();)
    item = is_cri_plugin(*item) ? disabled->erase(item) : std::next(item);
}

std::string format_config(const toml::table& file) {
  // Write only basic strings and decimal numbers, which the TOML parser of every containerd release accepts.
  std::ostringstream out;
  out << toml::toml_formatter(file, toml::format_flags::indentation) << '\n';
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

class ContainerdEditor {
 public:
  ContainerdEditor(std::string_view text, const Containerd& wanted, const ContainerdEnvironment& environment)
      : wanted_(wanted),
        environment_(environment),
        before_(parse_toml(text)),
        old_plugins_(plugins_of(before_)),
        version_(before_.contains("version") ? before_["version"].value_exact<std::int64_t>().value_or(0)
                                             : 1) {
    if (version_ < 1 || version_ > 4) throw Error(Code::Failed, "the version must be from 1 to 4");
  }

  EditedContainerdConfig edit() && {
    toml::table after = before_;
    add_import(after);
    enable_cri(after);
    try {
      imports_ = read_imports(after, environment_.read_matching);
    } catch (const Error& error) {
      conflict_ = error.what();
    }
    choose_version(after);

    toml::table* plugins = after.insert("plugins", toml::table()).first->second.as_table();
    if (!plugins) throw Error(Code::Failed, "plugins is not a table");
    set_cni_directory(*plugins);
    apply_settings(*plugins, true);
    check_config_path(*plugins);
    keep_deprecated_registry_settings(*plugins);
    // containerd 2 has defaults for these values, so their absence alone is no reason to restart it.
    if (version_ >= 3 && after != before_) complete_runc(*plugins);
    check_imports(*plugins);
    return {after == before_ ? std::nullopt : std::optional(format_config(after)), conflict_};
  }

 private:
  // In version 1, containerd 1.x silently ignores a table that has a plugin's full name. The file becomes
  // version 2 if that accepts all of it.
  void choose_version(toml::table& file) {
    if (version_ == 1 && !has_short_names(file) &&
        std::ranges::none_of(imports_, has_short_names, &ImportedFile::content))
      file.insert_or_assign("version", version_ = 2);
    images_ = runtime_ = version_ == 1 ? plugin_ids::short_cri : plugin_ids::cri;
    if (version_ < 3) return;
    images_ = plugin_ids::cri_images;
    runtime_ = plugin_ids::cri_runtime;
  }

  [[nodiscard]] std::pair<int, int> release() const { return read_release(environment_.get_version()); }

  /// Returns the edit with the name that its plugin has in this config version.
  [[nodiscard]] PluginEdit translated(PluginEdit edit) const {
    KeyPath& path = edit.path;
    if (version_ == 1 && path[0].starts_with("io.containerd.")) path[0].erase(0, path[0].rfind('.') + 1);
    if (path.size() >= 3 && path[0] == plugin_ids::cri && path[1] == "containerd" && path[2] == "runtimes")
      path[0] = runtime_;
    return edit;
  }

  [[nodiscard]] KeyPath runtime_path(const std::string& name, const KeyPath& below = {}) const {
    KeyPath path{runtime_, "containerd", "runtimes", name};
    path.insert(path.end(), below.begin(), below.end());
    return path;
  }

  [[nodiscard]] std::string default_runtime(const toml::table& plugins) const {
    const std::string name = text_at(plugins, {runtime_, "containerd", "default_runtime_name"});
    return name.empty() ? "runc" : name;
  }

  void set_cgroup_driver(toml::table& plugins, const std::string& runtime) const {
    if (wanted_.systemd_cgroup)
      table_at(plugins, runtime_path(runtime, {"options"}))
          .insert_or_assign("SystemdCgroup", *wanted_.systemd_cgroup);
  }

  /// Returns a table that has only the values which `containerd.plugins[]` sets.
  [[nodiscard]] toml::table set_by_edits() const {
    toml::table plugins;
    for (const PluginEdit& edit : wanted_.edits) apply_edit(plugins, translated(edit));
    return plugins;
  }

  /// Returns the directories in `config_path` that exist, other than `paths::registries`.
  [[nodiscard]] std::vector<std::string> other_registry_directories(const toml::table& plugins) const {
    const std::string config_path = text_at(plugins, {images_, "registry", "config_path"});
    std::vector<std::string> directories;
    for (const std::string_view item : davit::split(config_path, ':')) {
      const std::string directory(item.substr(0, item.find_last_not_of('/') + 1));
      if (directory.starts_with('/') && directory != paths::registries && environment_.has_file(directory))
        directories.push_back(directory);
    }
    return directories;
  }

  // The node may be unable to pull images without the mirrors and CAs in its own directories, so they stay.
  // From 2.1 on, containerd by default takes a list of directories as one path, and then reads none of them.
  void set_config_path(toml::table& plugins) const {
    std::vector<std::string> directories = other_registry_directories(plugins);
    if (!directories.empty() && release() >= std::pair(2, 1)) return;
    directories.emplace(directories.begin(), paths::registries);
    table_at(plugins, {images_, "registry"}).insert_or_assign("config_path", davit::join(directories, ":"));
  }

  void check_config_path(const toml::table& plugins) {
    if (!environment_.needs_hosts_files || value_at(set_by_edits(), {images_, "registry", "config_path"}))
      return;
    const std::vector<std::string> others = other_registry_directories(plugins);
    if (others.empty() || release() < std::pair(2, 1)) return;
    conflict_ = concat("containerd may not read ", paths::registries, " while registry.config_path names ",
                       others.front(), ": set config_path with a criConfig.containerd.plugins entry");
  }

  void apply_settings(toml::table& plugins, bool with_config_path) const {
    if (with_config_path) set_config_path(plugins);
    if (version_ >= 3) {
      table_at(plugins, {images_, "pinned_images"}).insert_or_assign("sandbox", wanted_.sandbox_image);
    } else {
      table_at(plugins, {images_}).insert_or_assign("sandbox_image", wanted_.sandbox_image);
    }
    set_cgroup_driver(plugins, "runc");

    for (const PluginEdit& edit : wanted_.edits) apply_edit(plugins, translated(edit));
    // Pods run in the default runtime. One such as crun or NVIDIA's uses runc's shim and its options.
    const std::string name = default_runtime(plugins);
    if (name != "runc" &&
        text_at(plugins, runtime_path(name, {"runtime_type"})).starts_with("io.containerd.runc.") &&
        !value_at(set_by_edits(), runtime_path(name, {"options", "SystemdCgroup"})))
      set_cgroup_driver(plugins, name);
    if (version_ < 3) complete_runc(plugins);
  }

  // In containerd 1.x, a table `runtimes` replaces the built-in runtime runc and does not add to it.
  void complete_runc(toml::table& plugins) const {
    if (!value_at(plugins, {runtime_, "containerd", "runtimes"})) return;
    if (default_runtime(plugins) != "runc" && !value_at(plugins, runtime_path("runc"))) return;
    if (text_at(plugins, runtime_path("runc", {"runtime_type"})).empty())
      table_at(plugins, runtime_path("runc")).insert_or_assign("runtime_type", "io.containerd.runc.v2");
  }

  /// Returns whether the file looks as release 1.0 of the agent left Debian's, whose CNI directory it
  /// replaced.
  [[nodiscard]] bool has_lost_debians_cni_directory() const {
    return text_at(old_plugins_, {plugin_ids::cri, "cni", "bin_dir"}) == standard_cni_directory &&
           (text_at(old_plugins_, {"io.containerd.internal.v1.opt", "path"}) == "/var/lib/containerd/opt" ||
            (value_at(old_plugins_, runtime_path("runc")) &&
             !value_at(old_plugins_, runtime_path("runc", {"runtime_type"}))));
  }

  // The node keeps its own CNI directory for as long as the standard one cannot set up a Pod. Every Pod needs
  // the CNI plugin `loopback`.
  void set_cni_directory(toml::table& plugins) const {
    const auto is_usable = [&](const std::string& directory) {
      return !directory.empty() && environment_.has_file(directory + "/loopback");
    };
    toml::table& cni = table_at(plugins, {runtime_, "cni"});
    std::string directory = standard_cni_directory;
    if (!is_usable(directory)) {
      const toml::array* listed = cni["bin_dirs"].as_array();
      if (is_usable(cni["bin_dir"].value_or(std::string())) ||
          (listed && std::ranges::any_of(*listed, [&](const toml::node& item) {
             return is_usable(item.value_or(std::string()));
           })))
        return;
      if (has_lost_debians_cni_directory() && is_usable(debian_cni_directory))
        directory = debian_cni_directory;
    }
    if (version_ >= 3 && release() >= std::pair(2, 2)) {
      cni.erase("bin_dir");
      cni.insert_or_assign("bin_dirs", toml::array{directory});
    } else {
      cni.insert_or_assign("bin_dir", directory);
    }
  }

  /// Returns the name of a registry setting with which CRI does not load if `config_path` is set, or an empty
  /// string.
  [[nodiscard]] std::string deprecated_registry_setting(const toml::table& plugins) const {
    const auto registry = value_at(plugins, {images_, "registry"});
    if (const toml::table* mirrors = registry["mirrors"].as_table(); mirrors && !mirrors->empty())
      return "registry.mirrors";
    if (const toml::table* configs = registry["configs"].as_table()) {
      for (const auto& [host, settings] : *configs) {
        if (settings.is_table() && settings.as_table()->contains("tls")) return "registry.configs.*.tls";
      }
    }
    return {};
  }

  // A node that has the deprecated settings keeps them, and so cannot have `config_path`.
  void keep_deprecated_registry_settings(toml::table& plugins) {
    std::string setting = deprecated_registry_setting(plugins);
    const KeyPath config_path{images_, "registry", "config_path"};
    const bool replaces_config_path = !setting.empty() && deprecated_registry_setting(old_plugins_).empty() &&
                                      !text_at(old_plugins_, config_path).empty() &&
                                      !text_at(plugins, config_path).empty();
    for (const ImportedFile& file : imports_) {
      const std::string imported = deprecated_registry_setting(plugins_of(file.content));
      if (!imported.empty() && merges_imports()) setting = concat(imported, " in ", file.path);
    }
    if (setting.empty()) return;
    toml::table& registry = table_at(plugins, {images_, "registry"});
    if (value_at(old_plugins_, config_path)) {
      registry.insert_or_assign("config_path", "");
    } else {
      registry.erase("config_path");
    }
    if (environment_.needs_hosts_files || replaces_config_path) {
      conflict_ =
          concat("containerd cannot read ", paths::registries, " while ", setting,
                 " is set: move that setting to criConfig.containerd.registries, and remove it with a "
                 "criConfig.containerd.plugins entry");
    }
  }

  /// Returns whether a plugin's table in an imported file adds to that in config.toml. In containerd 1.x it
  /// replaces it.
  [[nodiscard]] bool merges_imports() const { return version_ >= 3 || release().first >= 2; }

  void check_imports(const toml::table& plugins) {
    toml::table effective = plugins;
    std::vector<std::string> overriding;
    for (const ImportedFile& file : imports_) {
      if (disables_cri(file.content)) conflict_ = concat("the imported file ", file.path, " disables CRI");
      const toml::table imported = plugins_of(file.content);
      if (std::none_of(imported.begin(), imported.end(),
                       [&](const auto& plugin) { return plugins.contains(plugin.first); }))
        continue;
      overlay(effective, imported, merges_imports());
      overriding.push_back(file.path);
    }
    if (!conflict_.empty()) return;
    toml::table expected = effective;
    if (!overriding.empty()) apply_settings(expected, environment_.needs_hosts_files);
    const std::string runtime = default_runtime(effective);
    if (expected != effective) {
      conflict_ =
          concat("the settings of criConfig would be overridden by ", davit::join(overriding, " or "));
    } else if (runtime != "runc" && text_at(effective, runtime_path(runtime, {"runtime_type"})).empty()) {
      conflict_ = concat("the default runtime ", quote(runtime), " has no runtime_type");
    }
  }

  const Containerd& wanted_;
  const ContainerdEnvironment& environment_;
  const toml::table before_;
  const toml::table old_plugins_;
  std::int64_t version_;
  /// The plugins that have CRI's image settings and its runtime settings in this config version.
  std::string images_;
  std::string runtime_;
  std::vector<ImportedFile> imports_;
  std::string conflict_;
};

}  // namespace

EditedContainerdConfig edit_containerd_config(std::string_view text, const Containerd& wanted,
                                              const ContainerdEnvironment& environment) {
  return ContainerdEditor(text, wanted, environment).edit();
}

}  // namespace nodeagent
