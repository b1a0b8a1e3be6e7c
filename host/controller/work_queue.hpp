#pragma once

#include "os/cancel_scope.hpp"

#include <davit/key.hpp>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>

namespace davit::controller {

/// The priority of keys from the first list and from resyncs. Watch events have the priority 0.
inline constexpr std::int32_t background_priority = -100;

/// Says why a key was enqueued.
struct Cause {
  enum class Kind : std::uint8_t { Plugin, Watch, Requeue, Retry, Listed, Created, Changed, Deleted };

  Kind kind = Kind::Plugin;
  /// For `Listed`, `Created`, `Changed` and `Deleted`, this names the object as "KIND NAMESPACE/NAME".
  std::string object;
  /// For `Listed`, this is higher for an object that changed more recently, which is more likely to need
  /// work.
  std::uint64_t recency = 0;

  [[nodiscard]] bool is_fresh_change() const noexcept { return kind > Kind::Listed; }
};

/// How a reconcile ended.
struct Result {
  enum class Kind : std::uint8_t {
    Done,
    RequeueAfter,
    Conflict,  ///< A conflict is retried like an error, but is not reported as one.
    Error,
    TerminalError,
  };

  Kind kind = Kind::Done;
  os::Duration delay{};
  std::string message;
  bool panicked = false;
  /// If above zero, the key is reconciled again, and no sooner than this.
  os::Duration pause{};
};

struct BackoffPolicy {
  os::Duration first = std::chrono::milliseconds(5);
  os::Duration longest = std::chrono::seconds(1000);

  /// Returns the delay after that many errors in a row.
  [[nodiscard]] os::Duration delay(std::uint32_t failures) const;
};

/// A priority queue of keys to reconcile, with delays and backoff. It takes no lock and reads no clock.
class WorkQueue {
 public:
  static constexpr os::Duration longest_delay = std::chrono::days(180);

  struct Item {
    Key key;
    std::int32_t priority = 0;
    os::Duration waited{};  ///< How long the key waited after it became due.
    Cause cause;
  };

  explicit WorkQueue(BackoffPolicy retries = {}) : retries_(retries) {}

  /// Adds a key. A key has at most one entry, which keeps the earliest time with its cause, and the highest
  /// priority. Returns whether the entry is new.
  bool add(const Key& key, std::int32_t priority, os::Duration delay, os::Instant now, Cause cause = {});

  /// Returns the due key of the highest priority. Among those, keys from a list go first, most recently
  /// changed first, and the others go in order of arrival. The key is not returned again before `finish`.
  std::optional<Item> take(os::Instant now);
  void finish(const Item& item, const Result& result, os::Instant now);

  /// Returns when `take` will next have a key. That may be in the past, or `Instant::max()` for never.
  [[nodiscard]] os::Instant next_due() const;
  struct KeyState {
    bool running = false;
    std::optional<os::Instant> due;
  };
  /// Returns the state of each key with that namespace and name, by `Key::part`.
  [[nodiscard]] std::map<std::string, KeyState> key_states(const Key& key) const;
  /// Returns the number of due keys for each priority.
  std::map<std::int32_t, std::size_t> depths(os::Instant now);
  /// Returns the number of keys that are queued, running or remembered for their failures.
  [[nodiscard]] std::size_t size() const noexcept { return entries_.size(); }

 private:
  struct State {
    bool queued = false;
    bool running = false;
    std::int32_t priority = 0;
    os::Instant due;
    os::Instant paused_until;
    std::uint64_t arrival = 0;
    std::uint32_t failures = 0;
    Cause cause;
  };
  using Entry = std::map<Key, State>::value_type;
  struct ByUrgency {
    bool operator()(const Entry* a, const Entry* b) const;
  };
  struct ByTime {
    bool operator()(const Entry* a, const Entry* b) const;
  };

  void place(Entry& entry, os::Instant now);
  void promote(os::Instant now);

  const BackoffPolicy retries_;
  std::map<Key, State> entries_;
  // An entry that is queued and not running is in exactly one of these two sets.
  std::set<Entry*, ByUrgency> due_;
  std::set<Entry*, ByTime> delayed_;
  std::uint64_t arrivals_ = 0;
};

}  // namespace davit::controller
