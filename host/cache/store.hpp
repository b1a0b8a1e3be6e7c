#pragma once

#include "json/object.hpp"
#include "os/cancel_scope.hpp"

#include <condition_variable>
#include <cstdint>
#include <functional>
#include <list>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace davit::cache {

/// A namespace and a name.
using Name = std::pair<std::string_view, std::string_view>;

inline Name name_of(const json::Object& object) {
  return {object.ns(), object.name()};
}

/// An add has no `before`, and a delete no `after`.
struct Change {
  json::ObjectPtr before;
  json::ObjectPtr after;
  /// Nobody waits for it: it comes from the first list or a resync.
  bool background = false;
};

/// The values under which an index finds an object. It runs under the store's lock, and must not throw.
using Indexer = std::function<std::vector<std::string>(const json::Object&)>;

/// The objects of one watch. Safe from any thread.
///
/// It holds two views. The watched one is what the server has reported, and is what changes are
/// measured against. Readers see that with this host's own writes laid over it until the watch
/// catches up with them.
class Store {
 public:
  class Index;
  using Ticket = std::uint64_t;

  Store();
  ~Store();

  // Reads give objects in order of name, and throw `Code::NotSynced` before the first `replace`.

  [[nodiscard]] json::ObjectPtr get(Name name) const;
  /// An empty `ns` is every namespace.
  [[nodiscard]] std::vector<json::ObjectPtr> list(std::string_view ns) const;
  [[nodiscard]] std::vector<json::ObjectPtr> owned_by(std::string_view uid) const;
  [[nodiscard]] std::vector<json::ObjectPtr> lookup(const Index& index, std::string_view value) const;

  const Index& add_index(Indexer indexer);
  void remove_index(const Index& index);

  // The watch's side.

  [[nodiscard]] std::vector<json::ObjectPtr> watched() const;
  /// The stored copy if it is the same version as `object`, so that a relist does not hold both.
  [[nodiscard]] json::ObjectPtr share(json::ObjectPtr object) const;
  /// Call it before asking for a list: that list will include every write recorded until now.
  Ticket begin_list();
  std::vector<Change> replace(Ticket ticket, const std::vector<json::ObjectPtr>& objects,
                              std::string_view version);
  std::vector<Change> upsert(const json::ObjectPtr& object);
  std::vector<Change> erase(const json::ObjectPtr& object);
  /// Notes that the watch has reached `version`, and forgets writes that it has passed.
  void advance(std::string_view version);

  // The side of this host's writes.

  /// Shows a write's reply at once; or hides the object, if `object` is null because it has left the
  /// selector. Returns false, having done nothing, if the version cannot be ordered.
  [[nodiscard]] bool record_write(Name name, std::string_view version, const json::ObjectPtr& object);
  void record_delete(Name name, std::string_view uid);
  /// Waits for the watch to report that version.
  void await(Name name, std::string_view version, const os::CancelScope& scope) const;

 private:
  struct ByName {
    using is_transparent = void;
    static Name key(const json::ObjectPtr& object) { return name_of(*object); }
    static Name key(const std::pair<std::string, std::string>& name) { return name; }
    static Name key(Name name) { return name; }
    bool operator()(const auto& a, const auto& b) const { return key(a) < key(b); }
  };
  struct ByOwner {
    using is_transparent = void;
    bool operator()(const json::Object* a, const json::Object* b) const;
    bool operator()(const json::Object* a, std::string_view uid) const { return a->owner_uid() < uid; }
    bool operator()(std::string_view uid, const json::Object* b) const { return uid < b->owner_uid(); }
  };
  struct Write {
    json::ObjectPtr object;
    std::string version;
    Ticket ticket = 0;
  };
  struct Deletion {
    std::pair<std::string, std::string> name;
    os::Instant at;
    Ticket ticket = 0;
  };
  using Objects = std::set<json::ObjectPtr, ByName>;

  static json::ObjectPtr find(const Objects& objects, Name name);
  [[nodiscard]] std::unique_lock<std::mutex> lock_synced() const;
  void observe(Name name, std::string_view version);
  void refresh(Name name);

  mutable std::mutex mutex_;
  mutable std::condition_variable_any progressed_;
  bool synced_ = false;
  std::string position_;
  Ticket ticket_ = 0;
  Objects watched_;
  std::map<std::pair<std::string, std::string>, Write, ByName> writes_;
  // A delete may be answered with no version, so it is remembered by UID, which never comes back.
  std::map<std::string, Deletion, std::less<>> deletions_;
  Objects visible_;
  std::set<const json::Object*, ByOwner> by_owner_;
  std::list<Index> indexes_;
};

}  // namespace davit::cache
