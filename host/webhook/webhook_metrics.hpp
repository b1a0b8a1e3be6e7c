#pragma once

#include "os/cleanup.hpp"

#include <memory>
#include <string>

namespace davit::telemetry {
class Metrics;
}

namespace davit::webhook {

/// The series of one path, under the names that dashboards for controller-runtime expect.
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
