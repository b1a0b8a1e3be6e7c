#include <davit/time.hpp>

#include "digits.hpp"

#include <davit/error.hpp>
#include <davit/text.hpp>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdint>
#include <optional>

namespace davit {
namespace {

constexpr std::uint64_t microsecond = 1000;
constexpr std::uint64_t millisecond = 1000 * microsecond;
constexpr std::uint64_t second = 1000 * millisecond;
constexpr std::uint64_t minute = 60 * second;
constexpr std::uint64_t hour = 60 * minute;

struct Unit {
  std::string_view name;
  std::uint64_t nanoseconds;
};

// Both the micro sign and the Greek letter mu are in use.
constexpr std::array<Unit, 8> duration_units{{{"ns", 1},
                                              {"us", microsecond},
                                              {"\u00B5s", microsecond},
                                              {"\u03BCs", microsecond},
                                              {"ms", millisecond},
                                              {"s", second},
                                              {"m", minute},
                                              {"h", hour}}};

// Returns the value in nanoseconds, or nothing if it exceeds `limit`. Anything finer than a nanosecond is
// dropped.
std::optional<std::uint64_t> scale(std::string_view whole, std::string_view fraction, std::uint64_t unit,
                                   std::uint64_t limit) {
  std::uint64_t count = 0;
  if (!whole.empty() && std::from_chars(whole.begin(), whole.end(), count).ec != std::errc())
    return std::nullopt;
  if (count > limit / unit) return std::nullopt;
  std::uint64_t part = 0;
  for (std::size_t at = fraction.size(); at-- > 0;) {
    part = (part + static_cast<std::uint64_t>(fraction[at] - '0') * unit) / 10;
  }
  const std::uint64_t total = count * unit + part;
  return total <= limit ? std::optional(total) : std::nullopt;
}

std::string decimal(std::uint64_t value, std::uint64_t unit) {
  std::string text = std::to_string(value / unit);
  if (value % unit == 0) return text;
  // Adding the unit keeps the fraction's leading zeros.
  const std::string fraction = std::to_string(unit + value % unit);
  return concat(text, ".", fraction.substr(1, fraction.find_last_not_of('0')));
}

}  // namespace

std::chrono::nanoseconds parse_duration(std::string_view text) {
  const auto invalid = [text](std::string_view cause) {
    return Error(Code::Invalid, concat(quote(truncate(text, 64)), cause));
  };
  const bool negative = detail::take_sign(text);
  if (text == "0") return {};

  const std::uint64_t limit = (std::uint64_t{1} << 63U) - (negative ? 0 : 1);
  std::uint64_t total = 0;
  do {
    const std::string_view whole = detail::take_digits(text);
    const std::string_view fraction = detail::take(text, '.') ? detail::take_digits(text) : "";
    const std::string_view name = text.substr(0, text.find_first_of("0123456789."));
    text.remove_prefix(name.size());
    const auto* unit = std::ranges::find(duration_units, name, &Unit::name);
    if ((whole.empty() && fraction.empty()) || unit == duration_units.end()) {
      throw invalid(" is not a duration such as 250ms, 30s or 1h30m");
    }
    const auto part = scale(whole, fraction, unit->nanoseconds, limit - total);
    if (!part) throw invalid(" is longer than the longest duration, 292 years");
    total += *part;
  } while (!text.empty());
  return std::chrono::nanoseconds(static_cast<std::int64_t>(negative ? 0 - total : total));
}

std::string format_duration(std::chrono::nanoseconds duration) {
  if (duration.count() == 0) return "0s";
  const bool negative = duration.count() < 0;
  const auto bits = static_cast<std::uint64_t>(duration.count());
  const std::uint64_t size = negative ? 0 - bits : bits;

  std::string text = negative ? "-" : "";
  if (size < microsecond) return concat(text, size, "ns");
  if (size < millisecond) return concat(text, decimal(size, microsecond), "\u00B5s");
  if (size < second) return concat(text, decimal(size, millisecond), "ms");
  if (size >= hour) text += concat(size / hour, "h");
  if (size >= minute) text += concat(size % hour / minute, "m");
  return concat(text, decimal(size % minute, second), "s");
}

}  // namespace davit
