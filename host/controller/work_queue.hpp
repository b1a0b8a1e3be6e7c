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

/// The priority of the first list and of resyncs. Fresh changes have 0.
inline constexpr std::int32_t background_priority = -100;

/// Why a key was queued.
struct Cause {
  enum class Kind : std::uint8_t { Plugin, Watch, Requeue, Retry, Listed, Created, Changed, Deleted };

  Kind kind = Kind::Plugin;
  /// For the last four: "KIND NAMESPACE/NAME".
  std::string object;
  /// For `Listed`: higher for an object that changed later, which is likelier to have work left undone.
  std::uint64_t recency = 0;

  [[nodiscard]] bool is_fresh_change() const noexcept { return kind > Kind::Listed; }
};

/// How a reconcile ended.
struct Result {
  enum class Kind : std::uint8_t {
    Done,
    RequeueAfter,
    Raced,  ///< Retried like an error, but not reported as one.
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

struct Retries {
  os::Duration first = std::chrono::milliseconds(5);
  os::Duration longest = std::chrono::seconds(1000);

  /// The wait after that many errors in a row.
  [[nodiscard]] os::Duration delay(std::uint32_t failures) const;
};

/// Which keys are to be reconciled, and when. It has no lock and reads no clock.
class WorkQueue {
 public:
  static constexpr os::Duration longest_delay = std::chrono::days(180);

  struct Item {
    Key key;
    std::int32_t priority = 0;
    os::Duration waited{};  ///< Since it became due.
    Cause cause;
  };

  explicit WorkQueue(Retries retries = {}) : retries_(retries) {}

  /// A key has one entry, which keeps the earliest time with its cause, and the highest priority asked for.
  /// Returns whether the entry is new.
  bool add(const Key& key, std::int32_t priority, os::Duration delay, os::Instant now, Cause cause = {});

  /// The due key of highest priority, and of those the first to arrive; but listed keys go by their
  /// recency, ahead of the others. It is not handed out again before `finish`.
  std::optional<Item> take(os::Instant now);
  void finish(const Item& item, const Result& result, os::Instant now);

  /// When `take` will next have something, which may be in the past or never.
  [[nodiscard]] os::Instant next_due() const;
  struct Standing {
    bool running = false;
    std::optional<os::Instant> due;
  };
  /// Of each key with that namespace and name, by its part.
  [[nodiscard]] std::map<std::string, Standing> standing(const Key& key) const;
  /// The number of due keys of each priority.
  std::map<std::int32_t, std::size_t> depths(os::Instant now);
  /// The number of keys that take up memory.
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

  const Retries retries_;
  std::map<Key, State> entries_;
  // An entry that is queued and not running is in exactly one of these.
  std::set<Entry*, ByUrgency> due_;
  std::set<Entry*, ByTime> delayed_;
  std::uint64_t arrivals_ = 0;
};

}  // namespace davit::controller
