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

/// A `Store` together with the handlers that are told of its changes. This class is thread-safe.
class Informer {
 public:
  /// A handler runs after the store has changed, for one change at a time. It must not block or throw.
  using Handler = std::function<void(const Change&)>;

  explicit Informer(WatchSpec spec);

  [[nodiscard]] const WatchSpec& spec() const noexcept { return spec_; }
  [[nodiscard]] Store& store() noexcept { return store_; }
  [[nodiscard]] Health& health() noexcept { return health_; }

  /// Calls `handler` for each object that is already stored, and then for each change. Once the result is
  /// destroyed, the handler is not running and never runs again.
  os::Cleanup subscribe(Handler handler);

  /// Waits until the cache has synced and the handlers have seen its objects. A list that began before
  /// `since` does not count. Returns false if the scope ends first.
  bool wait_until_synced(const os::CancelScope& scope, os::Instant since = os::Instant::min());
  /// Like `wait_until_synced`, but also returns true once RBAC has forbidden the list or the watch.
  bool wait_until_synced_or_forbidden(const os::CancelScope& scope, os::Instant since);
  /// Returns whether `wait_until_synced` would return at once. A handler must not call this.
  [[nodiscard]] bool synced(os::Instant since = os::Instant::min());

  /// Returns a whole object as this cache would hold it, or null if it does not match the selectors.
  [[nodiscard]] json::ObjectPtr as_cached(const json::ObjectPtr& whole) const;

  /// Makes one of this host's writes visible to readers of the cache. `reply` is the whole object that the
  /// API server returned.
  void record_write(const json::ObjectPtr& reply, const os::CancelScope& scope);

  // The `Reflector`, or whatever else fills the cache, calls the methods below.
  void replace(Store::ListSequence sequence, const ListResult& result, os::Instant began = os::Clock::now());
  void apply(const WatchEvent& event);
  void resync();
  void note_failure(const Error& error);

 private:
  void deliver(const std::vector<Change>& changes) const;

  const WatchSpec spec_;
  const json::Transform transform_;
  const SelectorMatcher matcher_;
  Store store_;
  Health health_;
  // This is held from a change of the store until its delivery, so that a new handler misses nothing.
  std::mutex delivery_;
  std::condition_variable_any list_ended_;
  /// When the most recent successful list began.
  std::optional<os::Instant> listed_;
  std::list<Handler> handlers_;
};

}  // namespace davit::cache
