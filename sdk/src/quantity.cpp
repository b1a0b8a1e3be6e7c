#include <davit/quantity.hpp>

#include "digits.hpp"

#include <davit/error.hpp>
#include <davit/text.hpp>

#include <algorithm>
#include <array>
#include <charconv>
#include <limits>
#include <optional>

namespace davit {
namespace {

__extension__ using Int128 = __int128;

constexpr Int128 billion = 1'000'000'000;
constexpr Int128 largest_int = std::numeric_limits<std::int64_t>::max();
constexpr Int128 too_many_nanos = billion * billion * billion * billion * 10;

// The decimal suffixes go up in steps of 1000 from 10^-9, and the binary ones in steps of 1024 from 1.
constexpr std::array<std::string_view, 10> decimal_suffixes{"n", "u", "m", "", "k", "M", "G", "T", "P", "E"};
constexpr std::array<std::string_view, 7> binary_suffixes{"", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"};

struct Suffix {
  Quantity::Format format = Quantity::Format::Decimal;
  std::int64_t power_of_10 = 0;
  std::int64_t power_of_1024 = 0;
};

std::optional<Suffix> read_suffix(std::string_view text) {
  if (const auto* found = std::ranges::find(decimal_suffixes, text); found != decimal_suffixes.end()) {
    return Suffix{.power_of_10 = 3 * (found - decimal_suffixes.begin()) - 9};
  }
  if (const auto* found = std::ranges::find(binary_suffixes, text); found != binary_suffixes.end()) {
    return Suffix{.format = Quantity::Format::Binary, .power_of_1024 = found - binary_suffixes.begin()};
  }
  if (!detail::take(text, 'e') && !detail::take(text, 'E')) return std::nullopt;
  const bool negative = detail::take_sign(text);
  std::uint32_t size = 0;
  const auto read = std::from_chars(text.begin(), text.end(), size);
  if (read.ec != std::errc() || read.ptr != text.end()) return std::nullopt;
  return Suffix{.format = Quantity::Format::Exponent,
                .power_of_10 = (negative ? -1 : 1) * std::int64_t{size}};
}

void multiply_by_1024(std::string& digits) {
  int carry = 0;
  for (std::size_t at = digits.size(); at-- > 0;) {
    carry += (digits[at] - '0') * 1024;
    digits[at] = static_cast<char>('0' + carry % 10);
    carry /= 10;
  }
  digits.insert(0, std::to_string(carry));
}

// Returns `digits` times 10^`shift`, rounded up and capped at `too_many_nanos`.
Int128 shifted(std::string_view digits, std::int64_t shift) {
  const auto length = static_cast<std::int64_t>(digits.size());
  const auto kept = static_cast<std::size_t>(std::clamp<std::int64_t>(length + shift, 0, length));
  Int128 value = 0;
  for (const char digit : digits.substr(0, kept))
    value = std::min(value * 10 + (digit - '0'), too_many_nanos);
  for (; shift > 0 && value != 0 && value < too_many_nanos; --shift) value *= 10;
  if (digits.find_first_not_of('0', kept) != std::string_view::npos) ++value;
  return std::min(value, too_many_nanos);
}

// Returns the number with those digits before and after its point, in units of 10^-9.
Int128 nanos_of(std::string_view whole, std::string_view fraction, const Suffix& suffix) {
  // Nearly all quantities are small whole numbers, which cannot overflow and need no rounding.
  if (fraction.empty() && whole.size() <= 9 && suffix.format != Quantity::Format::Exponent) {
    std::int64_t value = 0;
    for (const char digit : whole) value = value * 10 + (digit - '0');
    Int128 nanos = Int128{value} << (10 * suffix.power_of_1024);
    for (std::int64_t power = -9; power < suffix.power_of_10; power += 3) nanos *= 1000;
    return nanos;
  }
  std::string digits = concat(whole, fraction);
  for (std::int64_t i = 0; i < suffix.power_of_1024; ++i) multiply_by_1024(digits);
  return shifted(digits, 9 + suffix.power_of_10 - static_cast<std::int64_t>(fraction.size()));
}

std::string digits_of(Int128 value) {
  std::string text;
  for (; value != 0; value /= 10) text.insert(text.begin(), static_cast<char>('0' + value % 10));
  return text;
}

// Divides `value` by `base` as often as leaves it whole, up to `most` times, and returns how often.
std::size_t remove_factors(Int128& value, int base, std::size_t most) {
  std::size_t count = 0;
  for (; count < most && value % base == 0; ++count) value /= base;
  return count;
}

std::int64_t in_units_of(Int128 nanos, Int128 unit) noexcept {
  const Int128 rounded = (nanos + (nanos < 0 ? 1 - unit : unit - 1)) / unit;
  return static_cast<std::int64_t>(std::clamp(rounded, -largest_int - 1, largest_int));
}

}  // namespace

Quantity::Quantity(std::int64_t units, Format format) noexcept : nanos_(units * billion), format_(format) {}

Quantity Quantity::parse(std::string_view text) {
  const auto invalid = [text](std::string_view cause) {
    return Error(Code::Invalid, concat(quote(truncate(text, 64)), cause));
  };
  const bool negative = detail::take_sign(text);
  const std::string_view whole = detail::take_digits(text);
  const std::string_view fraction = detail::take(text, '.') ? detail::take_digits(text) : "";
  const auto suffix = read_suffix(text);
  if ((whole.empty() && fraction.empty()) || !suffix)
    throw invalid(" is not a quantity such as 500m, 2 or 1.5Gi");

  Int128 size = nanos_of(whole, fraction, *suffix);
  if (suffix->format == Format::Binary) size = std::min(size, largest_int * billion);
  if (size == too_many_nanos) throw invalid(" is too large: a quantity must be below 1e28");

  Quantity result(0, suffix->format);
  result.nanos_ = negative ? -size : size;
  return result;
}

Quantity Quantity::from_json(const Json& value) {
  if (value.is_string()) return parse(value.as_string());
  if (value.is_number()) return parse(value.dump());
  throw Error(Code::Invalid, "a quantity must be a string or a number");
}

std::string Quantity::to_string() const {
  if (nanos_ == 0) return "0";
  const std::string_view sign = nanos_ < 0 ? "-" : "";
  Int128 size = nanos_ < 0 ? -nanos_ : nanos_;

  // A binary value that is small or has a fraction is written as a decimal one.
  if (format_ == Format::Binary && size % billion == 0 && size >= 1024 * billion) {
    size /= billion;
    const std::size_t step = remove_factors(size, 1024, binary_suffixes.size() - 1);
    return concat(sign, digits_of(size), binary_suffixes.at(step));
  }
  if (format_ == Format::Exponent) {
    const int power =
        3 * static_cast<int>(remove_factors(size, 1000, std::numeric_limits<std::size_t>::max())) - 9;
    return concat(sign, digits_of(size), power == 0 ? "" : concat("e", power));
  }
  const std::size_t step = remove_factors(size, 1000, decimal_suffixes.size() - 1);
  return concat(sign, digits_of(size), decimal_suffixes.at(step));
}

std::int64_t Quantity::as_int() const noexcept {
  return in_units_of(nanos_, billion);
}

std::int64_t Quantity::as_milli() const noexcept {
  return in_units_of(nanos_, billion / 1000);
}

Quantity operator+(const Quantity& a, const Quantity& b) {
  Quantity sum(0, a.nanos_ == 0 ? b.format_ : a.format_);
  sum.nanos_ = a.nanos_ + b.nanos_;
  if (sum.nanos_ >= too_many_nanos || sum.nanos_ <= -too_many_nanos) {
    throw Error(Code::Invalid, "the result is too large: a quantity must be below 1e28");
  }
  return sum;
}

Quantity operator-(const Quantity& a, const Quantity& b) {
  Quantity negated = b;
  negated.nanos_ = -b.nanos_;
  return a + negated;
}

}  // namespace davit
