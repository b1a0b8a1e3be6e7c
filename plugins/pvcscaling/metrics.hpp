#pragma once

#include "pvcscaling/resize/status.hpp"

#include <davit/setup.hpp>

#include <map>
#include <memory>
#include <mutex>
#include <vector>

namespace pvcscaling {

/// The latest volumes of each inspector, from which every scrape is worked out. Safe from any thread.
class Board {
 public:
  /// None removes the inspector.
  void post(const davit::Key& inspector, std::vector<Volume> volumes);
  /// Once for each claim that has series.
  void for_each(const std::function<void(const Volume&)>& visit);

 private:
  std::mutex mutex_;
  std::map<davit::Key, std::vector<Volume>> volumes_;
};

struct Metrics {
  std::shared_ptr<Board> board;
  davit::Metric read_errors;
  davit::Metric injections;
};

Metrics declare_metrics(davit::Setup& setup);

}  // namespace pvcscaling
