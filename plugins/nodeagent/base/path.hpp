// String operations on absolute paths. These functions never access the file system.
#pragma once

#include <davit/text.hpp>

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

namespace nodeagent {

/// Returns `path` as an absolute path with no empty, "." or ".." element. As in the kernel, "/.." is "/".
inline std::string clean(std::string_view path) {
  std::string cleaned;
  for (const std::string_view part : davit::split(path, '/')) {
    if (part == "..") {
      cleaned.erase(std::min(cleaned.rfind('/'), cleaned.size()));
    } else if (!part.empty() && part != ".") {
      cleaned.append("/").append(part);
    }
  }
  return cleaned.empty() ? "/" : cleaned;
}

inline std::string_view parent_of(std::string_view path) {
  return path.substr(0, std::max<std::size_t>(path.rfind('/'), 1));
}

inline std::string_view name_of(std::string_view path) {
  return path.substr(path.rfind('/') + 1);
}

/// Returns whether `path` is inside `directory`, at any depth. `directory` must not be "/".
inline bool is_below(std::string_view path, std::string_view directory) {
  return path.size() > directory.size() && path.starts_with(directory) && path[directory.size()] == '/';
}

/// Returns whether any key of `by_path`, an ordered map with paths as keys, is inside `directory`.
template <class Map>
bool has_any_below(const Map& by_path, std::string_view directory) {
  const auto next = by_path.lower_bound(davit::concat(directory, "/"));
  return next != by_path.end() && is_below(next->first, directory);
}

}  // namespace nodeagent
