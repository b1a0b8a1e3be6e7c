#pragma once

#include <map>
#include <set>
#include <string>

namespace davit::manager {

/// Detects when files are changed, created or deleted. It polls, and so also notices a symbolic link that is
/// swapped anywhere along a path, as in a mounted ConfigMap.
class FileWatch {
 public:
  /// Records the files' current state as unchanged. Call this just before they are read.
  void mark();
  /// Replaces the set of watched files. A file that is new to the set starts as unchanged.
  void watch(const std::set<std::string>& files);

  enum class PollResult : unsigned char { Unchanged, Changing, Changed };
  /// Returns `Changed` only once two calls in a row have seen the same new state, so that a half-written file
  /// is not read.
  PollResult poll();

 private:
  using Stamps = std::map<std::string, std::string>;

  [[nodiscard]] Stamps stamps() const;

  Stamps marked_;
  Stamps last_seen_;
};

}  // namespace davit::manager
