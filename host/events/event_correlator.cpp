#include "events/event_correlator.hpp"

#include "api/identity.hpp"

#include <davit/names.hpp>
#include <davit/text.hpp>

#include <algorithm>
#include <array>
#include <charconv>
#include <utility>

namespace davit::events {
namespace {

constexpr auto refill_period = std::chrono::seconds(300);
constexpr auto similarity_window = std::chrono::seconds(600);
constexpr std::size_t many_messages = 10;
constexpr std::size_t max_reason_bytes = 128;
constexpr std::size_t max_message_bytes = 1024;

}  // namespace

std::optional<EventCorrelator::Write> EventCorrelator::correlate(const Occurrence& occurrence,
                                                                 os::Instant now, Time wall_clock) {
  const Json& object = occurrence.object;
  const std::string_view type = occurrence.warning ? "Warning" : "Normal";
  const std::string_view reason = truncate(occurrence.reason, max_reason_bytes);
  std::string message(truncate(occurrence.message, max_message_bytes));

  const std::string about = concat(occurrence.source, "/", object["kind"].as_string(), "/",
                                   object["name"].as_string(), "/", object["uid"].as_string(), "/", type);
  std::string key = concat(about, "/", quote(reason));
  if (is_one_of_many(key, message, now)) {
    message = std::string(truncate(concat("(combined from similar events): ", message), max_message_bytes));
  } else {
    key += concat("/", message);
  }

  // One that is dropped still counts.
  Series& series = series_[key];
  if (series.count++ == 0) {
    series.name = new_name(object, wall_clock);
    series.first = wall_clock;
  }
  if (!spend(about, now)) return std::nullopt;

  const std::string_view ns = object["namespace"].as_string();
  return Write{{{"apiVersion", "v1"},
                {"kind", "Event"},
                {"metadata", {{"name", series.name}, {"namespace", ns.empty() ? "default" : ns}}},
                {"involvedObject", object},
                {"type", type},
                {"reason", reason},
                {"message", message},
                {"source", {{"component", occurrence.source}}},
                {"reportingComponent", occurrence.source},
                {"count", series.count},
                {"firstTimestamp", format_time(series.first)},
                {"lastTimestamp", format_time(wall_clock)}},
               std::exchange(series.written, true)};
}

bool EventCorrelator::spend(const std::string& key, os::Instant now) {
  Budget& budget = budgets_[key];
  const std::chrono::duration<double> elapsed = now - std::exchange(budget.refilled, now);
  budget.tokens = std::min(burst, budget.tokens + elapsed / refill_period);
  if (budget.tokens < 1) return false;
  --budget.tokens;
  return true;
}

bool EventCorrelator::is_one_of_many(const std::string& key, const std::string& message, os::Instant now) {
  Similar& similar = similar_[key];
  if (now - std::exchange(similar.last, now) > similarity_window) similar.messages.clear();
  if (similar.messages.size() < many_messages) similar.messages.insert(std::hash<std::string>()(message));
  return similar.messages.size() == many_messages;
}

std::string EventCorrelator::new_name(const Json& object, Time wall_clock) {
  // Two events can fall on one tick of the clock.
  last_stamp_ = std::max(last_stamp_ + 1, std::chrono::nanoseconds(wall_clock.time_since_epoch()).count());
  std::array<char, 17> stamp{};
  std::to_chars(stamp.begin(), stamp.end() - 1, last_stamp_, 16);
  const std::string name = concat(object["name"].as_string(), ".", stamp.data());
  return is_dns_subdomain(name) ? name : api::new_uuid();
}

}  // namespace davit::events
