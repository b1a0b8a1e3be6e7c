// Validates an OperatingSystemConfig, and converts it to the files, units and containerd settings that one
// node should have.
#pragma once

#include "nodeagent/base/names.hpp"
#include "nodeagent/config/image_ref.hpp"

#include <davit/field.hpp>

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace nodeagent {

/// The part of the config that a file comes from. The role decides in which stage the file is written, and
/// what else is removed with it. `Declared` is an entry of `spec.files` or `status.extensionFiles`.
enum class FileRole : std::uint8_t { Declared, UnitFile, DropIn, Hosts };

struct SecretSource {
  std::string name;
  std::string key;
};

struct ImageSource {
  ImageRef image;
  std::string path;
};

// Each `fingerprint` below is a hash of the config fields that declare the item. An item whose fingerprint
// equals the one in the journal is unchanged. Fingerprints are stored on nodes, so computing them differently
// would make unchanged units restart.

struct File {
  FileRole role = FileRole::Declared;
  /// The name of the unit or registry upstream that the file belongs to. It is empty for a declared file.
  std::string owner;
  unsigned mode = 0600;
  /// The file's content. For a `secretRef` it is empty until `read_secrets` fills it in. For an `imageRef` it
  /// is always empty.
  std::string bytes;
  std::optional<SecretSource> secret;
  std::optional<ImageSource> image;
  std::string fingerprint;
};

struct Unit {
  bool enabled = true;
  bool runs = true;
  /// Whether the config supplies the unit file. If not, the file belongs to someone else, such as the OS
  /// vendor.
  bool has_content = false;
  /// Whether the config gives the unit none of `enable`, `content` and `dropIns`.
  bool is_only_named = false;
  std::vector<std::string> file_paths;
  std::string fingerprint;
};

struct Mirror {
  std::string url;
  std::vector<std::string> capabilities;
  std::vector<std::string> ca_files;
  bool override_path = false;
};

struct Registry {
  std::string server;
  std::vector<Mirror> mirrors;
  bool probed = false;
  std::string fingerprint;
};

struct PluginEdit {
  bool removes = false;
  std::vector<std::string> path;
  Json values;
};

struct Containerd {
  std::optional<bool> systemd_cgroup;
  std::string sandbox_image;
  std::vector<PluginEdit> edits;
  std::string fingerprint;
};

struct Config {
  /// The OperatingSystemConfig that this was read from, without `metadata`.
  Json document;
  /// All files by path: declared files, unit files, drop-ins and each registry's hosts.toml.
  std::map<std::string, File> files;
  std::map<std::string, Unit> units;
  std::optional<Containerd> containerd;
  /// The registries, by upstream name.
  std::map<std::string, Registry> registries;
};

/// Returns the clean form of a path on the node that the agent may write. Throws `Code::Invalid`.
std::string read_path(const davit::Field& field);

/// Reads an OperatingSystemConfig without adding to it, as for last-applied-osc.yaml. Throws `Code::Invalid`,
/// naming the field.
Config read_config(const Json& document, std::string_view host_name);

/// Like `read_config`, for a config that is about to be applied. It also rejects a config that is too large.
/// If containerd is configured, it adds a drop-in that sets containerd's PATH to `paths::runtimes` followed
/// by `search_path`.
Config read_new_config(const Json& document, std::string_view host_name, std::string_view search_path);

/// Returns the content of last-applied-osc.yaml: the document as JSON, escaped so that every YAML parser
/// reads the same values. The journal stores a hash of these bytes, so they must not change between releases.
std::string write_config(const Config& config);

}  // namespace nodeagent
