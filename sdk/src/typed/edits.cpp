// Copies the changes that were made to a struct into the JSON that it was read from.

#include <davit/typed.hpp>

#include <algorithm>
#include <optional>

namespace davit::detail {
namespace {

/// For each item of an edited list, the index that it had before. A new item has none.
using Origins = std::vector<std::optional<std::size_t>>;

std::string_view identity_of(const Json& item) {
  return item["name"].as_string(item["type"].as_string());
}

std::ptrdiff_t equal_members(const Json& a, const Json& b) {
  return std::ranges::count_if(a.members(), [&](const Json::Member& one) { return b[one.key] == one.value; });
}

// Gives each item that has no origin yet the unused one with the highest positive score.
template <class Score>
void match_items(Origins& origins, std::vector<bool>& is_used, const Score& score) {
  for (std::size_t i = 0; i < origins.size(); ++i) {
    if (origins[i]) continue;
    std::ptrdiff_t best = 0;
    for (std::size_t old = 0; old < is_used.size(); ++old) {
      const std::ptrdiff_t points = is_used[old] ? 0 : score(old, i);
      if (points <= best) continue;
      best = points;
      origins[i] = old;
    }
    if (origins[i]) is_used[*origins[i]] = true;
  }
}

// A struct does not record where an item came from, so this goes from the surest evidence to the weakest.
Origins origins_of(const Json& before, const Json& after) {
  Origins origins(after.size());
  std::vector<bool> is_used(before.size());
  match_items(origins, is_used,
              [&](std::size_t old, std::size_t i) { return before.item(old) == after.item(i) ? 1 : 0; });
  match_items(origins, is_used, [&](std::size_t old, std::size_t i) {
    const std::string_view identity = identity_of(after.item(i));
    const bool is_same = !identity.empty() && identity == identity_of(before.item(old));
    return is_same ? equal_members(before.item(old), after.item(i)) : 0;
  });
  // An item that is still in its place was edited, unless it has a new name and nothing else of the old item.
  match_items(origins, is_used, [&](std::size_t old, std::size_t i) {
    const bool is_in_place = old == i && before.size() == after.size();
    return is_in_place &&
                   (identity_of(after.item(i)).empty() || equal_members(before.item(i), after.item(i)) > 0)
               ? 1
               : 0;
  });
  return origins;
}

Json with_edited_members(Json object, const Json& before, const Json& after) {
  for (const auto& [key, value] : before.members()) {
    if (after.contains(key)) continue;
    // A list that was emptied is written as such, or a default of its schema would come back.
    if (value.is_array()) {
      object.set(key, Json::array());
    } else {
      object.erase(key);
    }
  }
  for (const auto& [key, value] : after.members()) {
    if (before[key] != value) object.set(key, with_edits(object[key], before[key], value));
  }
  return object;
}

}  // namespace

Json with_edits(const Json& original, const Json& before, const Json& after) {
  if (before == after) return original;
  if (original.is_object() && after.is_object()) return with_edited_members(original, before, after);
  if (original == before || !original.is_array() || !after.is_array() || original.size() != before.size())
    return after;
  const Origins origins = origins_of(before, after);
  Json edited = Json::array();
  for (std::size_t i = 0; i < after.size(); ++i) {
    edited.push(origins[i] ? with_edits(original.item(*origins[i]), before.item(*origins[i]), after.item(i))
                           : after.item(i));
  }
  return edited;
}

}  // namespace davit::detail
