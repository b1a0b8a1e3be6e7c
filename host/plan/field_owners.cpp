#include "plan/field_owners.hpp"

#include "crds/value_rules.hpp"
#include "plan/merge.hpp"

#include <davit/text.hpp>

#include <algorithm>
#include <array>
#include <optional>

namespace davit::plan {
namespace {

/// The place of a value in an object, which decides how it is merged.
struct Place {
  [[nodiscard]] Place member(std::string_view key) const {
    static const Json builtin;
    static const Json undeclared = Json::object();
    // The metadata of a custom resource is merged like that of a built-in kind.
    if (schema.is_null() || (path.empty() && key == "metadata")) return step(concat(".", key), builtin);
    const Json& declared = crds::schema_of_field(schema, key);
    return step(concat(".", key), declared.is_object() ? declared : undeclared);
  }

  [[nodiscard]] Place item(const Json& value) const {
    return step(concat("[", key_of(value), "]"), schema.is_null() ? schema : schema["items"]);
  }

  /// Returns whether a value is owned and replaced as a whole.
  [[nodiscard]] bool is_atomic(const Json& value) const {
    if (value.is_object()) return schema["x-kubernetes-map-type"] == "atomic";
    return !value.is_array() || !is_merged_list(name(), schema);
  }

  [[nodiscard]] std::string_view name() const {
    return path.empty() ? std::string_view() : std::string_view(path.back()).substr(1);
  }

  [[nodiscard]] std::string key_of(const Json& item) const {
    MergeKeys keys = merge_keys(name(), schema, item).value_or(MergeKeys());
    if (keys.empty()) return "=" + item.dump();
    std::vector<std::string> parts;
    for (const std::string_view key : keys) {
      const Json& value = item.contains(key) ? item[key] : schema["items"]["properties"][key]["default"];
      parts.push_back(concat(key, "=", value.dump()));
    }
    // Unlike a strategic merge patch, an apply tells ports apart by their protocol too.
    if (schema.is_null() && name() == "ports")
      parts.push_back(concat("protocol=", quote(item["protocol"].as_string("TCP"))));
    return join(parts, ",");
  }

  [[nodiscard]] Place step(std::string next, const Json& inner) const {
    Place place{path, inner};
    place.path.push_back(std::move(next));
    return place;
  }

  FieldPath path;
  const Json& schema;
};

/// The fields of an object. The value is null for one that is not atomic, which has fields of its own.
using FieldValues = std::map<FieldPath, const Json*>;

// No manager owns the fields that identify an object, or those that the API server sets.
bool has_no_owner(const FieldPath& path) {
  constexpr auto unowned =
      std::to_array<std::string_view>({".creationTimestamp", ".generation", ".managedFields", ".name",
                                       ".namespace", ".resourceVersion", ".uid"});
  if (path.size() == 1) return path[0] == ".apiVersion" || path[0] == ".kind" || path[0] == ".metadata";
  return path.empty() ||
         (path.size() == 2 && path[0] == ".metadata" && std::ranges::count(unowned, path[1]) > 0);
}

void collect_fields(const Json& value, const Place& place, FieldValues& fields) {
  const bool is_atomic = place.is_atomic(value);
  if (!has_no_owner(place.path)) fields[place.path] = is_atomic ? &value : nullptr;
  if (is_atomic) return;
  for (const auto& [key, member] : value.members()) collect_fields(member, place.member(key), fields);
  for (const Json& item : value.items()) collect_fields(item, place.item(item), fields);
}

FieldValues fields_of(const Json& object, const Json& schema) {
  FieldValues fields;
  collect_fields(object, {{}, schema}, fields);
  return fields;
}

bool has_same_field(const FieldValues& fields, const FieldPath& path, const Json* value) {
  const auto found = fields.find(path);
  return found != fields.end() &&
         (found->second && value ? *found->second == *value : found->second == value);
}

Json merge_applied(const Json& live, const Json& wanted, const Place& place);

// The wanted items come in their own order, and the others keep their places between them.
Json merge_applied_items(const Json& live, const Json& wanted, const Place& place) {
  std::map<std::string, const Json*> live_items;
  for (const Json& item : live.items()) live_items.try_emplace(place.key_of(item), &item);
  std::set<std::string> wanted_keys;
  for (const Json& item : wanted.items()) wanted_keys.insert(place.key_of(item));

  Json merged = Json::array();
  std::size_t next = 0;
  // Returns whether the item is a new one.
  const auto add_next = [&] {
    const Json& item = wanted.item(next++);
    const auto old = live_items.find(place.key_of(item));
    merged.push(merge_applied(old == live_items.end() ? Json() : *old->second, item, place.item(item)));
    return old == live_items.end();
  };
  for (const Json& item : live.items()) {
    if (!wanted_keys.contains(place.key_of(item))) {
      merged.push(item);
      continue;
    }
    for (bool is_new = true; is_new && next < wanted.size();) is_new = add_next();
  }
  while (next < wanted.size()) add_next();
  return merged;
}

Json merge_applied(const Json& live, const Json& wanted, const Place& place) {
  if (place.is_atomic(wanted)) return wanted;
  if (wanted.is_array()) return merge_applied_items(live, wanted, place);
  Json merged = live.is_object() ? live : Json::object();
  for (const auto& [key, value] : wanted.members()) {
    if (value.is_null()) {
      merged.erase(key);
    } else {
      merged.set(key, merge_applied(live[key], value, place.member(key)));
    }
  }
  return merged;
}

void remove_fields(Json& value, const Place& place, const std::set<FieldPath>& dropped) {
  if (place.is_atomic(value)) return;
  if (value.is_array()) {
    Json::Array& items = value.edit_items();
    std::erase_if(items, [&](const Json& item) { return dropped.contains(place.item(item).path); });
    for (Json& item : items) remove_fields(item, place.item(item), dropped);
    return;
  }
  std::vector<std::string> keys;
  for (const auto& [key, member] : value.members()) keys.push_back(key);
  for (const std::string& key : keys) {
    const Place inner = place.member(key);
    if (dropped.contains(inner.path)) {
      value.erase(key);
    } else {
      remove_fields(value.edit(key), inner, dropped);
    }
  }
}

}  // namespace

Json FieldOwners::apply(const FieldManager& manager, const Json& live, const Json& wanted,
                        const Json& schema) const {
  Json merged = merge_applied(live, wanted, {{}, schema});
  const auto earlier = fields_.find(manager);
  if (earlier == fields_.end()) return merged;
  const FieldValues kept = fields_of(wanted, schema);
  std::set<FieldPath> dropped;
  for (const FieldPath& path : earlier->second) {
    if (!kept.contains(path) && !is_kept_by_another(manager, path)) dropped.insert(path);
  }
  remove_fields(merged, {{}, schema}, dropped);
  return merged;
}

// A member stays while another manager owns anything in it. An item stays only if one owns the item itself.
bool FieldOwners::is_kept_by_another(const FieldManager& manager, const FieldPath& path) const {
  return std::ranges::any_of(fields_, [&](const auto& entry) {
    const auto& [other, owned] = entry;
    const auto first = owned.lower_bound(path);
    if (other == manager || first == owned.end()) return false;
    if (path.back().starts_with('[')) return *first == path;
    return std::ranges::mismatch(path, *first).in1 == path.end();
  });
}

std::vector<FieldOwners::Conflict> FieldOwners::conflicts(const FieldManager& manager, const Json& live,
                                                          const Json& wanted, const Json& schema) const {
  const FieldValues present = fields_of(live, schema);
  std::vector<Conflict> found;
  for (const auto& [path, value] : fields_of(wanted, schema)) {
    if (has_same_field(present, path, value)) continue;
    for (const auto& [other, owned] : fields_) {
      if (other != manager && owned.contains(path)) found.push_back({other.name, join(path, "")});
    }
  }
  return found;
}

void FieldOwners::record(const FieldManager& manager, const Json& before, const Json& after,
                         const Json& wanted, const Json& schema) {
  const FieldValues old_fields = fields_of(before, schema);
  const FieldValues new_fields = fields_of(after, schema);
  for (const auto& [path, value] : old_fields) {
    if (has_same_field(new_fields, path, value)) continue;
    for (auto& [other, owned] : fields_) owned.erase(path);
  }
  std::set<FieldPath>& own = fields_[manager];
  if (manager.applies) {
    own.clear();
    for (const auto& [path, value] : fields_of(wanted, schema)) own.insert(path);
    return;
  }
  for (const auto& [path, value] : new_fields) {
    if (!has_same_field(old_fields, path, value)) own.insert(path);
  }
}

}  // namespace davit::plan
