#include "controller/controller_metrics.hpp"

#include <prometheus/counter.h>
#include <prometheus/gauge.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>

#include <algorithm>
#include <utility>

namespace davit::controller {
namespace {

using prometheus::Counter;
using prometheus::Gauge;
using prometheus::Histogram;
using prometheus::Labels;

double seconds(os::Duration duration) {
  return std::chrono::duration<double>(duration).count();
}

Histogram::BucketBoundaries reconcile_buckets() {
  return {0.005, 0.01, 0.025, 0.05, 0.1,  0.15, 0.2,  0.25, 0.3, 0.35, 0.4, 0.45, 0.5, 0.6,
          0.7,   0.8,  0.9,   1,    1.25, 1.5,  1.75, 2,    2.5, 3,    3.5, 4,    4.5, 5,
          6,     7,    8,     9,    10,   15,   20,   25,   30,  40,   50,  60};
}

Histogram::BucketBoundaries queue_buckets() {
  return {1e-8, 1e-7, 1e-6, 1e-5, 1e-4, 1e-3, 1e-2, 1e-1, 1, 1e1, 1e2, 1e3};
}

}  // namespace

struct ControllerMetrics::Series {
  explicit Series(const std::string& name)
      : controller{{"controller", name}}, queue{{"controller", name}, {"name", name}} {}

  Counter& counter(const std::string& name, const std::string& help, const Labels& labels) {
    return prometheus::BuildCounter().Name(name).Help(help).Register(registry).Add(labels);
  }
  Gauge& gauge(const std::string& name, const std::string& help, const Labels& labels) {
    return prometheus::BuildGauge().Name(name).Help(help).Register(registry).Add(labels);
  }
  Histogram& histogram(const std::string& name, const std::string& help, const Labels& labels,
                       const Histogram::BucketBoundaries& buckets) {
    return prometheus::BuildHistogram().Name(name).Help(help).Register(registry).Add(labels, buckets);
  }
  static Labels with(Labels labels, std::string key, std::string value) {
    labels.emplace(std::move(key), std::move(value));
    return labels;
  }
  Counter& total(const std::string& result) {
    return counter("controller_runtime_reconcile_total", "Reconciles, by result.",
                   with(controller, "result", result));
  }
  Gauge& depth(std::int32_t priority) {
    Gauge& series =
        gauge("workqueue_depth", "Keys that are due.", with(queue, "priority", std::to_string(priority)));
    return *depths.try_emplace(priority, &series).first->second;
  }

  prometheus::Registry registry;
  const Labels controller;
  const Labels queue;
  std::map<std::int32_t, Gauge*> depths;

  Counter& succeeded = total("success");
  Counter& failed = total("error");
  Counter& conflicted = total("requeue");
  Counter& requeued = total("requeue_after");
  Counter& errors =
      counter("controller_runtime_reconcile_errors_total", "Reconciles that failed.", controller);
  Counter& terminal_errors = counter("controller_runtime_terminal_reconcile_errors_total",
                                     "Reconciles that failed and are not retried.", controller);
  Counter& panics = counter("controller_runtime_reconcile_panics_total",
                            "Reconciles that ended in an unexpected exception.", controller);
  Counter& timeouts = counter("controller_runtime_reconcile_timeouts_total",
                              "Reconciles that passed their deadline.", controller);
  Histogram& time = histogram("controller_runtime_reconcile_time_seconds", "Time that a reconcile takes.",
                              controller, reconcile_buckets());
  Gauge& active = gauge("controller_runtime_active_workers", "Reconciles in progress.", controller);
  Gauge& limit = gauge("controller_runtime_max_concurrent_reconciles", "The limit on concurrent reconciles.",
                       controller);
  Gauge& looping =
      gauge("davit_controller_looping_keys", "Keys that are slowed down for writing in a loop.", controller);
  Counter& slowed = counter("davit_controller_slowed_reconciles_total",
                            "Reconciles after which a looping key had to wait.", controller);

  Counter& adds = counter("workqueue_adds_total", "Keys queued.", queue);
  Counter& retries = counter("workqueue_retries_total", "Keys queued again by their own reconcile.", queue);
  Histogram& waited = histogram("workqueue_queue_duration_seconds", "Time that a due key waits for a worker.",
                                queue, queue_buckets());
  Histogram& worked =
      histogram("workqueue_work_duration_seconds", "Time that a key is worked on.", queue, queue_buckets());
  Gauge& unfinished =
      gauge("workqueue_unfinished_work_seconds", "Time spent on the keys in progress.", queue);
  Gauge& longest = gauge("workqueue_longest_running_processor_seconds",
                         "Time spent on the oldest key in progress.", queue);
};

ControllerMetrics::ControllerMetrics(const std::string& controller, std::size_t workers)
    : series_(std::make_unique<Series>(controller)) {
  series_->limit.Set(static_cast<double>(workers));
  series_->depth(0);
}

ControllerMetrics::~ControllerMetrics() = default;

const prometheus::Registry& ControllerMetrics::registry() const {
  return series_->registry;
}

void ControllerMetrics::added() {
  series_->adds.Increment();
}

void ControllerMetrics::finished(const WorkQueue::Item& item, const Result& result, os::Duration took,
                                 bool timed_out) {
  Series& series = *series_;
  series.waited.Observe(seconds(item.waited));
  series.worked.Observe(seconds(took));
  series.time.Observe(seconds(took));
  if (result.panicked) series.panics.Increment();
  if (result.pause > os::Duration::zero()) series.slowed.Increment();
  if (timed_out) series.timeouts.Increment();

  using enum Result::Kind;
  if (result.kind == Done) series.succeeded.Increment();
  if (result.kind == RequeueAfter) series.requeued.Increment();
  if (result.kind == Conflict) series.conflicted.Increment();
  if (result.kind == TerminalError) series.terminal_errors.Increment();
  if (result.kind == Error || result.kind == TerminalError) {
    series.failed.Increment();
    series.errors.Increment();
  }
  if (result.kind != Done && result.kind != TerminalError) {
    series.retries.Increment();
    series.adds.Increment();
  }
}

void ControllerMetrics::refresh(const std::map<std::int32_t, std::size_t>& depths,
                                std::span<const os::Duration> running, std::size_t looping) {
  series_->looping.Set(static_cast<double>(looping));
  for (const auto& [priority, gauge] : series_->depths) gauge->Set(0);
  for (const auto& [priority, count] : depths) series_->depth(priority).Set(static_cast<double>(count));

  os::Duration total{};
  os::Duration longest{};
  for (const os::Duration one : running) {
    total += one;
    longest = std::max(longest, one);
  }
  series_->active.Set(static_cast<double>(running.size()));
  series_->unfinished.Set(seconds(total));
  series_->longest.Set(seconds(longest));
}

}  // namespace davit::controller
