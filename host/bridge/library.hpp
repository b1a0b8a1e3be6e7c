#pragma once

#include <davit/abi/core.h>
#include <davit/json.hpp>

#include <string>

namespace davit::bridge {

/// A plugin's shared object, loaded from a copy in memory that is named after its content. So the file can
/// be overwritten, and loading it again gives the new code. Once loaded it stays mapped for the life of the
/// process, because a thread-local destructor or a stray thread may still point into it.
class Library {
 public:
  /// Throws `Code::Invalid`, naming the file, if it is no plugin that this host can run.
  explicit Library(std::string path);

  [[nodiscard]] const std::string& path() const noexcept { return path_; }
  [[nodiscard]] const std::string& digest() const noexcept { return digest_; }
  [[nodiscard]] const davit_plugin& entry() const noexcept { return entry_; }
  /// Null if the plugin takes no settings.
  [[nodiscard]] const Json& config_schema() const noexcept { return config_schema_; }

 private:
  std::string path_;
  std::string digest_;
  davit_plugin entry_{};
  Json config_schema_;
};

}  // namespace davit::bridge
