/// What the controllers of a Movie and of its objects tell each other. All of it can be worked out again
/// after a restart.
#pragma once

#include "operator/api/movie.hpp"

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

using Clock = std::chrono::steady_clock;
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

/// The objects that wait to start a Play, first come, first served. Safe from any thread.
///
/// An object keeps its place until its Play counts against the limit, so two cannot take one vacancy.
class ConcurrencyQueue {
 public:
  /// How many more Plays may start. It is called under the lock.
  using FreeSlots = std::function<std::size_t()>;

  /// Joins the line, unless the key is in it, and says whether its turn has come.
  bool try_acquire(const davit::Key& key, const FreeSlots& free_slots);
  void remove(const davit::Key& key);
  /// Those whose turn has come and who do not know it yet. Each must then ask again, or leave.
  [[nodiscard]] std::vector<davit::Key> notify_next(const FreeSlots& free_slots);

 private:
  [[nodiscard]] std::vector<davit::Key> keys_within_limit(const FreeSlots& free_slots) const;

  std::mutex mutex_;
  std::uint64_t next_position_ = 0;
  std::map<davit::Key, std::uint64_t> positions_;
  std::map<std::uint64_t, davit::Key> keys_in_order_;
  std::set<davit::Key> notified_;
};

/// A text for each of the few objects that have one. Safe from any thread.
class MessageByKey {
 public:
  /// An empty text removes the note. Returns whether the object gained or lost one.
  bool set(const davit::Key& key, std::string message);
  [[nodiscard]] std::string get(const davit::Key& key) const;
  /// That of the first object, or nothing.
  [[nodiscard]] std::string first() const;
  void clear();

 private:
  mutable std::mutex mutex_;
  std::map<davit::Key, std::string> messages_;
};

/// Slows the objects that change during each of their Plays, as they do when a frame edits them. Safe from
/// any thread.
class LoopLimiter {
 public:
  /// How many Plays in a row an object may change during before the next one waits.
  static constexpr int max_without_delay = 10;
  static constexpr std::chrono::seconds longest_wait{600};

  struct Wait {
    Clock::duration left{};
    /// Whether the wait began with this call.
    bool is_new = false;
  };

  /// Notes that the object has changed while its Play `run` was unfinished.
  void record_change(const davit::Key& key, RunNumber run);
  /// How long the Play that follows `last` must still wait. The wait doubles with each further Play.
  Wait wait_after(const davit::Key& key, RunNumber last, Clock::time_point now);
  void forget(const davit::Key& key);

 private:
  struct Loop {
    RunNumber run = 0;
    int length = 0;
    std::optional<Clock::time_point> next_start;
  };

  std::mutex mutex_;
  std::map<davit::Key, Loop> loops_;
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
