#pragma once

#include "sandbox/router/periodic_tasks.hpp"
#include "sandbox/router/recent_map.hpp"
#include "sandbox/router/step.hpp"

#include <davit/serve.hpp>
#include <davit/setup.hpp>

#include <cstdint>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace sandbox::router {

/// The priorities of confirmations. Any client can ask for a Sandbox that does not exist, so the confirmation
/// of an address goes first.
enum class Urgency : std::int8_t { Background = -1, Address = 0 };

/// The routes of the Sandboxes that were requested lately. This class is thread-safe.
///
/// A route is derived from the caches once for each resourceVersion of the Sandbox and its Pods. `confirm`
/// has both read from the API server, whose answer then replaces the route until the caches change again.
class RouteTable {
 public:
  RouteTable(davit::Setup& setup, const davit::Listener& listener, PeriodicTasks& tasks);

  /// Returns what is known now, without blocking. `tag` must be `tag_of(sandbox)`.
  Resolution resolve(const davit::Context& ctx, const davit::Key& sandbox, std::string_view tag);

  /// Has the route confirmed, unless a confirmation was sent at `since` or later, and then releases the
  /// requests that are held for the Sandbox's key. All concurrent callers share one confirmation.
  void confirm(davit::Context& ctx, const davit::Key& sandbox, Instant since, Urgency urgency);

  /// Returns whether the cache has any Sandbox in the namespace.
  [[nodiscard]] bool has_sandboxes(const davit::Context& ctx, std::string_view ns) const;

 private:
  struct Entry {
    /// The resourceVersions of the cached Sandbox and then of its Pods, as of the latest `resolve`.
    std::vector<std::string> versions;
    std::vector<std::string> cached_pods;
    std::shared_ptr<const Route> route;
    std::optional<Confirmation> confirmation;
    /// A confirmation that was sent at this time or later satisfies every caller of `confirm` so far.
    Instant wanted_since;
  };

  /// Returns the entry after bringing it up to date with the caches, or null if the Sandbox can have none.
  /// The caller must hold the mutex.
  Entry* current_entry(const davit::Context& ctx, const davit::Key& sandbox, std::string_view tag);

  davit::Result reconcile(davit::Context& ctx, const davit::Key& sandbox);
  void store(const davit::Context& ctx, const davit::Key& sandbox, const Entry& before, Route live,
             Instant sent);
  void note_refusal(const davit::Key& sandbox, Instant sent);
  davit::Result note_outage(const davit::Context& ctx, const davit::Key& sandbox, std::string_view cause);
  void evict();

  const davit::Listener& listener_;
  davit::Cache sandboxes_;
  davit::Cache pods_;
  davit::Controller controller_;

  std::mutex mutex_;
  RecentMap<Entry> entries_;
  /// The number of entries made since the last eviction for Sandboxes that the cache lacks.
  std::size_t uncached_entries_ = 0;
  /// Until this time the API server counts as unreachable. The confirmation of `probe_` is repeated
  /// meanwhile, and either extends this time or clears it.
  Instant outage_until_;
  davit::Key probe_;
};

}  // namespace sandbox::router
