/// What the controllers of a Movie and of its objects tell each other. All of it can be worked out again
/// after a restart.
#pragma once

#include "operator/api/movie.hpp"
#include "operator/state/concurrency_queue.hpp"
#include "operator/state/loop_limiter.hpp"
#include "operator/state/message_by_key.hpp"

#include <davit/key.hpp>

#include <chrono>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace kuberik {

using Uids = std::set<std::string, std::less<>>;

/// A Movie as it was last checked, and what it may do.
struct Authorization {
  Movie movie;
  /// The kinds that passed every guard.
  std::set<std::string, std::less<>> allowed_kinds;
  /// No Play starts after this, so a check that hangs cannot prolong a right that was taken away.
  Clock::time_point expiry;
  /// The kinds that have no status subresource.
  std::set<std::string, std::less<>> kinds_without_status;

  [[nodiscard]] bool allows(std::string_view group_kind, Clock::time_point now) const {
    return now < expiry && allowed_kinds.contains(group_kind);
  }
};

/// One Movie at work. Safe from any thread.
class MovieState {
 public:
  [[nodiscard]] std::shared_ptr<const Authorization> authorization() const;
  /// Replaces the remit, and returns the kinds whose objects must be looked at again.
  std::vector<std::string> set_authorization(Authorization authorization, Clock::time_point now);
  /// Whether nobody still acts on an earlier spec, and so might add a finalizer that this one has no use for.
  [[nodiscard]] bool only_current_spec_in_use() const;

  ConcurrencyQueue queue;
  LoopLimiter loop_limiter;
  /// The objects whose Play waits because of the setting maxPlaysMiB.
  MessageByKey over_limit;
  /// The requests about an object that the host was forbidden.
  MessageByKey forbidden_requests;
  /// The reports that the kind's schema did not keep, and that it would be idle to send again.
  MessageByKey pruned_statuses;
  /// Since when a kind has been on its way. Only the Movie's own reconcile uses it.
  std::optional<Clock::time_point> pending_since;
  /// The objects that still have a Play and were confirmed to be gone. Only the trimming of history uses it.
  Uids deleted_objects;

 private:
  mutable std::mutex mutex_;
  std::shared_ptr<const Authorization> authorization_;
  std::vector<std::weak_ptr<const Authorization>> superseded_;
};

/// By the key of their Movie. Safe from any thread.
class MovieStates {
 public:
  /// Null if there is none.
  [[nodiscard]] std::shared_ptr<MovieState> find(const davit::Key& movie) const;
  std::shared_ptr<MovieState> get_or_create(const davit::Key& movie);
  void erase(const davit::Key& movie);

 private:
  mutable std::mutex mutex_;
  std::map<davit::Key, std::shared_ptr<MovieState>> states_;
};

}  // namespace kuberik
