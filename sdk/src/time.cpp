#include <davit/time.hpp>

#include "clock.hpp"
#include "digits.hpp"

#include <davit/error.hpp>
#include <davit/text.hpp>

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <optional>

namespace davit {
namespace {

namespace chrono = std::chrono;

constinit std::atomic<Time (*)()> other_clock = nullptr;
constinit std::atomic<Time (*)()> host_clock = nullptr;

// In `shape`, a 9 stands for any digit.
bool has_shape(std::string_view text, std::string_view shape) {
  return std::ranges::equal(text, shape,
                            [](char c, char s) { return s == '9' ? c >= '0' && c <= '9' : c == s; });
}

int number(std::string_view digits) {
  int value = 0;
  for (const char digit : digits) value = value * 10 + (digit - '0');
  return value;
}

std::optional<chrono::minutes> read_offset(std::string_view zone) {
  if (zone == "Z") return chrono::minutes(0);
  if (!has_shape(zone, "+99:99") && !has_shape(zone, "-99:99")) return std::nullopt;
  const int hours = number(zone.substr(1, 2));
  const int minutes = number(zone.substr(4, 2));
  if (hours > 23 || minutes > 59) return std::nullopt;
  return chrono::minutes((zone[0] == '-' ? -1 : 1) * (hours * 60 + minutes));
}

std::optional<Time> read_time(std::string_view text) {
  constexpr std::string_view shape = "9999-99-99T99:99:99";
  if (!has_shape(text.substr(0, shape.size()), shape)) return std::nullopt;
  const auto field = [&](std::size_t at) { return static_cast<unsigned>(number(text.substr(at, 2))); };
  const chrono::year_month_day date{chrono::year(number(text.substr(0, 4))), chrono::month(field(5)),
                                    chrono::day(field(8))};
  if (!date.ok() || field(11) > 23 || field(14) > 59 || field(17) > 59) return std::nullopt;
  Time time = chrono::sys_days(date) + chrono::hours(field(11)) + chrono::minutes(field(14)) +
              chrono::seconds(field(17));

  text.remove_prefix(shape.size());
  if (detail::take(text, '.')) {
    std::string fraction(detail::take_digits(text));
    if (fraction.empty()) return std::nullopt;
    fraction.resize(6, '0');
    time += chrono::microseconds(number(fraction));
  }
  const auto offset = read_offset(text);
  if (!offset) return std::nullopt;
  return time - *offset;
}

std::string padded(std::int64_t value, std::size_t width) {
  const std::string digits = std::to_string(value);
  return std::string(width - digits.size(), '0') + digits;
}

// Clamps a time to the years that RFC 3339 allows, since an offset can move it just outside them.
Time writable(Time time) {
  constexpr Time first = chrono::sys_days(chrono::year(0) / 1 / 1);
  constexpr Time last = chrono::sys_days(chrono::year(10000) / 1 / 1) - chrono::microseconds(1);
  return std::clamp(time, first, last);
}

}  // namespace

void detail::use_clock(Time (*clock)()) noexcept {
  other_clock = clock;
}

void detail::follow_host_clock(Time (*clock)()) noexcept {
  host_clock = clock;
}

Time now() {
  const auto clock = host_clock.load();
  return clock ? clock() : detail::host_time();
}

Time detail::host_time() {
  if (const auto clock = other_clock.load()) return clock();
  return chrono::floor<chrono::microseconds>(chrono::system_clock::now());
}

Time parse_time(std::string_view text) {
  if (const auto time = read_time(text)) return *time;
  throw Error(Code::Invalid,
              concat(quote(truncate(text, 64)), " is not an RFC 3339 time such as 2024-03-01T00:30:00Z"));
}

std::string format_time(Time time) {
  return format_micro_time(time).erase(19, 7);
}

std::string format_micro_time(Time time) {
  time = writable(time);
  const auto midnight = chrono::floor<chrono::days>(time);
  const chrono::year_month_day date(midnight);
  const chrono::hh_mm_ss clock(time - midnight);
  return concat(padded(static_cast<int>(date.year()), 4), "-", padded(static_cast<unsigned>(date.month()), 2),
                "-", padded(static_cast<unsigned>(date.day()), 2), "T", padded(clock.hours().count(), 2), ":",
                padded(clock.minutes().count(), 2), ":", padded(clock.seconds().count(), 2), ".",
                padded(clock.subseconds().count(), 6), "Z");
}

}  // namespace davit
