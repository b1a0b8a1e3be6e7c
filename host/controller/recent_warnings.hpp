#pragma once

#include "os/cancel_scope.hpp"

#include <chrono>
#include <cstddef>
#include <map>
#include <mutex>
#include <string_view>

namespace davit::controller {

/// The objects for which a controller has recorded a Warning Event of its own, so that the host does not add
/// a second one. This class is thread-safe.
class RecentWarnings {
 public:
  /// By default the API server keeps an Event for this long.
  static constexpr std::chrono::hours lifetime{1};
  static constexpr std::size_t most_objects = 4096;

  void add(std::string_view uid, os::Instant now);
  /// While `most_objects` are remembered, this is true of every object, since some could not be added.
  [[nodiscard]] bool may_include(std::string_view uid, os::Instant now) const;
  /// Forgets the objects whose Events have expired.
  void prune(os::Instant now);

 private:
  mutable std::mutex mutex_;
  /// The key is the hash of a UID.
  std::map<std::size_t, os::Instant> expiries_;
};

}  // namespace davit::controller
