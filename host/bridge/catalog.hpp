#pragma once

#include "bridge/library.hpp"

#include <map>
#include <string>
#include <vector>

namespace davit::bridge {

/// The folder above the one that holds this program, or nothing if that is not known.
std::string own_prefix();

/// Finds plugins by name.
class Catalog {
 public:
  /// Searches `folders`, and then lib/davit/plugins beside the folder of the running program.
  explicit Catalog(std::vector<std::string> folders);

  /// Loads `path`, or if that is empty the first NAME.so. Throws `Code::Invalid`.
  [[nodiscard]] Library load(const std::string& name, const std::string& path) const;

  /// Every file that `load` could take.
  [[nodiscard]] std::vector<std::string> candidates(const std::string& name, const std::string& path) const;

  /// Copies a plugin that loads into `folder`, and returns its new path.
  [[nodiscard]] std::string copy(const std::string& name, const std::string& folder) const;

  /// The path of every plugin, by name.
  [[nodiscard]] std::map<std::string, std::string> all() const;

 private:
  std::vector<std::string> folders_;
};

}  // namespace davit::bridge
