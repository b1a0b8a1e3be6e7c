#pragma once

#include "json/object.hpp"
#include "plan/field_owners.hpp"

#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

namespace davit::plan {

/// Knows the `FieldOwners` of each object, as far as they follow from the writes of one plan. This class is
/// thread-safe.
class OwnerHistory {
 public:
  struct Write {
    FieldManager manager;
    /// This is null for a create.
    json::ObjectPtr before;
    json::ObjectPtr after;
    /// The body of an apply.
    Json wanted;
  };

  void record(Write write);

  [[nodiscard]] FieldOwners owners_of(std::string_view uid, const Json& schema);
  /// Returns whether the plan has created the object, so that all of its owners are known.
  [[nodiscard]] bool is_complete(std::string_view uid) const;

 private:
  // Most objects are never applied, and owners take far more memory than an object's text. So the writes are
  // only kept, until an apply needs their result.
  struct Entry {
    bool is_complete = false;
    FieldOwners owners;
    std::vector<Write> pending;
  };

  mutable std::mutex mutex_;
  std::map<std::string, Entry, std::less<>> by_uid_;
};

}  // namespace davit::plan
