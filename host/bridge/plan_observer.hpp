#pragma once

#include <davit/error.hpp>

#include <string>
#include <string_view>

namespace davit::bridge {

/// Tells a plan what its plugins do outside the API. Every method is thread-safe.
class PlanObserver {
 public:
  virtual ~PlanObserver() = default;

  /// Receives, in words, what the plugin would have done if it were not in a plan.
  virtual void note_effect(const std::string& plugin, std::string text) = 0;
  /// Throws if the plan may not send a GET to a URL.
  virtual void check_may_use_network() const = 0;
  /// Is called when a GET of a URL has got no response, so the plan may differ from what the plugin would do.
  virtual void note_failed_get(const std::string& plugin, std::string_view url, std::string_view cause) = 0;
};

/// Calls `send`, which GETs `url`, and returns its result. `plan` is null outside a plan.
auto observe_get(PlanObserver* plan, const std::string& plugin, std::string_view url, const auto& send) {
  if (!plan) return send();
  try {
    plan->check_may_use_network();
    return send();
  } catch (const Error& error) {
    if (error.code() != Code::Cancelled && error.code() != Code::Invalid)
      plan->note_failed_get(plugin, url, error.what());
    throw;
  }
}

}  // namespace davit::bridge
