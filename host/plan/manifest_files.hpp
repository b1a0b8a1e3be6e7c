// Reads the files that `-f` names, as kubectl does.
#pragma once

#include <davit/json.hpp>

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace davit::plan {

/// An object from a file. It has an apiVersion, a kind, and a name or a generateName.
struct Manifest {
  Json object;
  /// "FILE:LINE" of the document that the object is in.
  std::string place;
};

inline constexpr std::size_t max_manifest_file_bytes = std::size_t{256} << 20U;

/// Returns the objects in YAML or JSON text, and the items of any lists. Throws `Code::Invalid`, as
/// "SOURCE:LINE: cause".
std::vector<Manifest> parse_manifests(std::string_view bytes, std::string_view source);

/// Reads files, the .yaml, .yml and .json files of directories, and standard input for "-". Throws
/// `Code::Invalid`, also if there are paths and none of them has an object.
std::vector<Manifest> read_manifests(const std::vector<std::string>& paths);

}  // namespace davit::plan
