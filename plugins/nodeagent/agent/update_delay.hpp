#pragma once

#include <davit/context.hpp>

#include <chrono>
#include <optional>

namespace nodeagent {

/// Holds an update of the config back for the duration in the Node's annotation, so that the nodes of a
/// cluster do not all restart their units at once.
class UpdateDelay {
 public:
  struct Due {
    /// The version of the Secret to apply now.
    davit::Object secret;
    /// If this is set, a newer version becomes due after this long.
    std::optional<std::chrono::milliseconds> next;
  };

  /// With `at_once`, `latest` is due whatever the annotation says.
  Due choose(const davit::Context& ctx, const std::optional<davit::Object>& node, const davit::Object& latest,
             bool at_once);

 private:
  using Clock = std::chrono::steady_clock;

  std::optional<davit::Object> due_secret_;
  std::optional<Clock::time_point> update_due_at_;
  std::chrono::nanoseconds delay_{};
};

}  // namespace nodeagent
