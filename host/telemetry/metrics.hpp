#pragma once

#include "os/cleanup.hpp"

#include <prometheus/metric_family.h>
#include <prometheus/registry.h>

#include <functional>
#include <list>
#include <mutex>
#include <string>
#include <vector>

namespace davit::telemetry {

/// What /metrics shows. Each part of the host keeps its series in a registry of its own, so they go
/// when it does. Safe from any thread.
class Metrics {
 public:
  /// `refresh` runs before each scrape. Neither is in use once the registration has ended.
  os::Cleanup expose(const prometheus::Registry& registry, std::function<void()> refresh = {});

  /// The Prometheus text format, with the process's own CPU and memory.
  [[nodiscard]] std::string render();

 private:
  struct Source {
    const prometheus::Registry* registry;
    std::function<void()> refresh;
  };

  std::mutex mutex_;
  std::list<Source> sources_;
};

}  // namespace davit::telemetry
