#include "sandbox/core/pod_failure.hpp"

#include "sandbox/core/names.hpp"
#include "sandbox/core/status.hpp"

#include <davit/metadata.hpp>

#include <algorithm>
#include <chrono>
#include <limits>

namespace sandbox {
namespace {

constexpr std::chrono::seconds first_replacement_delay(5);
constexpr std::chrono::seconds longest_replacement_delay = std::chrono::minutes(5);
constexpr std::chrono::minutes failures_forgotten_after(10);

std::optional<PodFailurePolicy> parse_policy(std::string_view text) {
  return text == "Recreate" ? std::optional(PodFailurePolicy::Recreate) : std::nullopt;
}

bool must_replace(const Json& sandbox, const Json& pod) {
  return pod["status"]["phase"] == "Failed" && !davit::is_deleting(pod) && !is_suspended(sandbox) &&
         pod_failure_policy(sandbox).value;
}

std::chrono::seconds replacement_delay(std::int64_t failures) {
  const std::int64_t doublings = std::min<std::int64_t>(failures - 1, 10);
  return std::min(first_replacement_delay * (1 << doublings), longest_replacement_delay);
}

}  // namespace

ParsedAnnotation<PodFailurePolicy> pod_failure_policy(const Json& object) {
  return parse_annotation(object, annotations::pod_failure_policy, parse_policy, "Recreate");
}

std::optional<PodFailure> PodFailure::recorded_in(const Json& sandbox) {
  const Json record = json_annotation(sandbox, annotations::last_pod_failure);
  const std::int64_t count = record["count"].as_int();
  const auto replace_at = time_in(record["replaceAt"]);
  if (!replace_at || count < 1 || count == std::numeric_limits<std::int64_t>::max()) return std::nullopt;
  return PodFailure{std::string(record["podUID"].as_string()), count, *replace_at};
}

std::string PodFailure::to_string() const {
  return Json{{"podUID", pod_uid}, {"count", count}, {"replaceAt", davit::format_micro_time(replace_at)}}
      .dump();
}

std::optional<PodFailure> unrecorded_failure(const Json& sandbox, const Json& pod, davit::Time now) {
  if (!must_replace(sandbox, pod)) return std::nullopt;
  const std::string_view uid = pod["metadata"]["uid"].as_string();
  const auto last = PodFailure::recorded_in(sandbox);
  if (last && last->pod_uid == uid) return std::nullopt;
  const std::int64_t count = last && now < last->replace_at + failures_forgotten_after ? last->count + 1 : 1;
  return PodFailure{std::string(uid), count, now + replacement_delay(count)};
}

std::optional<davit::Time> replacement_time(const Json& sandbox, const Json& pod) {
  if (!must_replace(sandbox, pod)) return std::nullopt;
  const auto failure = PodFailure::recorded_in(sandbox);
  if (!failure || pod["metadata"]["uid"] != failure->pod_uid) return std::nullopt;
  return failure->replace_at;
}

}  // namespace sandbox
