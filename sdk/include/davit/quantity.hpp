#pragma once

#include <davit/json.hpp>

#include <compare>
#include <cstdint>
#include <string>
#include <string_view>

namespace davit {

/// An exact resource quantity such as "500m" or "1.5Gi", in steps of 1n and below 10^28 in magnitude. The API
/// server rewrites quantities in canonical form, so compare these and never the strings.
class Quantity {
 public:
  /// The family of suffixes that `to_string` uses. Comparisons ignore it.
  enum class Format : std::uint8_t {
    Decimal,   ///< n, u, m, k, M, G, T, P, E
    Binary,    ///< Ki, Mi, Gi, Ti, Pi, Ei
    Exponent,  ///< e3, e-6
  };

  Quantity() = default;
  explicit Quantity(std::int64_t units, Format format = Format::Decimal) noexcept;

  /// Like the API server, this rounds anything finer than 1n away from zero, and caps a binary value at 2^63
  /// - 1. Throws `Code::Invalid`.
  static Quantity parse(std::string_view text);
  /// Reads a string or a number. Throws `Code::Invalid`.
  static Quantity from_json(const Json& value);

  /// Returns the API server's canonical form, which is a whole number with the largest possible suffix.
  [[nodiscard]] std::string to_string() const;

  /// Returns the value in whole units, rounded away from zero and clamped to the range of the result.
  [[nodiscard]] std::int64_t as_int() const noexcept;
  /// Like `as_int`, in thousandths.
  [[nodiscard]] std::int64_t as_milli() const noexcept;
  [[nodiscard]] Format format() const noexcept { return format_; }

  /// The result has the format of `a`, unless `a` is zero. Throws `Code::Invalid` if the result is too large.
  friend Quantity operator+(const Quantity& a, const Quantity& b);
  friend Quantity operator-(const Quantity& a, const Quantity& b);

  friend bool operator==(const Quantity& a, const Quantity& b) noexcept { return a.nanos_ == b.nanos_; }
  friend std::strong_ordering operator<=>(const Quantity& a, const Quantity& b) noexcept {
    return a.nanos_ <=> b.nanos_;
  }

 private:
  __extension__ __int128 nanos_ = 0;
  Format format_ = Format::Decimal;
};

}  // namespace davit
