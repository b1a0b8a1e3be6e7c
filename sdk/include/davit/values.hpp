/// The types of the members of generated structs. Each is unset until it is given a value, and an unset
/// member is not sent. Reading one is always safe: an unset number is 0, and an unset string is empty.
#pragma once

#include <davit/error.hpp>
#include <davit/json.hpp>
#include <davit/quantity.hpp>
#include <davit/time.hpp>

#include <array>
#include <chrono>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <utility>

namespace davit {

namespace detail {

template <class T>
concept Integer = std::integral<T> && !std::same_as<T, bool> && !std::same_as<T, char>;

template <class T>
concept CanBeUnset = requires(const T& value) { value.has_value(); };

/// Says which types a `Value<To>` takes. A pointer does not become a bool, nor a fraction an integer.
template <class From, class To>
concept Fits =
    std::same_as<From, To> || (Integer<To> && Integer<From>) ||
    (std::floating_point<To> && (Integer<From> || std::floating_point<From>)) ||
    (std::same_as<To, Quantity> && (Integer<From> || std::convertible_to<From, std::string_view>)) ||
    (std::is_class_v<To> && std::is_class_v<From> && std::convertible_to<From, To>);

template <class T>
constexpr bool has_value(const T& value) {
  if constexpr (CanBeUnset<T>) {
    return value.has_value();
  } else {
    return true;
  }
}

template <class To, class From>
To converted(const From& from) {
  if constexpr (Integer<To>) {
    if (!std::in_range<To>(from)) throw Error(Code::Invalid, std::to_string(from) + " is out of range");
    return static_cast<To>(from);
  } else if constexpr (std::same_as<To, Quantity> && std::convertible_to<From, std::string_view>) {
    return has_value(from) ? Quantity::parse(from) : Quantity();
  } else {
    return static_cast<To>(from);
  }
}

}  // namespace detail

// NOLINTBEGIN(google-explicit-constructor): implicit conversion is what makes designated initialisers short.

/// A bool, number, quantity, time or duration that may be unset. Unlike `std::optional`, it converts to its
/// value, so `if (spec.paused)` is false when `paused` is set to false.
template <class T>
class Value {
 public:
  Value() = default;
  /// Throws `Code::Invalid` for an integer that is out of range, or a string that is not a quantity.
  template <detail::Fits<T> From>
  Value(const From& value) : value_(detail::converted<T>(value)), is_set_(detail::has_value(value)) {}
  /// The copy of an unset value is unset.
  template <detail::Fits<T> From>
  Value(const Value<From>& other) : value_(detail::converted<T>(*other)), is_set_(other.has_value()) {}

  [[nodiscard]] bool has_value() const noexcept { return is_set_; }
  [[nodiscard]] T value_or(T fallback) const { return is_set_ ? value_ : fallback; }
  operator const T&() const noexcept { return value_; }
  const T& operator*() const noexcept { return value_; }
  const T* operator->() const noexcept { return &value_; }

  /// Lets `concat` take an integer or a quantity.
  [[nodiscard]] std::string to_string() const
    requires(detail::Integer<T> || std::same_as<T, Quantity>)
  {
    if constexpr (detail::Integer<T>) {
      return std::to_string(value_);
    } else {
      return value_.to_string();
    }
  }

  /// An unset value becomes null.
  operator Json() const
    requires(std::is_arithmetic_v<T> || std::same_as<T, Quantity>)
  {
    if (!is_set_) return nullptr;
    if constexpr (std::is_arithmetic_v<T>) {
      return value_;
    } else {
      return value_.to_string();
    }
  }

 private:
  T value_{};
  bool is_set_ = false;
};

/// A time that is written with six fraction digits. A `Value<Time>` has none if it is a whole second.
struct MicroTime : Value<Time> {
  using Value::Value;
};

/// A `std::string` that may be unset, which differs from empty: `.storageClassName = ""` is sent.
class String : public std::string {
 public:
  String() = default;
  template <std::convertible_to<std::string_view> Text>
    requires(!std::same_as<Text, std::nullptr_t>)
  String(const Text& text) : std::string(std::string_view(text)), is_set_(detail::has_value(text)) {}

  [[nodiscard]] bool has_value() const noexcept { return is_set_ || !empty(); }
  /// Like a `Value`, a string is true unless it is its zero value.
  explicit operator bool() const noexcept { return !empty(); }
  [[nodiscard]] std::string value_or(std::string_view fallback) const {
    return std::string(has_value() ? std::string_view(*this) : fallback);
  }

 private:
  bool is_set_ = false;
};

/// Bytes that JSON holds as base64, such as a Secret's data. The string holds them decoded.
struct Bytes : String {
  using String::String;
};

/// An integer or a string, such as a port's number or its name.
class IntOrString {
 public:
  IntOrString() = default;
  template <class From>
    requires(std::convertible_to<From, Value<std::int64_t>>)
  IntOrString(const From& integer) : number(integer) {}
  template <std::convertible_to<String> From>
  IntOrString(const From& name) : text(name) {}

  [[nodiscard]] bool has_value() const noexcept { return number.has_value() || text.has_value(); }

  /// At most one of these two is set.
  Value<std::int64_t> number;
  String text;
};

/// The value of any enum. It can also hold one that the schema did not list, as a newer API server may send.
class EnumValue {
 public:
  static constexpr std::size_t max_size = 63;

  constexpr EnumValue() = default;
  /// Use this for a value that is known only at run time: `.type = EnumValue(text)`. The API server checks
  /// it. Throws `Code::Invalid` if it is longer than `max_size`.
  constexpr explicit EnumValue(std::string_view text)
      : size_(static_cast<std::uint8_t>(text.size())), is_set_(true) {
    if (text.size() > max_size) throw Error(Code::Invalid, "the value is too long for an enum");
    for (std::size_t i = 0; i < text.size(); ++i) text_[i] = text[i];
  }

  [[nodiscard]] constexpr bool has_value() const noexcept { return is_set_; }
  constexpr operator std::string_view() const noexcept { return {text_.data(), size_}; }

  friend std::string operator+(std::string text, const EnumValue& value) {
    return std::move(text.append(value));
  }
  friend std::string operator+(const EnumValue& value, std::string_view text) {
    return std::string(value).append(text);
  }

 private:
  std::array<char, max_size> text_{};
  std::uint8_t size_ = 0;
  bool is_set_ = false;
};

namespace detail {

/// A string literal as a template argument.
template <std::size_t Size>
struct Literal {
  constexpr Literal(const char (&literal)[Size]) {
    for (std::size_t i = 0; i < Size; ++i) text[i] = literal[i];
  }

  char text[Size]{};
};

constexpr bool is_among(const char* text, const auto&... choices) {
  return ((std::string_view(text) == choices.text) || ...);
}

/// The compiler's error for a misspelt value names this function, because it cannot run at compile time.
inline void this_is_not_a_value_of_the_enum() {}

}  // namespace detail

/// A string with a list of values. A literal that is assigned to it or compared with it must be one of them,
/// or the code does not compile.
template <detail::Literal... Choices>
class Enum : public EnumValue {
 public:
  constexpr Enum() = default;
#if defined(__clang__) && __clang_major__ < 17
  // These versions of Clang crash on a consteval constructor inside an aggregate's initialiser.
  constexpr Enum(const char* literal)
      __attribute__((enable_if(detail::is_among(literal, Choices...), "this is not a value of the enum")))
      : EnumValue(literal) {}
#else
  consteval Enum(const char* literal) : EnumValue(literal) {
    if (!detail::is_among(literal, Choices...)) detail::this_is_not_a_value_of_the_enum();
  }
#endif
  template <std::derived_from<EnumValue> Other>
  constexpr Enum(const Other& other) : EnumValue(other) {}

  friend constexpr bool operator==(const Enum& a, const Enum& b) noexcept {
    return std::string_view(a) == std::string_view(b);
  }
};

// NOLINTEND(google-explicit-constructor)

template <class T>
using Map = std::map<std::string, T, std::less<>>;

}  // namespace davit
