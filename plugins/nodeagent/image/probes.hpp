#pragma once

#include "nodeagent/config/config.hpp"
#include "nodeagent/node/root_fs.hpp"

#include <davit/context.hpp>

#include <atomic>
#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>

namespace nodeagent {

/// Runs the readiness probes of registry mirrors in background tasks. A probe writes no file. When it
/// succeeds, it enqueues a sync, which writes the registry's hosts.toml.
class Probes {
 public:
  using Enqueue = std::function<void(davit::Context&)>;

  explicit Probes(Enqueue enqueue) : enqueue_(std::move(enqueue)) {}

  /// Cancels the probe of each registry that is not in `registries`, or whose settings there have changed.
  void keep_only(const std::map<std::string, Registry>& registries);
  /// Starts a probe, unless `upstream` already has one. `root` must outlive the plugin's background tasks.
  void start(davit::Context& ctx, const RootFs& root, const std::string& upstream, const Registry& registry);
  [[nodiscard]] std::set<std::string> reachable() const;

 private:
  struct Probe {
    std::string upstream;
    Registry registry;
    std::atomic<bool> cancelled = false;
    std::atomic<bool> reachable = false;
  };

  void run(davit::Context& ctx, const RootFs& root, Probe& probe) const;

  const Enqueue enqueue_;
  std::map<std::string, std::shared_ptr<Probe>> probes_;
};

}  // namespace nodeagent
