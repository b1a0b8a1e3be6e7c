#pragma once

#include "../pacing.hpp"
#include "caches.hpp"
#include "stock.hpp"

#include <davit/per_object.hpp>

#include <memory>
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
};

/// Keeps each SandboxWarmPool at its size, and its members sound and fresh.
class PoolReconciler {
 public:
  PoolReconciler(const ExtensionCaches& caches, std::shared_ptr<Stock> stock, const PoolSettings& settings)
      : caches_(caches), stock_(std::move(stock)), settings_(settings) {}

  davit::Result reconcile(davit::Context& ctx, const davit::Key& key);

 private:
  struct Notes {
    /// How many members the last pass left.
    std::int64_t size = 0;
    Clock::time_point refill_at;
    /// Of the refill rate: the time up to which it has been spent.
    Clock::time_point spent_until;
    bool blocked = false;
    Hold status;
  };
  struct Pass {
    davit::Context& ctx;
    const davit::Object& pool;
    Notes& notes;
    NextRun next;
  };

  void resize(Pass& pass) const;
  void take_in_orphans(Pass& pass, const Blueprint& blueprint) const;
  std::vector<bool> condemn(Pass& pass, const std::vector<Member>& members,
                            const Blueprint* only_fresh) const;
  [[nodiscard]] bool is_unschedulable(const davit::Context& ctx, const Member& member) const;
  std::int64_t allowance(Pass& pass, std::int64_t wanted) const;
  void report(Pass& pass) const;

  const ExtensionCaches caches_;
  const std::shared_ptr<Stock> stock_;
  const PoolSettings settings_;
  davit::PerObject<Notes> notes_;
};

}  // namespace sandbox
