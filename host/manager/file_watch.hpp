#pragma once

#include <map>
#include <set>
#include <string>

namespace davit::manager {

/// Notices when files change, come or go. It polls, which also sees a symlink swapped anywhere along a path.
class FileWatch {
 public:
  /// Takes note of how the files are now. Call it just before they are read.
  void mark();
  /// Watches these from now on. One that is new is taken as it is now.
  void watch(const std::set<std::string>& files);

  enum class Finding : unsigned char { Unchanged, Changing, Changed };
  /// Changed only once two calls in a row have found the same, so that a file is not read half written.
  Finding look();

 private:
  using Stamps = std::map<std::string, std::string>;

  [[nodiscard]] Stamps stamps() const;

  Stamps marked_;
  Stamps last_seen_;
};

}  // namespace davit::manager
