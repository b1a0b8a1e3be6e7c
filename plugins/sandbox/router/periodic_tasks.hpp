#pragma once

#include <davit/setup.hpp>

#include <chrono>
#include <functional>
#include <map>
#include <string>

namespace sandbox::router {

/// Runs short tasks at intervals on every replica. Each task is a key of one controller, so they share a
/// thread, and a task that throws is logged and retried.
class PeriodicTasks {
 public:
  using Action = std::function<void(davit::Context&)>;

  explicit PeriodicTasks(davit::Setup& setup);

  /// Call this only during setup. The task first runs when the plugin starts.
  void add(std::string name, std::chrono::milliseconds interval, Action action);

 private:
  struct Task {
    std::chrono::milliseconds interval;
    Action action;
  };

  davit::Result run(davit::Context& ctx, const davit::Key& key) const;

  std::map<std::string, Task> tasks_;
};

}  // namespace sandbox::router
