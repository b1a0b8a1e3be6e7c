#pragma once

#include <davit/abi/core.h>
#include <davit/json.hpp>

#include <string>

namespace davit::bridge {

/// A plugin's shared object. It is loaded from a copy in memory, one for each distinct content, so the file
/// can be overwritten and loading it again gives the new code. A library stays mapped for the life of the
/// process, because a thread-local destructor or a stray thread may still point into it.
class Library {
 public:
  /// Throws `Code::Invalid`, naming the file, unless it is a plugin that this host can run.
  explicit Library(std::string path);

  [[nodiscard]] const std::string& path() const noexcept { return path_; }
  [[nodiscard]] const std::string& digest() const noexcept { return digest_; }
  [[nodiscard]] const davit_plugin& entry() const noexcept { return entry_; }
  /// Returns null if the plugin takes no settings.
  [[nodiscard]] const Json& config_schema() const noexcept { return config_schema_; }

 private:
  std::string path_;
  std::string digest_;
  davit_plugin entry_{};
  Json config_schema_;
};

}  // namespace davit::bridge
