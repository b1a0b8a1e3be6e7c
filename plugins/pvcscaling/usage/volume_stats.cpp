#include "pvcscaling/usage/volume_stats.hpp"

#include "pvcscaling/api/int128.hpp"

#include <davit/error.hpp>

#include <algorithm>
#include <tuple>
#include <utility>

namespace pvcscaling {
namespace {

using davit::concat;

// A kubelet's stats are discarded if they are older than this. It refreshes them about once a minute.
constexpr auto max_stats_age = std::chrono::minutes(5);

// Parses `body` unless it has too many JSON values. Every value but the outermost follows a comma, a bracket
// or a brace, so counting those characters bounds the number of values.
Json parse_with_limit(std::string_view body, std::size_t max_values) {
  const auto values = std::ranges::count_if(body, [](char c) { return c == ',' || c == '[' || c == '{'; });
  if (std::cmp_greater(values, max_values))
    throw davit::Error(davit::Code::Invalid,
                       concat("the response has more than ", max_values, " JSON values"));
  return Json::parse(body);
}

std::optional<Usage> usage_of(const Json& total, const Json& free) {
  const Usage usage{total.as_int(-1), free.as_int(-1)};
  return usage.total > 0 && usage.free >= 0 && usage.free <= usage.total ? std::optional(usage)
                                                                         : std::nullopt;
}

ScrapeResult parse_sidecar_entry(const Json& entry, davit::Time measured_at) {
  const std::string_view error = entry["error"].as_string(entry["error"].is_null() ? "" : "an error");
  if (!error.empty()) {
    return {.failure = concat("the sidecar reports: ", davit::truncate(error, 160))};
  }
  // A sidecar omits `free_bytes` when it is zero, so a missing field means that the volume is completely
  // full.
  const Json free = entry["free_bytes"].is_null() ? Json(0) : entry["free_bytes"];
  auto space = usage_of(entry["all_bytes"], free);
  if (space && !entry["available_bytes"].is_null())
    space = usage_of(entry["all_bytes"], entry["available_bytes"]);
  if (!space) return {.failure = "the sidecar's volume stats are missing or invalid"};
  return {VolumeStats{*space, usage_of(entry["all_inodes"], entry["free_inodes"]), measured_at}};
}

ScrapeResult parse_kubelet_entry(const Json& volume, davit::Time now) {
  const auto space = usage_of(volume["capacityBytes"], volume["availableBytes"]);
  if (!space) return {.failure = "the kubelet's volume stats are missing or invalid"};
  try {
    const davit::Time measured_at = davit::parse_time(volume["time"].as_string());
    if (now - measured_at > max_stats_age)
      return {.failure = "the kubelet's volume stats are over 5 minutes old"};
    return {VolumeStats{*space, usage_of(volume["inodes"], volume["inodesFree"]), measured_at}};
  } catch (const davit::Error&) {
    return {.failure = "the kubelet's volume stats have no valid timestamp"};
  }
}

}  // namespace

std::int64_t Usage::percent() const {
  return static_cast<std::int64_t>(divide_rounded(Int128{100} * used(), total));
}

void ScrapeResult::merge(const ScrapeResult& other) {
  const auto rank = [](const VolumeStats& candidate) {
    return std::tuple(candidate.space.total, candidate.space.used());
  };
  if (other.stats && (!stats || rank(*other.stats) > rank(*stats))) stats = other.stats;
  // Keep the message that sorts first, so that the status does not depend on the order of the responses.
  if (!other.failure.empty() && (failure.empty() || other.failure < failure)) failure = other.failure;
}

std::map<std::string, ScrapeResult> parse_sidecar_response(std::string_view body, davit::Time measured_at) {
  const Json response = parse_with_limit(body, max_sidecar_values);
  if (!response.is_array()) throw davit::Error(davit::Code::Invalid, "expected a JSON array");
  std::map<std::string, ScrapeResult> results;
  for (const Json& entry : response.items()) {
    results[std::string(entry["pvc_name"].as_string())].merge(parse_sidecar_entry(entry, measured_at));
  }
  return results;
}

std::map<davit::Key, ScrapeResult> parse_kubelet_summary(std::string_view body, davit::Time now) {
  const Json summary = parse_with_limit(body, max_kubelet_values);
  if (!summary.is_object()) throw davit::Error(davit::Code::Invalid, "expected a JSON object");
  std::map<davit::Key, ScrapeResult> results;
  for (const Json& pod : summary["pods"].items()) {
    for (const Json& volume : pod["volume"].items()) {
      const Json& pvc = volume["pvcRef"];
      if (pvc.is_null()) continue;
      results[{std::string(pvc["namespace"].as_string()), std::string(pvc["name"].as_string())}].merge(
          parse_kubelet_entry(volume, now));
    }
  }
  return results;
}

}  // namespace pvcscaling
