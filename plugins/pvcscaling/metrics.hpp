#pragma once

#include "pvcscaling/resize/status.hpp"

#include <davit/setup.hpp>

#include <map>
#include <memory>
#include <mutex>
#include <vector>

namespace pvcscaling {

/// Holds the latest volume statuses of each inspector. The per-PVC metrics are computed from it whenever
/// /metrics is requested. It is thread-safe.
class MetricsSnapshot {
 public:
  /// Replaces the inspector's volumes. An empty list removes the inspector.
  void set(const davit::Key& inspector, std::vector<VolumeStatus> volumes);
  /// Calls `visit` once for each PVC whose `exports_metrics` is true.
  void for_each(const std::function<void(const VolumeStatus&)>& visit);

 private:
  std::mutex mutex_;
  std::map<davit::Key, std::vector<VolumeStatus>> volumes_;
};

struct Metrics {
  std::shared_ptr<MetricsSnapshot> snapshot;
  davit::Metric read_errors;
  davit::Metric injections;
};

Metrics declare_metrics(davit::Setup& setup);

}  // namespace pvcscaling
