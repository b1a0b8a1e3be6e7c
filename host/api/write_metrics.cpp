#include "api/write_metrics.hpp"

#include <prometheus/gauge.h>

namespace davit::api {

WriteMetrics::WriteMetrics(const WriteLimiter& limiter, telemetry::Metrics& metrics) {
  const auto gauge = [this](const std::string& name, const std::string& help) {
    return &prometheus::BuildGauge().Name(name).Help(help).Register(registry_);
  };
  auto* const limit = gauge("davit_write_limit", "The most writes that may be in flight at present.");
  auto* const in_flight = gauge("davit_writes_in_flight", "Writes that await the API server's response.");
  auto* const waiting = gauge("davit_writes_waiting", "Writes that are queued by the limit.");
  exposed_ = metrics.expose(registry_, [=, &limiter] {
    const auto set = [&](const prometheus::Labels& labels, const WriteLimiter::Usage& usage) {
      limit->Add(labels).Set(static_cast<double>(usage.limit));
      in_flight->Add(labels).Set(static_cast<double>(usage.in_flight));
      waiting->Add(labels).Set(static_cast<double>(usage.waiting));
    };
    const WriteLimiter::Status status = limiter.status();
    set({{"stalled", "false"}}, status.normal);
    set({{"stalled", "true"}}, status.stalled);
  });
}

}  // namespace davit::api
