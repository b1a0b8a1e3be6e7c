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

/// Which plugin answers which request of the API server. Each plugin's reviews have threads of their own,
/// and so do conversions, so one that is stuck delays no other. Safe from any thread.
class Router {
 public:
  // What these throw fails that one request. They should return when the scope ends, but the request is
  // answered on time even if they do not.
  using Reviewer = std::function<Verdict(const Review&, const os::CancelScope&)>;
  using Converter = std::function<std::string(const Conversion&, const os::CancelScope&)>;

  explicit Router(telemetry::Metrics& metrics);
  ~Router();

  // Ending a registration cancels the calls in progress, and waits for them. A later one for the same
  // path or kind takes the place of the earlier.
  os::Cleanup add(const std::string& plugin, const Webhook& webhook, Reviewer reviewer);
  os::Cleanup add(const std::string& plugin, const std::string& group, const std::string& kind,
                  Converter converter);

  /// Until the registration ends, new calls to the plugin wait, and then go to whoever has taken its place.
  /// Waits for the calls in progress, and returns nothing if the scope ends first.
  std::optional<os::Cleanup> hold(const std::string& plugin, const os::CancelScope& scope);

  /// Null if nothing is served there. It must not outlive the router.
  [[nodiscard]] std::shared_ptr<net::Route> find(const std::string& path) const;

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace davit::webhook
