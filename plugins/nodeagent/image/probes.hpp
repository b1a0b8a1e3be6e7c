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

/// Waits in the background for registries' mirrors to answer. A probe writes nothing: it wakes a pass.
class Probes {
 public:
  using Enqueue = std::function<void(davit::Context&)>;

  explicit Probes(Enqueue enqueue) : enqueue_(std::move(enqueue)) {}

  /// Cancels the probes of all but these very registries.
  void keep_only(const std::map<std::string, Registry>& registries);
  /// Does nothing if that upstream has a probe. `root` must outlive the plugin's tasks.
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
