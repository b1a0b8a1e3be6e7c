#pragma once

#include "sandbox/core/backoff.hpp"
#include "sandbox/core/pacing.hpp"
#include "sandbox/extensions/api/caches.hpp"
#include "sandbox/extensions/template/isolation.hpp"
#include "sandbox/extensions/warmpool/stock.hpp"

#include <davit/per_object.hpp>

#include <memory>
#include <optional>
#include <string>
#include <utility>

namespace sandbox {

struct PoolSettings {
  std::int64_t max_batch = 0;
  Clock::duration readiness_grace{};
  Clock::duration unschedulable_recheck{};
  bool evictable = true;
  Clock::duration refill_delay{};
  /// Members a second. 0: no limit.
  double refill_rate = 0;
  PoolLimits limits;
};

/// Keeps each SandboxWarmPool at its size, and its members sound and fresh.
class PoolReconciler {
 public:
  PoolReconciler(const ExtensionCaches& caches, std::shared_ptr<Stock> stock, Isolation isolation,
                 const PoolSettings& settings)
      : caches_(caches), stock_(std::move(stock)), isolation_(std::move(isolation)), settings_(settings) {}

  davit::Result reconcile(davit::Context& ctx, const davit::Key& key);

 private:
  /// Why a pool is not filling.
  struct Problem {
    std::string_view reason;
    std::string message;
  };
  struct Notes {
    /// How many members the last pass left.
    std::int64_t size = 0;
    Clock::time_point refill_at;
    /// Of the refill rate: the time up to which it has been spent.
    Clock::time_point spent_until;
    bool blocked = false;
    Hold status;
    /// The last create, if the API server refused it: why, and for which generations of the pool and
    /// template.
    Retry refused;
    std::string refusal;
    std::string refused_for;
    /// The reason of the last Warning, and when to send it again.
    std::string_view warned_of;
    Clock::time_point warn_again_at;
  };
  struct Pass {
    davit::Context& ctx;
    const davit::Object& pool;
    Notes& notes;
    NextRun next;
    std::optional<davit::Object> sandbox_template;
    std::optional<Problem> problem;
    bool confirmed = false;
  };

  void resize(Pass& pass);
  bool can_make_members(Pass& pass, const std::optional<Blueprint>& blueprint) const;
  void refill(Pass& pass, const Blueprint& demanded, std::int64_t missing);
  static void confirm_sources(Pass& pass);
  void take_in_orphans(Pass& pass, const Blueprint& blueprint) const;
  std::vector<bool> condemn(Pass& pass, const std::vector<Member>& members,
                            const Blueprint* only_fresh) const;
  [[nodiscard]] bool is_unschedulable(davit::Context& ctx, const Member& member) const;
  std::int64_t allowance(Pass& pass, std::int64_t wanted) const;
  static void warn(Pass& pass);
  void report(Pass& pass) const;

  const ExtensionCaches caches_;
  const std::shared_ptr<Stock> stock_;
  const Isolation isolation_;
  const PoolSettings settings_;
  Backoff backoff_;
  davit::PerObject<Notes> notes_;
};

}  // namespace sandbox
