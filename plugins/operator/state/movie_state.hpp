/// The in-memory state that the controllers share for each Movie. All of it can be rebuilt after a restart.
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

/// The result of the last check of a Movie: its parsed spec, and the kinds for which it may start Plays.
struct Authorization {
  Movie movie;
  /// The kinds that passed every check, as `group_kind` names them.
  std::set<std::string, std::less<>> allowed_kinds;
  /// No Play starts after this time, so a recheck that hangs cannot extend an RBAC permission that has been
  /// revoked.
  Clock::time_point expiry;
  /// The allowed kinds that have no status subresource.
  std::set<std::string, std::less<>> kinds_without_status;

  [[nodiscard]] bool allows(std::string_view group_kind, Clock::time_point now) const {
    return now < expiry && allowed_kinds.contains(group_kind);
  }
};

/// The state of one Movie that the Movie, object and history controllers share. It is thread-safe, apart from
/// the members that only one controller uses.
class MovieState {
 public:
  [[nodiscard]] std::shared_ptr<const Authorization> authorization() const;
  /// Replaces the authorization, and returns the kinds whose objects must be reconciled again: all kinds if
  /// the spec has changed, and otherwise those that have just become allowed.
  std::vector<std::string> set_authorization(Authorization authorization, Clock::time_point now);
  /// Whether no reconcile is still using an earlier spec of the Movie. Such a reconcile could add a finalizer
  /// that the current spec does not need.
  [[nodiscard]] bool only_current_spec_in_use() const;

  ConcurrencyQueue queue;
  LoopLimiter loop_limiter;
  /// Has a message for each object whose Play is waiting because of the setting maxPlaysMiB.
  MessageByKey over_limit;
  /// Has the error of each object whose last reconcile failed because the host lacks an RBAC permission.
  MessageByKey forbidden_requests;
  /// Identifies, for each object, the last status update if the kind's schema pruned part of it. Sending the
  /// same update again would achieve nothing.
  MessageByKey pruned_statuses;
  /// The time since which one of the Movie's kinds has been pending (see `EntryCheck::pending`). Only the
  /// Movie controller uses it.
  std::optional<Clock::time_point> pending_since;
  /// The UIDs of objects that still have a Play, and that the API server has confirmed to be deleted. Only
  /// the history controller uses it.
  Uids deleted_objects;

 private:
  mutable std::mutex mutex_;
  std::shared_ptr<const Authorization> authorization_;
  std::vector<std::weak_ptr<const Authorization>> superseded_;
};

/// A thread-safe map from a Movie's key to its `MovieState`.
class MovieStates {
 public:
  /// Returns null if the Movie has no state.
  [[nodiscard]] std::shared_ptr<MovieState> find(const davit::Key& movie) const;
  std::shared_ptr<MovieState> get_or_create(const davit::Key& movie);
  void erase(const davit::Key& movie);

 private:
  mutable std::mutex mutex_;
  std::map<davit::Key, std::shared_ptr<MovieState>> states_;
};

}  // namespace kuberik
