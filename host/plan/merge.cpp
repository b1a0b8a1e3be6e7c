#include "plan/merge.hpp"

#include <davit/error.hpp>
#include <davit/metadata.hpp>
#include <davit/patch.hpp>

#include <algorithm>
#include <array>
#include <optional>
#include <string_view>
#include <vector>

namespace davit::plan {
namespace {

// The merge keys of built-in kinds are only in the API server's OpenAPI document, which has megabytes. In the
// common kinds the name of a list decides its key.
constexpr auto builtin_keys = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"conditions", "type"},
    {"containers", "name"},
    {"env", "name"},
    {"ephemeralContainers", "name"},
    {"hostAliases", "ip"},
    {"imagePullSecrets", "name"},
    {"initContainers", "name"},
    {"ownerReferences", "uid"},
    {"ports", "containerPort"},
    {"ports", "port"},
    {"schedulingGates", "name"},
    {"secrets", "name"},
    {"topologySpreadConstraints", "topologyKey"},
    {"volumeDevices", "devicePath"},
    {"volumeMounts", "mountPath"},
    {"volumes", "name"},
    {"webhooks", "name"},
});

std::optional<MergeKeys> builtin_merge_keys(std::string_view list, const Json& first_item) {
  if (list == "finalizers") return MergeKeys();
  for (const auto& [name, key] : builtin_keys) {
    if (name == list && first_item.contains(key)) return MergeKeys{key};
  }
  return std::nullopt;
}

std::optional<MergeKeys> declared_merge_keys(const Json& schema) {
  const Json& type = schema["x-kubernetes-list-type"];
  if (type != "map" && type != "set") return std::nullopt;
  MergeKeys keys;
  for (const Json& key : schema["x-kubernetes-list-map-keys"].items()) keys.push_back(key.as_string());
  return keys;
}

bool is_same_item(const Json& a, const Json& b, const MergeKeys& keys) {
  // A key that the patch leaves out has a default, as the protocol of a port does.
  const auto agree = [&](std::string_view key) { return b[key].is_null() || a[key] == b[key]; };
  return keys.empty() ? a == b : std::ranges::all_of(keys, agree);
}

Json merge_value(Json target, const Json& patch, std::string_view name);

Json merge_list(Json target, const Json& patch, const MergeKeys& keys) {
  Json::Array& items = target.edit_items();
  for (const Json& item : patch.items()) {
    const auto found =
        std::ranges::find_if(items, [&](const Json& old) { return is_same_item(old, item, keys); });
    if (item["$patch"] == "delete") {
      if (found != items.end()) items.erase(found);
    } else if (found != items.end()) {
      *found = merge_value(std::move(*found), item, {});
    } else {
      items.push_back(merge_value({}, item, {}));
    }
  }
  return target;
}

Json merge_value(Json target, const Json& patch, std::string_view name) {
  if (patch.is_array() && target.is_array()) {
    const auto keys = builtin_merge_keys(name, patch.item(0));
    if (keys) return merge_list(std::move(target), patch, *keys);
  }
  if (!patch.is_object()) return patch;
  if (!target.is_object() || patch["$patch"] == "replace") target = Json::object();

  for (const auto& [key, value] : patch.members()) {
    // A key that starts with "$" is a directive, and not a field.
    if (key.starts_with('$')) continue;
    Json old = target.erase(key);
    if (value.is_null() || value["$patch"] == "delete") continue;
    target.set(key, merge_value(std::move(old), value, key));
  }
  return target;
}

// Removes from `live` whatever `last` has and `wanted` lacks.
void remove_dropped(Json& live, const Json& last, const Json& wanted, std::string_view name,
                    bool is_builtin) {
  for (const auto& [key, value] : last.members()) {
    if (!live.contains(key)) continue;
    if (wanted.contains(key)) {
      remove_dropped(live.edit(key), value, wanted[key], key, is_builtin);
    } else if (name == "metadata" && value.is_object()) {
      // Labels and annotations that others have added are kept.
      remove_dropped(live.edit(key), value, {}, key, is_builtin);
    } else {
      live.erase(key);
    }
  }
  const auto keys = is_builtin && live.is_array() ? builtin_merge_keys(name, last.item(0)) : std::nullopt;
  if (!keys) return;
  Json::Array& items = live.edit_items();
  for (const Json& old : last.items()) {
    const auto is_old = [&](const Json& item) { return is_same_item(item, old, *keys); };
    const auto kept = std::ranges::find_if(wanted.items(), is_old);
    const auto found = std::ranges::find_if(items, is_old);
    if (found == items.end()) continue;
    if (kept == wanted.items().end()) {
      items.erase(found);
    } else {
      remove_dropped(*found, old, *kept, {}, is_builtin);
    }
  }
}

Json last_applied(const Json& live) {
  try {
    return Json::parse(annotation(live, "kubectl.kubernetes.io/last-applied-configuration"));
  } catch (const Error&) {
    return {};
  }
}

}  // namespace

bool is_merged_list(std::string_view name, const Json& schema) {
  if (!schema.is_null()) return declared_merge_keys(schema).has_value();
  return name == "finalizers" ||
         std::ranges::any_of(builtin_keys, [&](const auto& entry) { return entry.first == name; });
}

std::optional<MergeKeys> merge_keys(std::string_view name, const Json& schema, const Json& item) {
  return schema.is_null() ? builtin_merge_keys(name, item) : declared_merge_keys(schema);
}

Json merge_by_keys(Json target, const Json& patch) {
  return merge_value(std::move(target), patch, {});
}

Json apply_as_kubectl(const Json& live, const Json& wanted, bool is_builtin) {
  Json result = live;
  remove_dropped(result, last_applied(live), wanted, {}, is_builtin);
  return is_builtin ? merge_by_keys(std::move(result), wanted) : apply_merge_patch(std::move(result), wanted);
}

}  // namespace davit::plan
