#pragma once

#include "json/object.hpp"
#include "os/cancel_scope.hpp"

#include <davit/json.hpp>
#include <davit/key.hpp>

#include <chrono>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace davit::controller {

/// Finds the keys of one controller that keep writing with no outside cause. This class is thread-safe.
///
/// A reconcile is a *repeat* if it writes the same objects as before, was enqueued only by those objects, and
/// nothing has changed in them except the fields that it writes and timestamps in their status. That is true
/// of a timestamp in status and of a fight with another controller, and not of an object that users change
/// often. A reconcile that deletes an unchanged object that its key has just created is a repeat too. A key
/// with too many repeats is looping.
class LoopDetector {
 public:
  /// A key may make this many repeats in a burst, and one more each second.
  static constexpr double allowed_repeats = 20;
  /// A looping key waits between reconciles. The wait starts at `first_pause` and doubles up to
  /// `longest_pause`.
  static constexpr std::chrono::milliseconds first_pause{250};
  static constexpr std::chrono::seconds longest_pause{5};
  /// A key that has not written for this long is forgotten, and a loop with no repeat for this long is over.
  static constexpr std::chrono::seconds memory{15};
  /// The most objects that are remembered for one key.
  static constexpr std::size_t most_objects = 64;

  /// A write that succeeded.
  struct Write {
    enum class Kind : std::uint8_t { Create, Change, Delete };

    Kind kind = Kind::Change;
    /// "KIND NAMESPACE/NAME".
    std::string object;
    /// `reply` and `fields` are needed only for `Kind::Change`, and only if `begin` returned true.
    json::ObjectPtr reply;
    std::set<std::string> fields;
    /// The resourceVersion after a create, or before a delete if that is known.
    std::string version;
  };

  struct Loop {
    Key key;
    std::string object;
    /// The dotted paths of the fields. Values are never kept, since they may be secret.
    std::set<std::string> fields;
    /// When the key was first slowed down.
    os::Instant since;
  };

  struct Verdict {
    /// The key must not be reconciled again sooner than this.
    os::Duration pause{};
    /// This is set only by the reconcile that first shows a key to be looping.
    std::optional<Loop> found;
  };

  /// Notes that a change to `object` has enqueued the key.
  void note_trigger(const Key& key, const std::string& object);
  /// Call this before a reconcile. Returns whether `finish` needs the replies and fields of its writes.
  bool begin(const Key& key);
  /// Call this after a reconcile. `generation` is that of the object which the key names, or 0.
  Verdict finish(const Key& key, std::int64_t generation, const std::vector<Write>& writes, os::Instant now);

  /// Forgets the keys that have stopped writing, and returns those that are looping.
  std::vector<Loop> loops(os::Instant now);

 private:
  /// Every key that has written lately has a state, so names and resourceVersions are held as hashes.
  using Hash = std::size_t;
  struct Target {
    Hash object = 0;
    std::uint32_t last_reconcile = 0;
    /// The resourceVersion with which this key created the object, if it did.
    std::optional<Hash> created_as;
    json::ObjectPtr reply;
  };
  struct State {
    std::vector<Target> targets;
    /// `next_triggers` has the objects that enqueued the key since its last reconcile began, and `triggers`
    /// has those that caused that reconcile.
    std::vector<Hash> next_triggers;
    std::vector<Hash> triggers;
    std::uint32_t writing_reconciles = 0;
    std::int64_t generation = 0;
    double repeats = 0;
    os::Instant last_write;
    os::Instant last_repeat;
    os::Instant looping_since;
    /// This is above zero while the key is looping.
    os::Duration pause{};
    /// The latest repeat. It is null until there has been one.
    std::unique_ptr<Loop> loop;
  };
  enum class Classification : std::uint8_t { Nothing, Repeat, OutsideChange };

  static Classification classify(State& state, const std::vector<Write>& writes);
  static Classification classify(State& state, const Write& write, bool may_repeat);

  std::mutex mutex_;
  std::map<Key, State> keys_;
};

/// Returns the dotted path of each value in a merge patch, except for resourceVersion, generation and UID.
std::set<std::string> fields_in(const Json& patch);
/// Converts a JSON Pointer to a dotted path, which ends before the first list index.
std::string field_of_pointer(std::string_view pointer);

}  // namespace davit::controller
