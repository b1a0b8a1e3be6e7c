#pragma once

#include "os/cleanup.hpp"

#include <davit/error.hpp>

#include <atomic>
#include <functional>
#include <list>
#include <mutex>
#include <optional>

namespace davit::cache {

/// Tracks whether a watch works, and notifies listeners when that changes. This class is thread-safe.
class Health {
 public:
  /// Returns why the cache should not be relied on: it has never synced, its kind is no longer served, or the
  /// watch is forbidden (403). Other failures of a synced cache only make it stale, and are not returned.
  [[nodiscard]] std::optional<Error> problem() const;
  /// Returns whether the problem is a 403. This takes no lock.
  [[nodiscard]] bool is_forbidden() const noexcept { return forbidden_; }
  /// Returns whether a watch is delivering changes, as far as is known. After any failure it is not, until a
  /// new watch has been accepted.
  [[nodiscard]] bool is_watching() const noexcept { return watching_; }

  /// Calls `listener` whenever the code of `problem()` changes, until the result is destroyed. The listener
  /// must not block or throw.
  os::Cleanup subscribe(std::function<void()> listener);

  /// Only a watch that works clears a 403. A list does not, since RBAC may allow the list and forbid the
  /// watch.
  void note_listed();
  /// Clears any problem. Returns whether that problem was a 403.
  bool note_watching();
  void note_failure(const Error& error);

 private:
  void set(std::optional<Error> problem);

  mutable std::mutex mutex_;
  std::optional<Error> problem_ = Error(Code::NotSynced, "the cache has not synced yet");
  std::atomic<bool> forbidden_ = false;
  std::atomic<bool> watching_ = false;
  std::mutex listening_;
  std::list<std::function<void()>> listeners_;
};

}  // namespace davit::cache
