#pragma once

#include "os/cancel_scope.hpp"

#include <davit/key.hpp>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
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
  /// If set, this records a Warning Event for the error. The controller calls it if the key keeps failing.
  std::function<void()> record_warning;

  [[nodiscard]] bool is_error() const noexcept { return kind == Kind::Error || kind == Kind::TerminalError; }
};

struct BackoffPolicy {
  os::Duration first = std::chrono::milliseconds(5);
  os::Duration longest = std::chrono::seconds(1000);

  /// Returns the delay after that many errors in a row.
  [[nodiscard]] os::Duration delay(std::uint32_t failures) const;
};

/// A priority queue of keys to reconcile, with delays and backoff, that shares the workers fairly among
/// namespaces. It takes no lock and reads no clock.
class WorkQueue {
 public:
  static constexpr os::Duration longest_delay = std::chrono::days(180);

  struct Item {
    Key key;
    std::int32_t priority = 0;
    os::Duration waited{};  ///< How long the key waited after it became due.
    Cause cause;
  };

  /// `workers` is the most keys that the caller will run at once.
  explicit WorkQueue(BackoffPolicy retries = {},
                     std::size_t workers = std::numeric_limits<std::uint32_t>::max())
      : retries_(retries), workers_(workers) {}

  /// Adds a key. A key has at most one entry, which keeps the earliest time with its cause, and the highest
  /// priority. Returns whether the entry is new.
  bool add(const Key& key, std::int32_t priority, os::Duration delay, os::Instant now, Cause cause = {});

  /// Returns a due key, which is not returned again before `finish`.
  ///
  /// It is from the namespace with the fewest running keys. Among those, the one with the key of the highest
  /// priority goes first, and equals take turns. Within a namespace, the highest priority goes first. Among
  /// those, keys from a list go first, most recently changed first, and the others go in order of arrival.
  ///
  /// A running reconcile cannot be made to give its worker back, so some workers are kept free for other
  /// namespaces: a namespace gets another only while it has fewer than three times as many as are free.
  std::optional<Item> take(os::Instant now);
  void finish(const Item& item, const Result& result, os::Instant now);

  /// Counts a running key as being in a write. While `limit` keys of its namespace are, `take` returns no
  /// more of them, since those would only be queued behind the others. With 0 there is no limit.
  void begin_write(const Key& key, std::size_t limit);
  /// Returns whether that was the namespace's last write.
  bool end_write(const Key& key);

  /// Returns when `take` will next have a key, unless a reconcile or a write ends first. That may be in the
  /// past, or `Instant::max()` for never.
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
  struct Namespace {
    std::set<Entry*, ByUrgency> due;
    std::size_t running = 0;
    std::size_t writing = 0;
    std::size_t max_writing = 0;
    /// This is higher for a namespace that was served more recently.
    std::uint64_t turn = 0;
  };
  struct ByShare {
    bool operator()(const Namespace* a, const Namespace* b) const;
  };

  template <class Change>
  void update_namespace(const std::string& name, const Change& change);
  [[nodiscard]] Entry* next_entry() const;
  void place(Entry& entry, Namespace& ns, os::Instant now);
  void promote(os::Instant now);

  const BackoffPolicy retries_;
  const std::size_t workers_;
  std::map<Key, State> entries_;
  // An entry that is queued and not running is either here or in its namespace's `due`.
  std::set<Entry*, ByTime> delayed_;
  // These are the namespaces that have due or running keys, and those of them that have due keys.
  std::map<std::string, Namespace> namespaces_;
  std::set<Namespace*, ByShare> waiting_;
  std::size_t running_ = 0;
  std::uint64_t turns_ = 0;
  std::uint64_t arrivals_ = 0;
};

}  // namespace davit::controller
