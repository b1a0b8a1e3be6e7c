#include "nodeagent/config/config.hpp"

#include "nodeagent/base/digest.hpp"
#include "nodeagent/base/path.hpp"
#include "nodeagent/config/hosts.hpp"

#include <davit/base64.hpp>
#include <davit/field.hpp>
#include <davit/names.hpp>

#include <climits>
#include <set>

namespace nodeagent {
namespace {

using davit::Field;

constexpr std::size_t max_plugin_path = 32;
// YAML aliases let a small Secret expand to a large config. These limits keep the state files small enough to
// be read back.
constexpr std::size_t max_files = 10'000;
constexpr std::size_t max_document_bytes = std::size_t{8} << 20U;

std::string fingerprint_of(const Json& fields) {
  return sha256(fields.dump());
}

std::vector<Field> concat_items(const Field& first, const Field& second) {
  std::vector<Field> all = first.items();
  for (Field& item : second.items()) all.push_back(std::move(item));
  return all;
}

void check_path_element(const Field& field, std::string_view part) {
  if (part == "..") field.refuse("\"..\" is not allowed");
  if (part.find('\0') != std::string_view::npos) field.refuse("contains a NUL byte");
  if (part.size() > NAME_MAX) field.refuse(concat("a name is longer than ", NAME_MAX, " bytes"));
  if (part == paths::temp_name) field.refuse("that name is reserved");
}

std::string read_name(const Field& field) {
  std::string name = field.required_text();
  if (name == "." || name.find('/') != std::string::npos) field.refuse("must be a file name, not a path");
  check_path_element(field, name);
  return name;
}

bool overlaps_state(std::string_view path) {
  if (path.ends_with(paths::corrupt_suffix)) path.remove_suffix(paths::corrupt_suffix.size());
  return std::ranges::any_of(std::array{paths::last_applied, paths::gardener_changes, paths::journal,
                                        paths::restart_request, paths::downloads, paths::rollback_copies,
                                        paths::originals, paths::secret_name, paths::in_place_journal},
                             [&](std::string_view state_path) {
                               return path == state_path || is_below(path, state_path) ||
                                      is_below(state_path, path);
                             });
}

File read_file(const Field& entry) {
  const Field content = entry["content"];
  const Field text = content["inline"];
  const Field secret = content["secretRef"];
  const Field image = content["imageRef"];
  if (std::ranges::count_if(std::array{text, secret, image}, &Field::present) != 1)
    content.refuse("must have exactly one of inline, secretRef and imageRef");

  File file{.mode = static_cast<unsigned>(entry["permissions"].natural(0600) & 0777)};
  Json fields{
      {"mode", file.mode}, {"host", entry["hostName"].text()}, {"raw", content["transmitUnencoded"].flag()}};
  if (text.present()) {
    const Field data = text["data"];
    file.bytes = data.text();
    const bool encoded = !text["encoding"].one_of({"b64"}).empty();
    fields.set("inline", Json::array({encoded, sha256(file.bytes)}));
    if (encoded) file.bytes = data.blaming([&] { return davit::decode_base64(file.bytes); });
  } else if (secret.present()) {
    file.secret = {secret["name"].required_text(), secret["dataKey"].required_text()};
    if (!davit::is_dns_subdomain(file.secret->name)) secret["name"].refuse("is not a valid Secret name");
    fields.set("secret", Json::array({file.secret->name, file.secret->key}));
  } else {
    const std::string name = image["image"].required_text();
    file.image = {image["image"].blaming([&] { return parse_image_ref(name); }),
                  clean(image["filePathInImage"].required_text())};
    fields.set("image", Json::array({name, file.image->path}));
  }
  file.fingerprint = fingerprint_of(fields);
  return file;
}

std::string read_url(const Field& field) {
  std::string url = field.required_text();
  if (!is_http_url(url)) field.refuse("must be a URL of the form http[s]://host[:port][/path]");
  return url;
}

Mirror read_mirror(const Field& entry) {
  Mirror mirror{.url = read_url(entry["url"]), .override_path = entry["overridePath"].flag()};
  for (const Field& capability : entry["capabilities"].items()) {
    if (capability.one_of({"pull", "resolve", "push"}).empty()) capability.refuse("is empty");
    mirror.capabilities.push_back(capability.text());
  }
  if (mirror.capabilities.empty()) mirror.capabilities = {"pull", "resolve"};
  for (const Field& file : entry["caCerts"].items()) mirror.ca_files.push_back(file.required_text());
  return mirror;
}

bool has_null_item(const Json& value) {
  return std::ranges::any_of(value.items(),
                             [](const Json& item) { return item.is_null() || has_null_item(item); }) ||
         std::ranges::any_of(value.members(), has_null_item, &Json::Member::value);
}

PluginEdit read_edit(const Field& entry) {
  const Field values = entry["values"];
  PluginEdit edit{entry["op"].one_of({"add", "remove"}) == "remove", entry["path"].texts(), values.json()};
  if (edit.path.empty() || edit.path.size() > max_plugin_path)
    entry["path"].refuse(concat("must have 1 to ", max_plugin_path, " keys"));
  if (values.present() && edit.removes) values.refuse("is not allowed with op remove");
  if (values.present() && !edit.values.is_object()) values.refuse("must be a mapping");
  if (has_null_item(edit.values)) values.refuse("TOML cannot have null in a list");
  return edit;
}

/// Collects all the config's entries that have the same unit name.
struct MergedUnit {
  Json fields{{"dropIns", Json::array()}, {"filePaths", Json::array()}};
  /// The unit file and the drop-ins by path, each with the last entry that defines it.
  std::map<std::string, std::pair<FileRole, Field>> files;
  std::vector<std::string> file_paths;
};

class ConfigReader {
 public:
  ConfigReader(const Json& document, std::string_view host_name) : top_(document), host_name_(host_name) {}

  Config read() && {
    if (top_["apiVersion"].text() != config_api_version)
      top_["apiVersion"].refuse(concat("must be ", config_api_version));
    if (top_["kind"].text() != config_kind) top_["kind"].refuse(concat("must be ", config_kind));
    const Field spec = top_["spec"];
    const Field status = top_["status"];

    read_cri(spec["criConfig"]);
    for (const Field& entry : concat_items(spec["files"], status["extensionFiles"])) add_declared(entry);
    std::map<std::string, MergedUnit> units;
    for (const Field& entry : concat_items(spec["units"], status["extensionUnits"])) merge(units, entry);
    for (const auto& [name, unit] : units) add_unit(name, unit);

    for (const auto& [path, origin] : field_by_path_) {
      if (has_any_below(field_by_path_, path))
        origin.refuse(concat(quote(path), " is also needed as a directory"));
    }
    config_.document = top_.json();
    config_.document.erase("metadata");
    return std::move(config_);
  }

 private:
  void reserve_path(const std::string& path, const Field& origin) {
    if (field_by_path_.size() == max_files)
      origin.refuse(concat("there are more than ", max_files, " files"));
    if (const auto [first, added] = field_by_path_.emplace(path, origin); !added)
      origin.refuse(concat(quote(path), " already comes from ", first->second.path()));
  }

  void add(const std::string& path, File file, const Field& origin) {
    reserve_path(path, origin);
    config_.files.emplace(path, std::move(file));
  }

  void add_declared(const Field& entry) {
    const std::string path = read_path(entry["path"]);
    File file = read_file(entry);
    declared_.insert(path);
    if (const Field host = entry["hostName"]; !host.present() || host.text() == host_name_)
      add(path, std::move(file), entry["path"]);
  }

  void merge(std::map<std::string, MergedUnit>& units, const Field& entry) const {
    const std::string name = read_name(entry["name"]);
    const std::string path = concat(paths::units, "/", name);
    MergedUnit& unit = units[name];
    if (entry["enable"].present()) unit.fields.set("enable", entry["enable"].flag());
    if (const std::string command = entry["command"].one_of({"start", "restart", "stop"}); !command.empty())
      unit.fields.set("command", command);
    if (entry["content"].present()) {
      unit.fields.set("content", entry["content"].text());
      unit.files.insert_or_assign(path, std::pair(FileRole::UnitFile, entry));
    }
    for (const Field& drop_in : entry["dropIns"].items()) {
      const std::string file = read_name(drop_in["name"]);
      check_path_element(entry["name"], name + ".d");
      unit.fields.edit("dropIns").push(Json::array({file, drop_in["content"].text()}));
      unit.files.insert_or_assign(concat(path, ".d/", file), std::pair(FileRole::DropIn, drop_in));
    }
    for (const Field& item : entry["filePaths"].items()) {
      const std::string& file = unit.file_paths.emplace_back(read_path(item));
      if (!declared_.contains(file)) item.refuse("no file entry has that path");
      unit.fields.edit("filePaths").push(file);
    }
  }

  void add_unit(const std::string& name, const MergedUnit& unit) {
    for (const auto& [path, source] : unit.files) {
      const auto& [role, entry] = source;
      const std::string text = entry["content"].text();
      add(path, {.role = role, .owner = name, .bytes = text, .fingerprint = sha256(text)}, entry["name"]);
    }
    const bool enabled = unit.fields["enable"].as_bool(true);
    config_.units[name] = {.enabled = enabled,
                           .runs = enabled && unit.fields["command"] != "stop",
                           .has_content = unit.fields.contains("content"),
                           .is_only_named = !unit.fields.contains("enable") && unit.files.empty(),
                           .file_paths = unit.file_paths,
                           .fingerprint = fingerprint_of(unit.fields)};
  }

  void read_cri(const Field& cri) {
    const std::string driver = cri["cgroupDriver"].one_of({"systemd", "cgroupfs"});
    const Field block = cri["containerd"];
    if (cri["name"].text() != "containerd" || !block.present()) return;

    Containerd containerd{.sandbox_image = block["sandboxImage"].required_text()};
    if (!driver.empty()) containerd.systemd_cgroup = driver == "systemd";
    Json fields = Json::array({driver, containerd.sandbox_image});
    for (const Field& entry : block["plugins"].items()) {
      const PluginEdit& edit = containerd.edits.emplace_back(read_edit(entry));
      fields.push(Json::array({edit.removes, entry["path"].json(), edit.values}));
    }
    containerd.fingerprint = fingerprint_of(fields);
    config_.containerd = std::move(containerd);
    // Reserve the path of config.toml. A file entry with that path would undo the edits on every sync, and
    // restart containerd each time.
    reserve_path(std::string(paths::containerd_config), block);
    for (const Field& entry : block["registries"].items()) add_registry(entry);
  }

  void add_registry(const Field& entry) {
    const std::string upstream = entry["upstream"].required_text();
    if (!is_host_port(upstream)) entry["upstream"].refuse("must be _default or host[:port]");
    Registry registry{.probed = entry["readinessProbe"].flag()};
    if (!entry["server"].text().empty()) registry.server = read_url(entry["server"]);
    std::set<std::string> urls;
    for (const Field& host : entry["hosts"].items()) {
      if (!urls.insert(registry.mirrors.emplace_back(read_mirror(host)).url).second)
        host["url"].refuse("an earlier host has that URL");
    }
    const std::string text = write_hosts(registry);
    registry.fingerprint = fingerprint_of(Json::array({text, registry.probed}));
    add(hosts_path(upstream),
        {.role = FileRole::Hosts,
         .owner = upstream,
         .mode = 0644,
         .bytes = text,
         .fingerprint = registry.fingerprint},
        entry["upstream"]);
    config_.registries[upstream] = std::move(registry);
  }

  const Field top_;
  const std::string_view host_name_;
  Config config_;
  /// The config field that produces each path on this node, for error messages.
  std::map<std::string, Field> field_by_path_;
  /// The paths of all file entries, including those for other hosts.
  std::set<std::string> declared_;
};

}  // namespace

std::string read_path(const Field& field) {
  const std::string text = field.required_text();
  if (!text.starts_with('/')) field.refuse("must be absolute");
  if (text.ends_with('/') || text.ends_with("/.")) field.refuse("must name a file, not a directory");
  if (text.size() >= PATH_MAX) field.refuse(concat("is longer than ", PATH_MAX - 1, " bytes"));
  for (const std::string_view part : davit::split(text, '/')) check_path_element(field, part);
  std::string path = clean(text);
  if (overlaps_state(path)) field.refuse("the node agent keeps its state there");
  return path;
}

Config read_config(const Json& document, std::string_view host_name) {
  return ConfigReader(document, host_name).read();
}

Config read_new_config(const Json& document, std::string_view host_name, std::string_view search_path) {
  if (document.dump().size() > max_document_bytes)
    Field(document).refuse(concat("expands to more than ", max_document_bytes >> 20U, " MiB"));
  Config config = read_config(document, host_name);

  if (!config.containerd) return config;

  Json::Array& units = config.document.edit("spec").edit("units").edit_items();
  auto unit = std::ranges::find_if(units, [](const Json& one) { return one["name"] == containerd_unit; });
  if (unit == units.end()) unit = units.insert(unit, Json{{"name", containerd_unit}});
  unit->edit("dropIns").push(
      {{"name", "30-env_config.conf"},
       {"content", concat("[Service]\nEnvironment=\"PATH=", paths::runtimes, ":", search_path, "\"\n")}});
  return read_config(config.document, host_name);
}

std::string write_config(const Config& config) {
  return davit::escape_for_yaml(config.document.dump()) + "\n";
}

}  // namespace nodeagent
