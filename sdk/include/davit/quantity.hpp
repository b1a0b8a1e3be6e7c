#pragma once

#include <davit/json.hpp>

#include <compare>
#include <cstdint>
#include <string>
#include <string_view>

namespace davit {

/// An exact amount such as "500m" or "1.5Gi", in steps of 1n and below 10^28 in size.
/// The API server rewrites the text of a quantity, so compare these and never the text.
class Quantity {
 public:
  /// The family of suffixes that `to_string` uses. It plays no part in comparisons.
  enum class Format : std::uint8_t {
    Decimal,   ///< n, u, m, k, M, G, T, P, E
    Binary,    ///< Ki, Mi, Gi, Ti, Pi, Ei
    Exponent,  ///< e3, e-6
  };

  Quantity() = default;
  explicit Quantity(std::int64_t units, Format format = Format::Decimal) noexcept;

  /// As the API server does, rounds what is finer than 1n away from zero, and caps a binary value at
  /// 2^63 - 1. Throws `Code::Invalid`.
  static Quantity parse(std::string_view text);
  /// Reads a string or a number. Throws `Code::Invalid`.
  static Quantity from_json(const Json& value);

  /// The API server's canonical form: a whole number and the largest suffix of the family.
  [[nodiscard]] std::string to_string() const;

  /// In whole units, rounded away from zero and held within the range of the result.
  [[nodiscard]] std::int64_t as_int() const noexcept;
  /// The same in thousandths.
  [[nodiscard]] std::int64_t as_milli() const noexcept;
  [[nodiscard]] Format format() const noexcept { return format_; }

  /// The result has the format of `a`, unless that is zero. Throws `Code::Invalid` past the size limit.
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
