#pragma once

#include <string>
#include <string_view>

namespace davit::test {

/// A temporary folder, removed with all that it holds.
class Scratch {
 public:
  Scratch();
  /// Inside `parent` rather than the system's temporary folder.
  explicit Scratch(const std::string& parent);
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] std::string path(std::string_view name) const;

  /// Replaces a file in one step, making any folders in `name`, and returns its path.
  std::string write(std::string_view name, std::string_view content) const;

 private:
  std::string path_;
};

}  // namespace davit::test
