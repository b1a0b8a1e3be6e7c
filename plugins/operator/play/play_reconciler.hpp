#pragma once

#include "operator/state/shared_state.hpp"

#include <davit/per_object.hpp>
#include <davit/result.hpp>
#include <davit/write_debouncer.hpp>

#include <memory>
#include <utility>

namespace kuberik {

/// Tracks a Play's status write while it is deferred. The delay is zero, so the write is deferred only while
/// the host has a backlog of writes.
struct DeferredStatus {
  davit::WriteDebouncer debouncer{davit::WriteDebouncer::Clock::duration::zero()};
};

/// Runs Plays. Each reconcile creates the Play's ConfigMaps and PVCs if it is new, starts the Jobs that can
/// start now, and records in its status the frames that have finished.
class PlayReconciler {
 public:
  explicit PlayReconciler(std::shared_ptr<const SharedState> shared) : shared_(std::move(shared)) {}

  davit::Result reconcile(davit::Context& ctx, const davit::Key& key);

 private:
  const std::shared_ptr<const SharedState> shared_;
  // A Play's entry is erased when its status is written, or when the Play is deleted.
  davit::PerObject<DeferredStatus> deferred_;
};

}  // namespace kuberik
