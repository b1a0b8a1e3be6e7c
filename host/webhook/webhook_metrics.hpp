#pragma once

#include "os/cleanup.hpp"

#include <memory>
#include <string>

namespace davit::telemetry {
class Metrics;
}

namespace davit::webhook {

/// The metrics of one webhook path. They have controller-runtime's names, so that its dashboards work.
class WebhookMetrics {
 public:
  WebhookMetrics(telemetry::Metrics& metrics, const std::string& path);
  ~WebhookMetrics();

  /// Counts a request as in flight, and times it, until the result is destroyed.
  os::Cleanup time_request();
  void answered(int status);

 private:
  struct Series;
  std::unique_ptr<Series> series_;
  os::Cleanup exposed_;
};

}  // namespace davit::webhook
