#include "telemetry/metrics.hpp"

#include "os/file.hpp"

#include <davit/error.hpp>
#include <davit/text.hpp>

#include <prometheus/text_serializer.h>
#include <unistd.h>

#include <algorithm>
#include <ctime>
#include <iterator>
#include <utility>

namespace davit::telemetry {
namespace {

using prometheus::MetricFamily;
using prometheus::MetricType;

MetricFamily single(std::string name, std::string help, MetricType type, double value) {
  prometheus::ClientMetric metric;
  metric.counter.value = metric.gauge.value = value;
  return {std::move(name), std::move(help), type, {metric}};
}

std::vector<MetricFamily> process_metrics() {
  std::vector families{single("process_cpu_seconds_total", "CPU time spent, user and system.",
                              MetricType::Counter, static_cast<double>(std::clock()) / CLOCKS_PER_SEC)};
  try {
    const std::string statm = os::read_file("/proc/self/statm");
    const double pages = std::stod(std::string(split(statm, ' ').at(1)));
    families.push_back(single("process_resident_memory_bytes", "Resident memory.", MetricType::Gauge,
                              pages * static_cast<double>(::sysconf(_SC_PAGESIZE))));
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): without /proc, the rest is still worth serving.
  }
  return families;
}

}  // namespace

os::Cleanup Metrics::expose(const prometheus::Registry& registry, std::function<void()> refresh) {
  const std::scoped_lock lock(mutex_);
  return os::Cleanup([this, position = sources_.insert(sources_.end(), {&registry, std::move(refresh)})] {
    const std::scoped_lock leaving(mutex_);
    sources_.erase(position);
  });
}

std::string Metrics::render() {
  std::vector<MetricFamily> families = process_metrics();
  const std::scoped_lock lock(mutex_);
  for (const Source& source : sources_) {
    if (source.refresh) source.refresh();
    // The text format allows each metric name only once, and all controllers use the same names, so their
    // series are merged.
    for (MetricFamily& family : source.registry->Collect()) {
      const auto same = std::ranges::find(families, family.name, &MetricFamily::name);
      if (same == families.end()) {
        families.push_back(std::move(family));
      } else {
        std::ranges::move(family.metric, std::back_inserter(same->metric));
      }
    }
  }
  return prometheus::TextSerializer().Serialize(families);
}

}  // namespace davit::telemetry
