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
struct Remit {
  Movie movie;
  /// The kinds that passed every guard.
  std::set<std::string, std::less<>> cleared;
  /// No Play starts after this, so a check that hangs cannot prolong a right that was taken away.
  Clock::time_point expiry;
  /// The kinds that have no status subresource.
  std::set<std::string, std::less<>> without_status;

  [[nodiscard]] bool allows(std::string_view group_kind, Clock::time_point now) const {
    return now < expiry && cleared.contains(group_kind);
  }
};

/// The objects that wait to start a Play, first come, first served. Safe from any thread.
///
/// An object keeps its place until its Play counts against the limit, so two cannot take one vacancy.
class Line {
 public:
  /// How many more Plays may start. It is called under the lock.
  using Vacancies = std::function<std::size_t()>;

  /// Joins the line, unless the key is in it, and says whether its turn has come.
  bool ask(const davit::Key& key, const Vacancies& vacancies);
  void leave(const davit::Key& key);
  /// Those whose turn has come and who do not know it yet. Each must then ask again, or leave.
  [[nodiscard]] std::vector<davit::Key> call_next(const Vacancies& vacancies);

 private:
  [[nodiscard]] std::vector<davit::Key> first(const Vacancies& vacancies) const;

  std::mutex mutex_;
  std::uint64_t issued_ = 0;
  std::map<davit::Key, std::uint64_t> tickets_;
  std::map<std::uint64_t, davit::Key> order_;
  std::set<davit::Key> called_;
};

/// A text for each of the few objects that have one. Safe from any thread.
class Notes {
 public:
  /// An empty text removes the note. Returns whether the object gained or lost one.
  bool set(const davit::Key& key, std::string text);
  [[nodiscard]] std::string get(const davit::Key& key) const;
  /// That of the first object, or nothing.
  [[nodiscard]] std::string any() const;
  void clear();

 private:
  mutable std::mutex mutex_;
  std::map<davit::Key, std::string> texts_;
};

/// Slows the objects that change during each of their Plays, as they do when a frame edits them. Safe from
/// any thread.
class Loops {
 public:
  /// How many Plays in a row an object may change during before the next one waits.
  static constexpr int tolerated = 10;
  static constexpr std::chrono::seconds longest_wait{600};

  struct Wait {
    Clock::duration left{};
    /// Whether the wait began with this call.
    bool is_new = false;
  };

  /// Notes that the object has changed while its Play `run` was unfinished.
  void note_change(const davit::Key& key, Run run);
  /// How long the Play that follows `last` must still wait. The wait doubles with each further Play.
  Wait wait_after(const davit::Key& key, Run last, Clock::time_point now);
  void forget(const davit::Key& key);

 private:
  struct Streak {
    Run run = 0;
    int length = 0;
    std::optional<Clock::time_point> next_start;
  };

  std::mutex mutex_;
  std::map<davit::Key, Streak> streaks_;
};

/// One Movie at work. Safe from any thread.
class Production {
 public:
  [[nodiscard]] std::shared_ptr<const Remit> remit() const;
  /// Replaces the remit, and returns the kinds whose objects must be looked at again.
  std::vector<std::string> publish(Remit remit, Clock::time_point now);
  /// Whether nobody still acts on an earlier spec, and so might add a finalizer that this one has no use for.
  [[nodiscard]] bool is_settled() const;

  Line line;
  Loops loops;
  /// The objects whose Play waits because of the setting maxPlaysMiB.
  Notes over_limit;
  /// The requests about an object that the host was forbidden.
  Notes refusals;
  /// The reports that the kind's schema did not keep, and that it would be idle to send again.
  Notes dropped_reports;
  /// Since when a kind has been on its way. Only the Movie's own reconcile uses it.
  std::optional<Clock::time_point> starting_since;
  /// The objects that still have a Play and were confirmed to be gone. Only the trimming of history uses it.
  Uids gone_objects;

 private:
  mutable std::mutex mutex_;
  std::shared_ptr<const Remit> remit_;
  std::vector<std::weak_ptr<const Remit>> earlier_;
};

/// By the key of their Movie. Safe from any thread.
class Productions {
 public:
  /// Null if there is none.
  [[nodiscard]] std::shared_ptr<Production> find(const davit::Key& movie) const;
  std::shared_ptr<Production> open(const davit::Key& movie);
  void close(const davit::Key& movie);

 private:
  mutable std::mutex mutex_;
  std::map<davit::Key, std::shared_ptr<Production>> all_;
};

}  // namespace kuberik
