#pragma once

#include "pvcscaling/resize/status.hpp"

#include <davit/setup.hpp>

#include <map>
#include <memory>
#include <mutex>
#include <vector>

namespace pvcscaling {

/// The latest volumes of each inspector, from which every scrape is worked out. Safe from any thread.
class MetricsSnapshot {
 public:
  /// None removes the inspector.
  void set(const davit::Key& inspector, std::vector<VolumeStatus> volumes);
  /// Once for each claim that has series.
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
