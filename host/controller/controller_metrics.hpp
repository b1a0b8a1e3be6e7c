#pragma once

#include "controller/work_queue.hpp"
#include "os/cancel_scope.hpp"

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>

namespace prometheus {
class Registry;
}

namespace davit::controller {

/// The metrics of one controller. They have controller-runtime's names, so that its dashboards work.
class ControllerMetrics {
 public:
  ControllerMetrics(const std::string& controller, std::size_t workers);
  ~ControllerMetrics();

  [[nodiscard]] const prometheus::Registry& registry() const;

  void added();
  void finished(const WorkQueue::Item& item, const Result& result, os::Duration took, bool timed_out);
  /// Updates the gauges. `running` has the elapsed time of each reconcile in progress. Calls must not
  /// overlap.
  void refresh(const std::map<std::int32_t, std::size_t>& depths, std::span<const os::Duration> running,
               std::size_t looping);

 private:
  struct Series;
  std::unique_ptr<Series> series_;
};

}  // namespace davit::controller
