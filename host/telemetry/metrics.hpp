#pragma once

#include "os/cleanup.hpp"

#include <davit/time.hpp>

#include <prometheus/counter.h>
#include <prometheus/metric_family.h>
#include <prometheus/registry.h>

#include <functional>
#include <list>
#include <mutex>
#include <string>
#include <vector>

namespace davit::telemetry {

/// Sets a counter to a total that is kept elsewhere.
inline void raise_to(prometheus::Counter& counter, double total) {
  counter.Increment(total - counter.Value());
}

/// The series that /metrics serves. Each part of the host keeps its series in its own registry, so that they
/// disappear when that part is destroyed. This class is thread-safe.
class Metrics {
 public:
  /// Adds `registry` to /metrics until the result is destroyed. `refresh` runs before each scrape. Neither is
  /// used after that destructor has returned.
  os::Cleanup expose(const prometheus::Registry& registry, std::function<void()> refresh = {});

  /// Returns all series in the Prometheus text format, with those of the process.
  [[nodiscard]] std::string render();

 private:
  struct Source {
    const prometheus::Registry* registry;
    std::function<void()> refresh;
  };

  const Time started_ = now();
  std::mutex mutex_;
  std::list<Source> sources_;
};

}  // namespace davit::telemetry
