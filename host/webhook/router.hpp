#pragma once

#include "os/cancel_scope.hpp"
#include "os/cleanup.hpp"
#include "webhook/configuration.hpp"
#include "webhook/conversion.hpp"
#include "webhook/review.hpp"

#include <functional>
#include <memory>
#include <optional>
#include <string>

namespace davit::net {
class Route;
}
namespace davit::telemetry {
class Metrics;
}

namespace davit::webhook {

/// Routes each admission or conversion request to the plugin that handles it. Each plugin has its own threads
/// for admission requests, and conversions have theirs, so a plugin that hangs delays no other. This class is
/// thread-safe.
class Router {
 public:
  // An exception from a handler fails that one request. A handler should return when the scope ends, but the
  // API server gets a response in time even if it does not.
  using Reviewer = std::function<Verdict(const Review&, const os::CancelScope&)>;
  using Converter = std::function<std::string(const Conversion&, const os::CancelScope&)>;

  explicit Router(telemetry::Metrics& metrics);
  ~Router();

  // `add` serves a handler until its result is destroyed, which cancels the calls in progress and waits for
  // them. A later `add` for the same path or kind replaces the earlier handler.
  os::Cleanup add(const std::string& plugin, const Webhook& webhook, Reviewer reviewer);
  os::Cleanup add(const std::string& plugin, const std::string& group, const std::string& kind,
                  Converter converter);

  /// Makes new requests for the plugin wait until the result is destroyed. They then go to whichever handler
  /// has replaced it. This waits for the calls in progress, and returns nothing if the scope ends first.
  std::optional<os::Cleanup> pause(const std::string& plugin, const os::CancelScope& scope);

  /// Returns the route for `path`, or null if there is none. The route must not outlive the router.
  [[nodiscard]] std::shared_ptr<net::Route> find(const std::string& path) const;

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace davit::webhook
