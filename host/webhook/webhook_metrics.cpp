#include "webhook/webhook_metrics.hpp"

#include "os/cancel_scope.hpp"
#include "telemetry/metrics.hpp"

#include <prometheus/counter.h>
#include <prometheus/gauge.h>
#include <prometheus/histogram.h>

namespace davit::webhook {

struct WebhookMetrics::Series {
  explicit Series(std::string webhook) : path(std::move(webhook)) {}

  prometheus::Counter& requests(int status) {
    return totals.Add({{"webhook", path}, {"code", std::to_string(status)}});
  }

  const std::string path;
  prometheus::Registry registry;
  prometheus::Family<prometheus::Counter>& totals = prometheus::BuildCounter()
                                                        .Name("controller_runtime_webhook_requests_total")
                                                        .Help("Webhook requests, by HTTP status.")
                                                        .Register(registry);
  prometheus::Counter& succeeded = requests(200);
  prometheus::Gauge& in_flight = prometheus::BuildGauge()
                                     .Name("controller_runtime_webhook_requests_in_flight")
                                     .Help("Webhook requests that are being worked on.")
                                     .Register(registry)
                                     .Add({{"webhook", path}});
  prometheus::Histogram& latency =
      prometheus::BuildHistogram()
          .Name("controller_runtime_webhook_latency_seconds")
          .Help("Time that a webhook request takes.")
          .Register(registry)
          .Add({{"webhook", path}}, prometheus::Histogram::BucketBoundaries{0.001, 0.005, 0.01, 0.025, 0.05,
                                                                            0.1, 0.25, 0.5, 1, 2.5, 5, 10});
};

WebhookMetrics::WebhookMetrics(telemetry::Metrics& metrics, const std::string& path)
    : series_(std::make_unique<Series>(path)), exposed_(metrics.expose(series_->registry)) {}

WebhookMetrics::~WebhookMetrics() = default;

os::Cleanup WebhookMetrics::time_request() {
  series_->in_flight.Increment();
  return os::Cleanup([&series = *series_, began = os::Clock::now()] {
    series.in_flight.Decrement();
    series.latency.Observe(std::chrono::duration<double>(os::Clock::now() - began).count());
  });
}

void WebhookMetrics::answered(int status) {
  (status == 200 ? series_->succeeded : series_->requests(status)).Increment();
}

}  // namespace davit::webhook
