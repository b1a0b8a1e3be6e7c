#pragma once

#include "api/request.hpp"
#include "json/object.hpp"
#include "plan/kinds.hpp"
#include "plan/report.hpp"

#include <cstddef>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <tuple>
#include <vector>

namespace davit::plan {

/// Sums up the writes of one plan for each object. This class is thread-safe.
class WriteLog {
 public:
  /// Records a create, if `before` is null, or an update. An update that removes the last finalizer is an
  /// update too.
  void record_change(const api::Resource& resource, const Author& author, bool is_status,
                     const json::ObjectPtr& before, const json::ObjectPtr& after);
  void record_delete(const api::Resource& resource, const Author& author, const json::ObjectPtr& object);
  /// Records a write to a subresource other than the status, such as an eviction.
  void record_request(Write write);

  /// Returns the authors of the writes since the last call.
  std::set<Author> take_authors();
  [[nodiscard]] std::size_t size() const;

  /// Returns the writes, sorted by object. Those that have cancelled each other out are left out.
  [[nodiscard]] std::vector<Write> writes(const Kinds& kinds) const;

 private:
  struct Entry {
    api::Resource resource;
    /// This is the object before the first write or, if the plan has created it, just after that.
    json::ObjectPtr first;
    json::ObjectPtr last;
    bool is_created = false;
    bool is_deleted = false;
    std::vector<Author> authors;
    std::vector<Author> status_authors;
    std::string origin;
  };

  Entry& entry_of(const api::Resource& resource, const json::ObjectPtr& object);
  std::string next_origin(const Author& author, const json::Object& created);
  static void add_writes(const Entry& entry, const Kinds& kinds, std::vector<Write>& writes);

  mutable std::mutex mutex_;
  /// The keys are the group, kind, namespace, name and UID.
  std::map<std::tuple<std::string, std::string, std::string, std::string, std::string>, Entry> entries_;
  std::map<std::string, Write> requests_;
  std::set<Author> recent_authors_;
  /// The number of objects of each kind that each key has created.
  std::map<std::string, std::size_t> created_by_key_;
  /// The origins of the created objects whose names are not those of their keys.
  std::map<Key, std::string> origins_;
};

}  // namespace davit::plan
