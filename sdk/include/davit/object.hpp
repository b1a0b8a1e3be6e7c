#pragma once

#include <davit/json.hpp>
#include <davit/key.hpp>
#include <davit/kind.hpp>

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

struct davit_object;

namespace davit {

/// The owner reference that has `controller: true`.
struct Owner {
  std::string_view api_version;
  std::string_view kind;
  std::string_view name;
  std::string_view uid;

  /// Compares the group and the kind. The API version is ignored.
  [[nodiscard]] bool is(const Kind& other) const {
    return kind == other.name && group_of(api_version) == group_of(other.api_version);
  }
};

/// An immutable Kubernetes object, which is cheap to copy. Views and references are valid for as long as this
/// handle. Give each thread its own copy.
///
/// A reference into a temporary, as in `const Json& spec = (*ctx.get(cache, key))["spec"]`, works too: the
/// SDK keeps the first and the last 2 MiB of the objects that a callback has read until that callback
/// returns.
class Object {
 public:
  /// Takes ownership of a reference that the ABI returned.
  static Object adopt(const davit_object* raw) noexcept { return Object(raw); }
  /// Adds a reference to an object that is borrowed from the ABI.
  static Object retain(const davit_object* raw) noexcept;

  Object(const Object& other) noexcept;
  Object(Object&& other) noexcept;
  Object& operator=(Object other) noexcept;
  ~Object();

  // These accessors do not parse the JSON.
  [[nodiscard]] std::string_view text() const noexcept;
  [[nodiscard]] std::string_view api_version() const noexcept;
  [[nodiscard]] std::string_view kind() const noexcept;
  [[nodiscard]] std::string_view ns() const noexcept;
  [[nodiscard]] std::string_view name() const noexcept;
  [[nodiscard]] std::string_view uid() const noexcept;
  [[nodiscard]] std::string_view resource_version() const noexcept;
  [[nodiscard]] std::int64_t generation() const noexcept;
  /// Returns whether the object has a deletionTimestamp.
  [[nodiscard]] bool deleting() const noexcept;
  [[nodiscard]] std::optional<std::string_view> label(std::string_view key) const noexcept;
  [[nodiscard]] std::optional<Owner> owner() const noexcept;
  [[nodiscard]] bool is_owned_by(const Object& other) const noexcept;
  [[nodiscard]] Key key() const;

  /// Returns the whole object, which is parsed on first use. Throws `Error` if it is nested past
  /// `Json::max_depth`.
  [[nodiscard]] const Json& json() const;
  const Json& operator[](std::string_view member) const { return json()[member]; }
  void operator[](std::integral auto index) const = delete;

  [[nodiscard]] const davit_object* raw() const noexcept { return raw_; }

 private:
  explicit Object(const davit_object* raw) noexcept : raw_(raw) {}

  const davit_object* raw_;
  mutable std::shared_ptr<const Json> parsed_;
};

/// Returns the object's JSON, or null if there is no object.
const Json& json_of(const std::optional<Object>& object);

std::vector<Key> keys_of(const std::vector<Object>& objects);

}  // namespace davit
