#include <davit/json.hpp>

#include <davit/error.hpp>
#include <davit/text.hpp>

#include <algorithm>
#include <cmath>
#include <utility>

namespace davit {
namespace {

const Json& null_value() noexcept {
  static const Json value;
  return value;
}

auto lower_bound(auto&& members, std::string_view key) noexcept {
  return std::lower_bound(members.begin(), members.end(), key,
                          [](const Json::Member& member, std::string_view k) { return member.key < k; });
}

inline const Json* find_member(std::span<const Json::Member> members, std::string_view key) noexcept {
  // Small objects are searched linearly, since most keys differ in length or in their first character, and
  // that is quicker to check than their order.
  constexpr std::size_t few = 24;
  if (members.size() > few || key.empty()) {
    const auto found = lower_bound(members, key);
    return found != members.end() && found->key == key ? &found->value : nullptr;
  }
  for (const Json::Member& member : members) {
    if (member.key.size() == key.size() && member.key.front() == key.front() && member.key == key)
      return &member.value;
  }
  return nullptr;
}

// The double is converted, because converting the integer would make 2^53 + 1 equal to 2^53.
bool same_number(std::int64_t whole, double real) noexcept {
  return real >= -0x1p63 && real < 0x1p63 && std::trunc(real) == real &&
         static_cast<std::int64_t>(real) == whole;
}

}  // namespace

// These functions run for every value of every tree. Without `flatten`, the compiler leaves several levels of
// calls into std::variant in each, and they cost more than the work.

[[gnu::flatten]] Json::Json(const Json& other) = default;
[[gnu::flatten]] Json::Json(Json&& other) noexcept = default;
[[gnu::flatten]] Json::~Json() = default;
[[gnu::flatten]] Json::Member::Member(std::string_view name, Json content)
    : key(name), value(std::move(content)) {}

Json::Json() noexcept = default;
Json::Json(std::nullptr_t) noexcept {}
Json::Json(double value) noexcept : value_(value) {}
Json::Json(const char* value) : value_(std::in_place_type<std::string>, value) {}
Json::Json(std::string_view value) : value_(std::in_place_type<std::string>, value) {}
Json::Json(std::string value) noexcept : value_(std::move(value)) {}
Json::Json(std::initializer_list<Member> members) : Json(object(Members(members))) {}

// Both assignments go through a temporary because `other` may be a part of this value.
Json& Json::operator=(const Json& other) {
  if (this != &other) *this = Json(other);
  return *this;
}

Json& Json::operator=(Json&& other) noexcept {
  Json detached(std::move(other));
  value_ = std::move(detached.value_);
  return *this;
}

Json Json::array(Array items) {
  Json result;
  result.value_ = std::move(items);
  return result;
}

Json Json::object() {
  return object({});
}

Json Json::object(std::vector<Member> members) {
  const auto out_of_order = [](const Member& a, const Member& b) { return a.key >= b.key; };
  if (std::adjacent_find(members.begin(), members.end(), out_of_order) != members.end()) {
    // Sorting pointers moves each member once. Among equal keys the last sorts first, and is kept.
    std::vector<Member*> order;
    order.reserve(members.size());
    for (Member& member : members) order.push_back(&member);
    std::sort(order.begin(), order.end(), [](const Member* a, const Member* b) {
      const int by_key = a->key.compare(b->key);
      return by_key != 0 ? by_key < 0 : a > b;
    });
    Members sorted;
    sorted.reserve(members.size());
    for (Member* member : order) {
      if (sorted.empty() || sorted.back().key != member->key) sorted.push_back(std::move(*member));
    }
    members = std::move(sorted);
  }
  Json result;
  result.value_ = std::move(members);
  return result;
}

bool Json::as_bool(bool fallback) const noexcept {
  const auto* value = std::get_if<bool>(&value_);
  return value ? *value : fallback;
}

std::int64_t Json::as_int(std::int64_t fallback) const noexcept {
  const auto* value = std::get_if<std::int64_t>(&value_);
  return value ? *value : fallback;
}

double Json::as_double(double fallback) const noexcept {
  if (is_int()) return static_cast<double>(as_int());
  const auto* value = std::get_if<double>(&value_);
  return value ? *value : fallback;
}

std::string_view Json::as_string(std::string_view fallback) const noexcept {
  const auto* value = std::get_if<std::string>(&value_);
  return value ? std::string_view(*value) : fallback;
}

const Json& Json::operator[](std::string_view key) const noexcept {
  const Json* value = find_member(members(), key);
  return value ? *value : null_value();
}

const Json& Json::item(std::size_t index) const noexcept {
  return index < items().size() ? items()[index] : null_value();
}

bool Json::contains(std::string_view key) const noexcept {
  return find_member(members(), key) != nullptr;
}

std::span<const Json> Json::items() const noexcept {
  const auto* value = std::get_if<Array>(&value_);
  return value ? std::span<const Json>(*value) : std::span<const Json>();
}

std::span<const Json::Member> Json::members() const noexcept {
  const auto* value = std::get_if<Members>(&value_);
  return value ? std::span<const Member>(*value) : std::span<const Member>();
}

std::size_t Json::size() const noexcept {
  return is_array() ? items().size() : members().size();
}

Json& Json::edit(std::string_view key) {
  constexpr std::size_t usual_members = 4;
  if (is_null()) value_.emplace<Members>().reserve(usual_members);
  auto* members = std::get_if<Members>(&value_);
  if (!members)
    throw Error(Code::Invalid, concat("cannot set ", quote(key), " in a value that is no object"));
  auto found = lower_bound(*members, key);
  if (found == members->end() || found->key != key) found = members->insert(found, Member(key, nullptr));
  return found->value;
}

Json::Array& Json::edit_items() {
  if (is_null()) value_.emplace<Array>();
  auto* items = std::get_if<Array>(&value_);
  if (!items) throw Error(Code::Invalid, "cannot edit the items of a value that is no array");
  return *items;
}

Json& Json::set(std::string_view key, Json value) {
  edit(key) = std::move(value);
  return *this;
}

Json& Json::push(Json value) {
  edit_items().push_back(std::move(value));
  return *this;
}

Json Json::erase(std::string_view key) {
  auto* members = std::get_if<Members>(&value_);
  if (!members) return {};
  const auto found = lower_bound(*members, key);
  if (found == members->end() || found->key != key) return {};
  Json value = std::move(found->value);
  members->erase(found);
  return value;
}

bool operator==(const Json& a, const Json& b) noexcept {
  if (a.value_.index() != b.value_.index()) {
    if (!a.is_number() || !b.is_number()) return false;
    return a.is_int() ? same_number(a.as_int(), b.as_double()) : same_number(b.as_int(), a.as_double());
  }
  if (a.is_string()) return a.as_string() == b.as_string();
  if (a.is_object()) {
    return std::ranges::equal(a.members(), b.members(), [](const Json::Member& x, const Json::Member& y) {
      return x.key == y.key && x.value == y.value;
    });
  }
  if (a.is_array()) return std::ranges::equal(a.items(), b.items());
  if (a.is_int()) return a.as_int() == b.as_int();
  return a.is_number() ? a.as_double() == b.as_double() : a.as_bool() == b.as_bool();
}

}  // namespace davit
