#pragma once

#include <string>
#include <string_view>

namespace davit::test {

/// A temporary directory, which the destructor removes with its contents.
class Scratch {
 public:
  Scratch();
  /// Creates the directory inside `parent`, instead of in the system's temporary directory.
  explicit Scratch(const std::string& parent);
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] std::string path(std::string_view name) const;

  /// Replaces a file atomically, creating any directories in `name`, and returns its path.
  std::string write(std::string_view name, std::string_view content) const;

 private:
  std::string path_;
};

}  // namespace davit::test
