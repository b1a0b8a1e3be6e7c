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

std::optional<EventCorrelator::Write> EventCorrelator::correlate(const EventInput& input, os::Instant now,
                                                                 Time wall_clock) {
  const Json& object = input.object;
  const std::string_view type = input.warning ? "Warning" : "Normal";
  const std::string_view reason = truncate(input.reason, max_reason_bytes);
  std::string message(truncate(input.message, max_message_bytes));

  const std::string about = concat(input.source, "/", object["kind"].as_string(), "/",
                                   object["name"].as_string(), "/", object["uid"].as_string(), "/", type);
  std::string key = concat(about, "/", quote(reason));
  if (should_aggregate(key, message, now)) {
    message = std::string(truncate(concat("(combined from similar events): ", message), max_message_bytes));
  } else {
    key += concat("/", message);
  }

  // An input that the rate limit drops is still counted.
  Series& series = series_[key];
  if (series.count++ == 0) {
    series.name = new_name(object, wall_clock);
    series.first = wall_clock;
  }
  if (!take_token(about, now)) return std::nullopt;

  const std::string_view ns = object["namespace"].as_string();
  return Write{{{"apiVersion", "v1"},
                {"kind", "Event"},
                {"metadata", {{"name", series.name}, {"namespace", ns.empty() ? "default" : ns}}},
                {"involvedObject", object},
                {"type", type},
                {"reason", reason},
                {"message", message},
                {"source", {{"component", input.source}}},
                {"reportingComponent", input.source},
                {"count", series.count},
                {"firstTimestamp", format_time(series.first)},
                {"lastTimestamp", format_time(wall_clock)}},
               std::exchange(series.written, true)};
}

bool EventCorrelator::take_token(const std::string& key, os::Instant now) {
  TokenBucket& bucket = buckets_[key];
  const std::chrono::duration<double> elapsed = now - std::exchange(bucket.refilled, now);
  bucket.tokens = std::min(burst, bucket.tokens + elapsed / refill_period);
  if (bucket.tokens < 1) return false;
  --bucket.tokens;
  return true;
}

bool EventCorrelator::should_aggregate(const std::string& key, const std::string& message, os::Instant now) {
  Aggregate& aggregate = aggregates_[key];
  if (now - std::exchange(aggregate.last, now) > similarity_window) aggregate.messages.clear();
  if (aggregate.messages.size() < many_messages) aggregate.messages.insert(std::hash<std::string>()(message));
  return aggregate.messages.size() == many_messages;
}

std::string EventCorrelator::new_name(const Json& object, Time wall_clock) {
  // Two Events can have the same timestamp, but need different names.
  last_stamp_ = std::max(last_stamp_ + 1, std::chrono::nanoseconds(wall_clock.time_since_epoch()).count());
  std::array<char, 17> stamp{};
  std::to_chars(stamp.begin(), stamp.end() - 1, last_stamp_, 16);
  const std::string name = concat(object["name"].as_string(), ".", stamp.data());
  return is_dns_subdomain(name) ? name : api::new_uuid();
}

}  // namespace davit::events
