#include <davit/metadata.hpp>

#include <davit/owner_references.hpp>
#include <davit/text.hpp>

#include <algorithm>
#include <utility>

namespace davit {
namespace {

// The standard schema of a condition rejects a longer message, and an error from the API server can be
// longer.
constexpr std::size_t max_message_length = 32768;

auto has_type(std::string_view type) {
  return [type](const Json& condition) { return condition["type"] == type; };
}

}  // namespace

std::string_view name_of(const Json& object) {
  return object["metadata"]["name"].as_string();
}

std::string_view annotation(const Json& object, std::string_view key) {
  return object["metadata"]["annotations"][key].as_string();
}

void annotate(Json& object, std::string_view key, std::string_view value) {
  object.edit("metadata").edit("annotations").set(key, value);
}

bool is_deleting(const Json& object) {
  return !object["metadata"]["deletionTimestamp"].is_null();
}

bool has_finalizer(const Json& object, std::string_view finalizer) {
  return std::ranges::any_of(object["metadata"]["finalizers"].items(),
                             [&](const Json& one) { return one == finalizer; });
}

Json controller_reference(const Json& owner) {
  return {{"apiVersion", owner["apiVersion"]}, {"kind", owner["kind"]}, {"name", owner["metadata"]["name"]},
          {"uid", owner["metadata"]["uid"]},   {"controller", true},    {"blockOwnerDeletion", true}};
}

void replace_controller(Json& object, const Json& reference) {
  Json::Array& owners = object.edit("metadata").edit("ownerReferences").edit_items();
  if (std::ranges::find(owners, reference) != owners.end()) return;
  std::erase_if(
      owners, [&](const Json& one) { return one["controller"].as_bool() || one["uid"] == reference["uid"]; });
  owners.push_back(reference);
}

bool is_controlled_by(const Json& object, const Kind& kind) {
  return std::ranges::any_of(object["metadata"]["ownerReferences"].items(), [&](const Json& owner) {
    return owner["controller"].as_bool() && owner["kind"] == kind.name &&
           group_of(owner["apiVersion"].as_string()) == group_of(kind.api_version);
  });
}

const Json& find_condition(const Json& status, std::string_view type) {
  const Json& conditions = status["conditions"];
  const auto found = std::ranges::find_if(conditions.items(), has_type(type));
  return conditions.item(static_cast<std::size_t>(found - conditions.items().begin()));
}

bool is_condition_true(const Json& status, std::string_view type) {
  return find_condition(status, type)["status"] == "True";
}

void set_condition(Json& status, const Condition& condition, std::int64_t generation, Time at) {
  Json::Array& conditions = status.edit("conditions").edit_items();
  const auto found = std::ranges::find_if(conditions, has_type(condition.type));
  Json& entry = found != conditions.end() ? *found : conditions.emplace_back();
  const bool has_changed = entry["status"] != condition.status || !entry.contains("lastTransitionTime");
  const auto update = [&](std::string_view key, std::string_view value) {
    if (entry[key] != value) entry.set(key, value);
  };
  // The fields are set in the order of their keys, so that each is appended to a new condition.
  if (has_changed) entry.set("lastTransitionTime", format_time(at));
  update("message", truncate(condition.message, max_message_length));
  entry.set("observedGeneration", generation);
  update("reason", condition.reason);
  update("status", condition.status);
  update("type", condition.type);
}

void remove_condition(Json& status, std::string_view type) {
  if (find_condition(status, type).is_null()) return;
  std::erase_if(status.edit("conditions").edit_items(), has_type(type));
}

}  // namespace davit
