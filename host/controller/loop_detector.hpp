#pragma once

#include "json/object.hpp"
#include "os/cancel_scope.hpp"

#include <davit/json.hpp>
#include <davit/key.hpp>

#include <chrono>
#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace davit::controller {

/// Finds the keys of one controller that keep writing for no outside reason. Safe from any thread.
///
/// A reconcile is a *repeat* if it writes the same objects as before, was woken only by those objects, and
/// nothing has changed in them but the fields that it writes and times in their status. That is so for a
/// timestamp in status and for a fight with another controller, and not for an object that users change
/// often. A reconcile that deletes what its key has just created, before that has changed, is a repeat too. A
/// key with too many repeats is looping.
class LoopDetector {
 public:
  /// A key may make this many repeats at once, and one more each second.
  static constexpr double allowed_repeats = 20;
  /// A looping key waits between reconciles. The wait doubles from the first of these to the second.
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
    /// These two are needed only for a change, and only when `begin` has asked for details.
    json::ObjectPtr reply;
    std::set<std::string> fields;
    /// The resourceVersion after a create, or before a delete if that is known.
    std::string version;
  };

  struct Loop {
    Key key;
    std::string object;
    /// Dotted paths. Values are never kept, since they may be secret.
    std::set<std::string> fields;
  };

  struct Verdict {
    /// The key must not be reconciled again sooner than this.
    os::Duration pause{};
    /// It is set by the reconcile that shows a key to be looping.
    std::optional<Loop> found;
  };

  /// Notes that a change to `object` has queued the key.
  void note_wake(const Key& key, const std::string& object);
  /// Call it before a reconcile. Returns whether `finish` needs the details of its writes.
  bool begin(const Key& key);
  /// `generation` is that of the object which the key names, or 0.
  Verdict finish(const Key& key, std::int64_t generation, const std::vector<Write>& writes, os::Instant now);

  /// Forgets the keys that have stopped writing, and returns those that are looping.
  std::vector<Loop> loops(os::Instant now);

 private:
  struct Target {
    std::uint32_t last_reconcile = 0;
    /// The resourceVersion with which the key created it, or nothing.
    std::string created_as;
    json::ObjectPtr reply;
  };
  struct State {
    std::map<std::string, Target> targets;
    /// The objects that have queued the key since its last reconcile began, and those that led to that one.
    std::set<std::string> next_wakes;
    std::set<std::string> wakes;
    std::uint32_t writing_reconciles = 0;
    std::int64_t generation = 0;
    double repeats = 0;
    os::Instant last_write;
    os::Instant last_repeat;
    /// It is above zero while the key is looping.
    os::Duration pause{};
    Loop loop;
  };
  enum class Finding : std::uint8_t { Nothing, Repeat, OutsideChange };

  static Finding judge(State& state, const std::vector<Write>& writes);
  static Finding judge(State& state, const Write& write, bool may_repeat);

  std::mutex mutex_;
  std::map<Key, State> keys_;
};

/// The dotted path of each value in a merge patch, but for those that change with every write.
std::set<std::string> fields_in(const Json& patch);
/// The dotted path of a JSON Pointer, as far as its first list.
std::string field_of_pointer(std::string_view pointer);

}  // namespace davit::controller
