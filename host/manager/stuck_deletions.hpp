#pragma once

#include "json/object.hpp"

#include <davit/json.hpp>
#include <davit/time.hpp>

#include <chrono>
#include <cstddef>
#include <map>
#include <string>
#include <string_view>

struct davit_controller;

namespace davit::manager {

/// Finds the objects that finalizers keep from being deleted, for one status report. It searches the caches
/// when it is asked to, so it costs nothing between reports.
class StuckDeletions {
 public:
  /// An object is stuck once this long has passed since its `deletionTimestamp`. That of a Pod is the end of
  /// its grace period.
  static constexpr std::chrono::seconds patience{5};
  static constexpr std::size_t most_listed = 20;

  /// Searches the kinds that a running controller reconciles, and those that it watches only at run time.
  void search(const std::string& plugin, const davit_controller& controller);

  [[nodiscard]] std::size_t count() const noexcept { return by_uid_.size(); }
  /// Returns the objects that have been stuck for longest. Without `details`, their names and finalizers are
  /// hidden.
  [[nodiscard]] Json describe(bool details) const;

 private:
  struct Deletion {
    json::ObjectPtr object;
    Time since;
    std::string plugin;
  };

  void consider(const std::string& plugin, const json::ObjectPtr& object);

  const Time now_ = now();
  std::map<std::string_view, Deletion> by_uid_;
};

}  // namespace davit::manager
