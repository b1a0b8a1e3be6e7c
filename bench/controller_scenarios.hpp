// The measurements of controllers. Each function starts the controller, and stops it before it returns.
#pragma once

#include "stage.hpp"

#include <chrono>
#include <cstddef>

namespace davit::test {

Workload::Kind sandboxes();
Workload::Kind stateful_sets();

/// Creates `count` objects at once, and then restarts the controller. Returns "idle", "alone", "wall", "cpu",
/// "peak", "writes", "restart wall" and "restart cpu".
Figures measure_burst(Stage& stage, const Command& command, const Workload::Kind& kind, std::size_t count);

/// A pool in the namespace "default", and a workload of claims for it, which also runs the namespace's Pods.
class WarmPool {
 public:
  /// Returns once `host` has filled the pool. `awaits_annotations` is that of `ClaimLoad`.
  WarmPool(Stage& stage, const Process& host, std::size_t size, bool awaits_annotations);

  void await_full();

  Workload claims;

 private:
  ControlPlane& cluster_;
  const Process& host_;
  const std::size_t size_;
};

struct ClaimLoad {
  std::size_t pool_size = 0;
  std::size_t clients = 1;
  /// Whether a claim counts as ready only once it also has its annotations.
  bool awaits_annotations = true;
};

/// Creates 100 claims from a full pool. Each client waits for a claim before it creates the next. Returns
/// "median ms", "95th ms", "peak", and "cpu ms each" and "writes each", which include the refill.
Figures measure_claims(Stage& stage, const Build& build, const ClaimLoad& load);

/// Runs the five plugins of release 1.0 with nothing to do. Returns "MiB" and "% of a core".
Figures measure_idling(Stage& stage, const Build& build, std::chrono::seconds duration);

}  // namespace davit::test
