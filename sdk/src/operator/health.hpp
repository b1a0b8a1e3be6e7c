#pragma once

#include <davit/json.hpp>

#include <string_view>

namespace davit::detail {

struct Health {
  /// This is empty if the object is ready. It has no counts, so that each step of a rollout does not cause a
  /// write to the parent's status.
  std::string_view problem;
  /// True if the object will not become ready by itself.
  bool has_failed = false;
};

/// Judges an object by its status. `has_conditions` says whether the schema of its kind has
/// status.conditions. The result may point into `object`.
Health health_of(const Json& object, bool has_conditions);

}  // namespace davit::detail
