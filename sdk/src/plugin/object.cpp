#include <davit/object.hpp>

#include "boundary.hpp"

#include <utility>

namespace davit {
namespace {

using detail::tables;

std::string_view field(const davit_object* object, davit_field which) noexcept {
  return detail::from_abi(tables().object->field(object, which));
}

}  // namespace

Object Object::retain(const davit_object* raw) noexcept {
  if (raw) tables().object->retain(raw);
  return Object(raw);
}

Object::Object(const Object& other) noexcept : Object(retain(other.raw_)) {
  parsed_ = other.parsed_;
}

Object::Object(Object&& other) noexcept
    : raw_(std::exchange(other.raw_, nullptr)), parsed_(std::move(other.parsed_)) {}

Object& Object::operator=(Object other) noexcept {
  std::swap(raw_, other.raw_);
  std::swap(parsed_, other.parsed_);
  return *this;
}

Object::~Object() {
  tables().object->release(raw_);
}

std::string_view Object::text() const noexcept {
  return field(raw_, DAVIT_FIELD_JSON);
}

std::string_view Object::api_version() const noexcept {
  return field(raw_, DAVIT_FIELD_API_VERSION);
}

std::string_view Object::kind() const noexcept {
  return field(raw_, DAVIT_FIELD_KIND);
}

std::string_view Object::ns() const noexcept {
  return field(raw_, DAVIT_FIELD_NAMESPACE);
}

std::string_view Object::name() const noexcept {
  return field(raw_, DAVIT_FIELD_NAME);
}

std::string_view Object::uid() const noexcept {
  return field(raw_, DAVIT_FIELD_UID);
}

std::string_view Object::resource_version() const noexcept {
  return field(raw_, DAVIT_FIELD_RESOURCE_VERSION);
}

std::int64_t Object::generation() const noexcept {
  return tables().object->generation(raw_);
}

bool Object::deleting() const noexcept {
  return !field(raw_, DAVIT_FIELD_DELETION_TIMESTAMP).empty();
}

std::optional<std::string_view> Object::label(std::string_view key) const noexcept {
  davit_str value{};
  if (tables().object->label(raw_, detail::to_abi(key), &value) == 0) return std::nullopt;
  return detail::from_abi(value);
}

std::optional<Owner> Object::owner() const noexcept {
  const std::string_view owner_uid = field(raw_, DAVIT_FIELD_OWNER_UID);
  if (owner_uid.empty()) return std::nullopt;
  return Owner{field(raw_, DAVIT_FIELD_OWNER_API_VERSION), field(raw_, DAVIT_FIELD_OWNER_KIND),
               field(raw_, DAVIT_FIELD_OWNER_NAME), owner_uid};
}

bool Object::is_owned_by(const Object& other) const noexcept {
  const auto controller = owner();
  return controller && controller->uid == other.uid();
}

Key Object::key() const {
  return {std::string(ns()), std::string(name())};
}

const Json& Object::json() const {
  if (!parsed_) {
    parsed_ = std::make_shared<const Json>(Json::parse(text()));
    detail::KeptObjects::keep(*this);
  }
  return *parsed_;
}

const Json& json_of(const std::optional<Object>& object) {
  static const Json none;
  return object ? object->json() : none;
}

std::vector<Key> keys_of(const std::vector<Object>& objects) {
  std::vector<Key> keys;
  keys.reserve(objects.size());
  for (const Object& object : objects) keys.push_back(object.key());
  return keys;
}

}  // namespace davit
