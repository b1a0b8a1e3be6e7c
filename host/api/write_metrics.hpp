#pragma once

#include "api/write_limiter.hpp"
#include "os/cleanup.hpp"
#include "telemetry/metrics.hpp"

#include <prometheus/registry.h>

namespace davit::api {

/// Exports a `WriteLimiter`'s limits and queues as metrics, for as long as it exists.
class WriteMetrics {
 public:
  WriteMetrics(const WriteLimiter& limiter, telemetry::Metrics& metrics);

 private:
  prometheus::Registry registry_;
  os::Cleanup exposed_;
};

}  // namespace davit::api
