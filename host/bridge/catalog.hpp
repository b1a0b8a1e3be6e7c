#pragma once

#include "bridge/library.hpp"

#include <map>
#include <string>
#include <vector>

namespace davit::bridge {

/// Returns the installation prefix, which is the parent of this program's directory, or an empty string if it
/// is unknown.
std::string own_prefix();

/// Finds plugins by name.
class Catalog {
 public:
  /// The catalog searches `directories`, and then lib/davit/plugins under the installation prefix.
  explicit Catalog(std::vector<std::string> directories);

  /// Loads `path` or, if that is empty, the first NAME.so on the search path. Throws `Code::Invalid`.
  [[nodiscard]] Library load(const std::string& name, const std::string& path) const;

  /// Returns every path that `load` could use, whether or not it exists.
  [[nodiscard]] std::vector<std::string> candidates(const std::string& name, const std::string& path) const;

  /// Checks that a plugin loads, copies it into `directory`, and returns its new path.
  [[nodiscard]] std::string copy(const std::string& name, const std::string& directory) const;

  /// Returns the path of every plugin on the search path, by name.
  [[nodiscard]] std::map<std::string, std::string> all() const;

 private:
  std::vector<std::string> directories_;
};

}  // namespace davit::bridge
