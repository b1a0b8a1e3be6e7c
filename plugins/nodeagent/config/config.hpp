// An OperatingSystemConfig, checked, and turned into what it asks of one node.
#pragma once

#include "nodeagent/base/names.hpp"
#include "nodeagent/config/image_ref.hpp"

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace nodeagent {

/// Why a file is there, which decides when it is written and what goes with it.
enum class FileRole : std::uint8_t { Declared, UnitFile, DropIn, Hosts };

struct SecretSource {
  std::string name;
  std::string key;
};

struct ImageSource {
  ImageRef image;
  std::string path;
};

// A fingerprint is a hash of the fields that declare something. Equal fingerprints mean "not changed".

struct File {
  FileRole role = FileRole::Declared;
  /// The unit or upstream that it belongs to.
  std::string owner;
  unsigned mode = 0600;
  /// Those of a Secret are filled in by whoever reads it. Those of an image never are.
  std::string bytes;
  std::optional<SecretSource> secret;
  std::optional<ImageSource> image;
  std::string fingerprint;
};

struct Unit {
  bool enabled = true;
  bool runs = true;
  /// Whether its unit file is ours.
  bool has_content = false;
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
  /// What it was read from, without the metadata.
  Json document;
  /// By path: declared files, unit files, drop-ins and the hosts.toml of each registry.
  std::map<std::string, File> files;
  std::map<std::string, Unit> units;
  std::optional<Containerd> containerd;
  /// By upstream.
  std::map<std::string, Registry> registries;
};

/// Reads a document as it is. Throws `Code::Invalid`, naming the field.
Config read_config(const Json& document, std::string_view host_name);

/// The same for one that is to be applied: it refuses what this plugin cannot do safely, and adds the drop-in
/// that gives containerd `search_path`, after the folder for runtimes.
Config read_new_config(const Json& document, std::string_view host_name, std::string_view search_path);

/// The document as JSON that every YAML reader takes for the same.
std::string write_config(const Config& config);

}  // namespace nodeagent
