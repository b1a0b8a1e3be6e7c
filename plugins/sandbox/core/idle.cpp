#include "sandbox/core/idle.hpp"

#include "sandbox/core/names.hpp"
#include "sandbox/core/status.hpp"

#include <davit/error.hpp>
#include <davit/metadata.hpp>

namespace sandbox {
namespace {

std::optional<Period> parse_period(std::string_view text) {
  try {
    const Period period = std::chrono::ceil<Period>(davit::parse_duration(text));
    return period > Period::zero() ? std::optional(period) : std::nullopt;
  } catch (const davit::Error&) {
    return std::nullopt;
  }
}

ParsedAnnotation<davit::Time> time_annotation(const Json& object, std::string_view key) {
  return parse_annotation<davit::Time>(
      object, key, [](std::string_view text) { return time_in(text); },
      "an RFC 3339 time, such as 2030-01-02T15:04:05Z");
}

}  // namespace

ParsedAnnotation<Period> period_in(const Json& object, std::string_view key) {
  return parse_annotation(object, key, parse_period, "a positive duration, such as 10m or 24h");
}

ParsedAnnotation<Period> idle_period(const Json& object) {
  return period_in(object, annotations::suspend_after_idle);
}

ParsedAnnotation<davit::Time> last_activity(const Json& sandbox) {
  return time_annotation(sandbox, annotations::last_activity);
}

ParsedAnnotation<davit::Time> suspended_at(const Json& sandbox) {
  return time_annotation(sandbox, annotations::suspended_at);
}

bool is_asleep(const Json& sandbox) {
  return is_suspended(sandbox) && davit::annotation(sandbox, annotations::suspended_by) == suspended_by_idle;
}

bool has_expired(const Json& sandbox) {
  return ready_reason(sandbox["status"]) == reasons::expired;
}

bool is_unclaimed(const Json& sandbox) {
  return davit::is_controlled_by(sandbox, pool_kind) ||
         (controller_of(sandbox).is_null() && sandbox["metadata"]["labels"].contains(labels::warm_pool));
}

}  // namespace sandbox
