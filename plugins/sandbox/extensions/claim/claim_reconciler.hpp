#pragma once

#include "sandbox/core/annotation_warnings.hpp"
#include "sandbox/core/backoff.hpp"
#include "sandbox/core/requeue.hpp"
#include "sandbox/core/status_writer.hpp"
#include "sandbox/extensions/claim/binder.hpp"
#include "sandbox/extensions/claim/claim_metrics.hpp"
#include "sandbox/extensions/claim/claim_status.hpp"

#include <davit/per_object.hpp>
#include <davit/write_debouncer.hpp>

#include <optional>
#include <string>
#include <utility>

namespace sandbox {

struct ClaimSettings {
  bool events = true;
  bool annotate_first_observed = true;
};

/// Reconciles SandboxClaims: binds each to a Sandbox, copies that Sandbox's state to the claim's status, and
/// expires the claim.
///
/// A client waits for three writes: the adoption, the claim's annotations and its status. Other writes are
/// deferred until after those.
class ClaimReconciler {
 public:
  ClaimReconciler(const ExtensionCaches& caches, Binder binder, const ClaimMetrics& metrics,
                  const ClaimSettings& settings)
      : caches_(caches), binder_(std::move(binder)), metrics_(metrics), settings_(settings) {}

  davit::Result reconcile(davit::Context& ctx, const davit::Key& key);

 private:
  struct ClaimState {
    davit::Time first_seen = davit::now();
    /// When this process first found the claim ready, and whether the metrics for that are still to be
    /// recorded.
    std::optional<davit::Time> first_ready;
    bool metrics_pending = false;
    std::optional<Binder::PendingBind> pending;
    /// The UID of the Sandbox that this process bound the claim to, and whether the Event for that is still
    /// to be recorded.
    std::string bound_uid;
    bool event_pending = false;
    davit::WriteDebouncer metadata_debouncer;
    /// If the API server rejected the last write that would have bound the claim, these hold its retry, the
    /// error, and the claim's generation at the time.
    Retry rejected_retry;
    std::string rejection_message;
    std::int64_t generation = 0;
    AnnotationWarnings annotation_warnings;
  };
  struct ClaimReconcile {
    davit::Context& ctx;
    davit::Object claim;
    ClaimState& state;
    std::optional<davit::Object> sandbox;
    Requeue requeue;
  };

  davit::Result sync(ClaimReconcile& run, const std::optional<std::string>& reason_to_wait);
  bool bind(ClaimReconcile& run);
  void update_status(ClaimReconcile& run, const std::optional<NotReadyReason>& not_ready);
  void annotate_before_ready(ClaimReconcile& run) const;
  static void inherit_idle_expiry(ClaimReconcile& run);
  void expire(ClaimReconcile& run);
  void write_deferred_metadata(ClaimReconcile& run) const;
  [[nodiscard]] Json wanted_annotations(const ClaimReconcile& run) const;

  const ExtensionCaches caches_;
  const Binder binder_;
  const ClaimMetrics metrics_;
  const ClaimSettings settings_;
  Backoff backoff_;
  StatusWriter status_writer_{{"conditions", "sandbox.name", "sandbox.podIPs"}};
  davit::PerObject<ClaimState> states_;
};

}  // namespace sandbox
