#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace davit {

namespace detail {
class TreeBuilder;
}

/// A JSON value that is safe to use on untrusted data.
///
/// Reading never fails: a missing member reads as null, and a value of another type as the fallback.
///
///     if (pod["status"]["phase"] == "Running") ...
///     for (const Json& container : pod["spec"]["containers"].items()) ...
///
/// Writing uses other methods, so that a read cannot change a value by accident.
///
///     Json pod{{"kind", "Pod"}, {"metadata", {{"name", name}}}};
///     pod.edit("metadata").edit("labels").set("app", "web");
///
/// Members are kept sorted by key. References and views are valid until the value that they point into
/// changes.
class Json {
 public:
  struct Member;
  using Array = std::vector<Json>;

  /// The deepest nesting that `parse` accepts.
  static constexpr int max_depth = 1000;

  // NOLINTBEGIN(google-explicit-constructor): implicit conversion is what makes literals readable.
  Json() noexcept;
  Json(std::nullptr_t) noexcept;
  template <std::same_as<bool> Bool>
  Json(Bool value) noexcept;
  template <std::integral Integer>
    requires(!std::same_as<Integer, bool>)
  Json(Integer value) noexcept;
  Json(double value) noexcept;
  Json(const char* value);
  Json(std::string_view value);
  Json(std::string value) noexcept;
  /// Constructs a JSON object.
  Json(std::initializer_list<Member> members);
  // NOLINTEND(google-explicit-constructor)

  Json(const Json& other);
  Json(Json&& other) noexcept;
  Json& operator=(const Json& other);
  Json& operator=(Json&& other) noexcept;
  ~Json();

  static Json array(Array items = {});
  /// If several members have the same key, the last one is kept.
  static Json object(std::vector<Member> members);
  static Json object();

  /// Throws `Error` for bad syntax, bad UTF-8, or nesting past `max_depth`. The message gives the offset and
  /// never quotes the input.
  static Json parse(std::string_view text);
  /// Returns compact JSON. Bad UTF-8 becomes U+FFFD. Throws `Error` for a NaN or an infinity.
  [[nodiscard]] std::string dump() const;

  [[nodiscard]] bool is_null() const noexcept { return std::holds_alternative<std::monostate>(value_); }
  [[nodiscard]] bool is_bool() const noexcept { return std::holds_alternative<bool>(value_); }
  [[nodiscard]] bool is_int() const noexcept { return std::holds_alternative<std::int64_t>(value_); }
  [[nodiscard]] bool is_number() const noexcept { return is_int() || std::holds_alternative<double>(value_); }
  [[nodiscard]] bool is_string() const noexcept { return std::holds_alternative<std::string>(value_); }
  [[nodiscard]] bool is_array() const noexcept { return std::holds_alternative<Array>(value_); }
  [[nodiscard]] bool is_object() const noexcept { return std::holds_alternative<Members>(value_); }

  [[nodiscard]] bool as_bool(bool fallback = false) const noexcept;
  [[nodiscard]] std::int64_t as_int(std::int64_t fallback = 0) const noexcept;
  [[nodiscard]] double as_double(double fallback = 0) const noexcept;
  [[nodiscard]] std::string_view as_string(std::string_view fallback = {}) const noexcept;

  /// Returns the member `key`, or null.
  const Json& operator[](std::string_view key) const noexcept;
  /// Use `item` to index an array. Without this overload, a literal 0 would be taken for a null string.
  void operator[](std::integral auto index) const = delete;
  /// Returns the item at `index`, or null.
  [[nodiscard]] const Json& item(std::size_t index) const noexcept;
  [[nodiscard]] bool contains(std::string_view key) const noexcept;
  /// Returns an array's items. The result is empty for any other type.
  [[nodiscard]] std::span<const Json> items() const noexcept;
  /// Returns an object's members. The result is empty for any other type.
  [[nodiscard]] std::span<const Member> members() const noexcept;
  /// Returns the number of items or members.
  [[nodiscard]] std::size_t size() const noexcept;
  /// Returns whether there are no items or members. That is also true of null, and of any string or number.
  [[nodiscard]] bool empty() const noexcept { return size() == 0; }

  // The methods below turn null into the object or array that they need, and throw `Error` for any other
  // type.

  /// Returns the member `key` for writing, and adds it as null if it is absent.
  Json& edit(std::string_view key);
  /// Returns the items for writing.
  Array& edit_items();
  /// Adds or replaces a member, and returns this object.
  Json& set(std::string_view key, Json value);
  /// Appends an item, and returns this array.
  Json& push(Json value);

  /// Removes a member and returns its value, or null if there was none.
  Json erase(std::string_view key);

  /// Compares by value, so that 3 equals 3.0.
  friend bool operator==(const Json& a, const Json& b) noexcept;
  /// Compares with a string, without constructing a `Json` from it.
  template <std::convertible_to<std::string_view> Text>
  bool operator==(const Text& text) const noexcept {
    return is_string() && as_string() == std::string_view(text);
  }

 private:
  friend class detail::TreeBuilder;

  using Members = std::vector<Member>;
  std::variant<std::monostate, bool, std::int64_t, double, std::string, Array, Members> value_;
};

struct Json::Member {
  Member(std::string_view name, Json content);

  std::string key;
  Json value;
};

// These constructors are defined here because Clang needs `Member` to be a complete type.
template <std::same_as<bool> Bool>
Json::Json(Bool value) noexcept : value_(value) {}

template <std::integral Integer>
  requires(!std::same_as<Integer, bool>)
Json::Json(Integer value) noexcept : value_(static_cast<std::int64_t>(value)) {}

}  // namespace davit
