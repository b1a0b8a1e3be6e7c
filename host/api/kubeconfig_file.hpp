#pragma once

#include <davit/field.hpp>
#include <davit/json.hpp>

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace davit::api {

/// A cluster, user or context of a kubeconfig.
struct KubeconfigEntry {
  /// Returns one of the entry's fields. Its errors name the file, the entry and the field, and never the
  /// value.
  Field operator[](std::string_view key) const;
  /// Returns the absolute path in a field of this entry, or an empty string. A relative path is resolved
  /// against the directory of the kubeconfig.
  [[nodiscard]] std::string resolve_path(const Field& field) const;

  Json value;
  std::string file;
  /// Names the entry in errors, as in `user "admin"`.
  std::string label;
};

/// Reads a boolean as YAML 1.1 spells it. `Field::flag` does not apply, because a kubeconfig's scalars are
/// all read as strings, so that a password such as 0123 or "no" stays as it was typed.
bool read_flag(const Field& field);

/// Returns the items of a list, without those that are null.
std::vector<Field> present_items(const Field& list);

/// One or more kubeconfig files, merged. The first file that defines a name supplies its whole entry.
struct Kubeconfig {
  using Entries = std::map<std::string, KubeconfigEntry>;

  /// Throws `Error` if the file cannot be read or parsed, or defines a name twice.
  void merge(const std::string& path);

  std::vector<std::string> files;
  std::string current_context;
  Entries clusters;
  Entries users;
  Entries contexts;
};

/// Returns the value of a cluster's extension, with its scalars typed, or null.
Json read_cluster_extension(const std::string& path, std::string_view cluster, std::string_view extension);

}  // namespace davit::api
