#pragma once

#include "sandbox/core/backoff.hpp"
#include "sandbox/core/pacing.hpp"
#include "sandbox/extensions/claim/binder.hpp"
#include "sandbox/extensions/claim/claim_metrics.hpp"
#include "sandbox/extensions/claim/claim_status.hpp"

#include <davit/per_object.hpp>

#include <optional>
#include <string>
#include <utility>

namespace sandbox {

struct ClaimSettings {
  bool events = true;
  bool annotate_first_observed = true;
};

/// Binds each SandboxClaim, reports its Sandbox's state, and ends it on time.
///
/// A client waits for two writes, the adoption and the status. All else is put off until after them.
class ClaimReconciler {
 public:
  ClaimReconciler(const ExtensionCaches& caches, Binder binder, const ClaimMetrics& metrics,
                  const ClaimSettings& settings)
      : caches_(caches), binder_(std::move(binder)), metrics_(metrics), settings_(settings) {}

  davit::Result reconcile(davit::Context& ctx, const davit::Key& key);

 private:
  struct Notes {
    davit::Time first_seen = davit::now();
    std::optional<davit::Time> first_ready;
    std::optional<Binder::Doubt> doubt;
    /// The UID of the Sandbox that this process bound it to, and whether its Event is still owed.
    std::string bound_uid;
    bool owes_event = false;
    Hold bookkeeping;
    /// The last write that would have bound it, if the API server refused it: why, and for which generation.
    Retry refused;
    std::string refusal;
    std::int64_t generation = 0;
  };
  struct Pass {
    davit::Context& ctx;
    davit::Object claim;
    Notes& notes;
    std::optional<davit::Object> sandbox;
    NextRun next;
  };

  davit::Result serve(Pass& pass, const std::optional<std::string>& reason_to_wait);
  bool bind(Pass& pass);
  void publish(Pass& pass, const std::optional<Trouble>& trouble) const;
  void expire(Pass& pass) const;
  void keep_books(Pass& pass) const;
  [[nodiscard]] Json wanted_annotations(const Pass& pass) const;

  const ExtensionCaches caches_;
  const Binder binder_;
  const ClaimMetrics metrics_;
  const ClaimSettings settings_;
  Backoff backoff_;
  davit::PerObject<Notes> notes_;
};

}  // namespace sandbox
