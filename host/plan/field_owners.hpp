#pragma once

#include <davit/json.hpp>

#include <compare>
#include <map>
#include <set>
#include <string>
#include <vector>

namespace davit::plan {

/// A writer, as an entry of managedFields names it. Its applies and its other writes have separate entries.
struct FieldManager {
  std::string name;
  bool applies = false;
  bool is_status = false;

  friend std::strong_ordering operator<=>(const FieldManager&, const FieldManager&) = default;
};

/// The steps from an object to one of its fields: ".NAME" for a member, and "[KEY]" for an item of a list.
using FieldPath = std::vector<std::string>;

/// The managedFields of one object, and server-side apply on top of them. Each `schema` is as for
/// `merge_keys`.
class FieldOwners {
 public:
  struct Conflict {
    std::string manager;
    /// For example ".spec.replicas".
    std::string field;
  };

  /// Returns `live` with `wanted` merged in, and without the fields that the manager has applied before, now
  /// leaves out, and shares with no other manager. `live` is null if there is no object yet.
  [[nodiscard]] Json apply(const FieldManager& manager, const Json& live, const Json& wanted,
                           const Json& schema) const;

  /// Returns the fields of other managers to which `wanted` would give another value.
  [[nodiscard]] std::vector<Conflict> conflicts(const FieldManager& manager, const Json& live,
                                                const Json& wanted, const Json& schema) const;

  /// Records a write that has turned `before` into `after`. `wanted` is the body of an apply, and is not used
  /// for any other write.
  void record(const FieldManager& manager, const Json& before, const Json& after, const Json& wanted,
              const Json& schema);

 private:
  [[nodiscard]] bool is_kept_by_another(const FieldManager& manager, const FieldPath& path) const;

  std::map<FieldManager, std::set<FieldPath>> fields_;
};

}  // namespace davit::plan
