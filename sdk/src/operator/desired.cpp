#include "desired.hpp"

#include "child_metadata.hpp"

#include <davit/base64.hpp>
#include <davit/metadata.hpp>
#include <davit/names.hpp>
#include <davit/owner_references.hpp>
#include <davit/text.hpp>

#include <algorithm>

namespace davit::detail {
namespace {

// The API server moves stringData into data and forgets who set it, so a key that was applied as stringData
// could never be removed.
void move_string_data(Json& secret) {
  const Json texts = secret.erase("stringData");
  for (const auto& [key, text] : texts.members())
    secret.edit("data").set(key, encode_base64(text.as_string()));
}

bool is_secret(const Json& object) {
  return object["apiVersion"] == "v1" && object["kind"] == "Secret";
}

bool has_members(const Json& stored, const Json& wanted) {
  return std::ranges::all_of(wanted.members(),
                             [&](const Json::Member& one) { return stored[one.key] == one.value; });
}

bool is_stored(const Member& member, const Json& wanted, const Json& stored);

// Others may have added items. The wanted ones must be among them, in order.
bool are_items_stored(Ref list, const Json& wanted, const Json& stored) {
  Members members(list);
  std::vector<Member>& items = members.all;
  if (items.size() != wanted.size())
    std::erase_if(items, [](const Member& item) { return !is_written(item, write(item.value)); });
  std::size_t found = 0;
  for (const Json& item : stored.items()) {
    if (found < items.size() && is_stored(items[found], wanted.item(found), item)) ++found;
  }
  return found == items.size();
}

// `wanted` is the JSON of `member`, whose type says which parts of it are replaced as a whole.
bool is_stored(const Member& member, const Json& wanted, const Json& stored) {
  if (wanted.is_null() || wanted == stored) return true;
  const Type::Shape shape = member.value.type->shape;
  if ((member.flags & atomic) != 0 || shape == Type::Shape::Scalar || stored.is_null()) return false;
  if (shape == Type::Shape::List) return are_items_stored(member.value, wanted, stored);
  const Members members(member.value);
  return std::ranges::all_of(members.all, [&](const Member& one) {
    if ((one.flags & unnamed_fields) != 0) return has_members(stored, write(one.value));
    return is_stored(one, wanted[one.name], stored[one.name]);
  });
}

}  // namespace

Json desired_child(Ref child, std::string_view controller, const Object& parent, const KeepOptions& options) {
  const Kind& kind = *child.type->kind;
  Json desired = write(child);
  desired.set("apiVersion", kind.api_version).set("kind", kind.name);
  desired.erase("status");
  if (is_secret(desired)) move_string_data(desired);

  const Json given = desired.erase("metadata");
  const auto given_or = [&](std::string_view field, std::string_view fallback) {
    return given[field].as_string().empty() ? fallback : given[field].as_string();
  };
  Json& metadata = desired.edit("metadata");
  metadata.set("name", given_or("name", parent.name()));
  const std::string_view ns = kind.cluster_scoped ? "" : given_or("namespace", parent.ns());
  if (!kind.cluster_scoped && ns.empty())
    throw Error(Code::Invalid,
                concat("a ", kind.name, " needs metadata.namespace, since its parent has none"));
  if (!ns.empty()) metadata.set("namespace", ns);
  if (can_own(parent, ns))
    metadata.set("ownerReferences", Json::array({controller_reference(parent.json())}));
  metadata.set("labels", given["labels"]).set("annotations", given["annotations"]);
  set_child_metadata(desired, controller, parent);
  if (!options.prunable) annotate(desired, prune_annotation, "false");
  annotate(desired, applied_annotation, short_hash(desired.dump(), 16));
  return desired;
}

Json with_ownership_of(const Json& desired, Json stored) {
  const Json& wanted = desired["metadata"];
  Json& metadata = stored.edit("metadata");
  for (const char* const map : {"labels", "annotations"}) {
    for (const auto& [key, value] : wanted[map].members()) {
      if (key.starts_with("davit/") && key != applied_annotation) metadata.edit(map).set(key, value);
    }
  }
  for (const Json& owner : wanted["ownerReferences"].items()) replace_controller(stored, owner);
  return stored;
}

bool is_satisfied(Ref child, const Json& desired, const Json& stored) {
  const Json& wanted = desired["metadata"];
  const Json& metadata = stored["metadata"];
  if (!has_members(metadata["labels"], wanted["labels"]) ||
      !has_members(metadata["annotations"], wanted["annotations"]))
    return false;
  const auto owners = metadata["ownerReferences"].items();
  if (wanted.contains("ownerReferences") &&
      std::ranges::find(owners, wanted["ownerReferences"].item(0)) == owners.end())
    return false;
  Json content = desired;
  content.erase("metadata");
  // The struct of a Secret lacks the keys that were moved from stringData.
  if (is_secret(desired) && !has_members(stored["data"], content.erase("data"))) return false;
  return is_stored({.value = child}, content, stored);
}

std::string applied_hash(const Json& desired, const Json& stored) {
  Json parts = stored;
  const Json metadata = parts.erase("metadata");
  parts.erase("status");
  for (const char* const map : {"labels", "annotations"}) {
    for (const Json::Member& one : desired["metadata"][map].members())
      parts.edit("metadata").push(metadata[map][one.key]);
  }
  parts.edit("metadata").push(metadata["ownerReferences"]).push(annotation(desired, applied_annotation));
  return short_hash(parts.dump(), 16);
}

}  // namespace davit::detail
