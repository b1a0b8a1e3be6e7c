#pragma once

#include "net/download.hpp"

#include <davit/key.hpp>

#include <optional>
#include <string>
#include <string_view>

namespace davit::bridge {

/// Tells a plan what its plugins do outside the API. Every method is thread-safe.
class PlanObserver {
 public:
  virtual ~PlanObserver() = default;

  /// Receives, in words, what the plugin would have done if it were not in a plan.
  virtual void note_effect(const std::string& plugin, std::string text) = 0;
  /// Receives a key that the plugin enqueues with a delay, in place of the controller's queue.
  virtual void note_timer(const std::string& controller, const Key& key, os::Duration delay) = 0;
  /// Returns the response to a request for a URL, or nothing if the request is to be sent. Throws if it gets
  /// no response.
  virtual std::optional<net::Response> respond(const std::string& plugin, const net::Download& request) = 0;
  /// Is called when a GET of a URL has got no response, so the plan may differ from what the plugin would do.
  virtual void note_failed_get(const std::string& plugin, std::string_view url, std::string_view cause) = 0;
};

}  // namespace davit::bridge
