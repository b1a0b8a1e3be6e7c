#pragma once

#include "cache/health.hpp"
#include "cache/list.hpp"
#include "cache/store.hpp"
#include "cache/watch_decoder.hpp"
#include "cache/watch_spec.hpp"
#include "os/cancel_scope.hpp"
#include "os/cleanup.hpp"

#include <condition_variable>
#include <functional>
#include <list>
#include <mutex>
#include <optional>

namespace davit::cache {

/// A store, and those who want to hear of its changes. Safe from any thread.
class Informer {
 public:
  /// Runs after the store has changed, for one change at a time. It must not block or throw.
  using Handler = std::function<void(const Change&)>;

  explicit Informer(WatchSpec spec);

  [[nodiscard]] const WatchSpec& spec() const noexcept { return spec_; }
  [[nodiscard]] Store& store() noexcept { return store_; }
  [[nodiscard]] Health& health() noexcept { return health_; }

  /// The handler first hears of each object already there. It is not running once the registration
  /// has ended.
  os::Cleanup subscribe(Handler handler);

  /// Waits until the store is filled and the handlers have heard of it. False if the scope ends first.
  /// A list that began before `since` does not count.
  bool wait_until_synced(const os::CancelScope& scope, os::Instant since = os::Instant::min());

  /// Makes readers see a write of this host, given the whole object that the server answered with.
  void record_write(const json::ObjectPtr& reply, const os::CancelScope& scope);

  // What a reflector does with it.
  void replace(Store::Ticket ticket, const Listing& listing, os::Instant began = os::Clock::now());
  void apply(const WatchEvent& event);
  void resync();
  [[nodiscard]] bool synced();

 private:
  void deliver(const std::vector<Change>& changes) const;

  const WatchSpec spec_;
  const json::Shape shape_;
  const Membership membership_;
  Store store_;
  Health health_;
  // Held across a change of the store and its delivery, so that a new handler misses nothing.
  std::mutex delivery_;
  std::condition_variable_any became_synced_;
  /// When the list that the store was last filled from began.
  std::optional<os::Instant> listed_;
  std::list<Handler> handlers_;
};

}  // namespace davit::cache
