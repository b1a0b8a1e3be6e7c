#include "pvcscaling/usage/readings.hpp"

#include "pvcscaling/api/wide.hpp"

#include <davit/error.hpp>

#include <algorithm>
#include <tuple>
#include <utility>

namespace pvcscaling {
namespace {

using davit::concat;

// A kubelet refreshes about once a minute.
constexpr auto oldest_usable = std::chrono::minutes(5);

// Every value but the outermost follows one of these characters, so their number is an upper bound.
Json parse_at_most(std::string_view body, std::size_t most_values) {
  const auto values = std::ranges::count_if(body, [](char c) { return c == ',' || c == '[' || c == '{'; });
  if (std::cmp_greater(values, most_values))
    throw davit::Error(davit::Code::Invalid, concat("the reply has more than ", most_values, " JSON values"));
  return Json::parse(body);
}

std::optional<Usage> usage_of(const Json& total, const Json& free) {
  const Usage usage{total.as_int(-1), free.as_int(-1)};
  return usage.total > 0 && usage.free >= 0 && usage.free <= usage.total ? std::optional(usage)
                                                                         : std::nullopt;
}

Finding from_sidecar(const Json& entry, davit::Time taken) {
  const std::string_view error = entry["error"].as_string(entry["error"].is_null() ? "" : "an error");
  if (!error.empty()) {
    return {.failure = concat("the sidecar reports: ", davit::truncate(error, 160))};
  }
  // A zero is left out, so a disk that is completely full has no `free_bytes`.
  const Json free = entry["free_bytes"].is_null() ? Json(0) : entry["free_bytes"];
  auto space = usage_of(entry["all_bytes"], free);
  if (space && !entry["available_bytes"].is_null())
    space = usage_of(entry["all_bytes"], entry["available_bytes"]);
  if (!space) return {.failure = "the sidecar's figures are missing or impossible"};
  return {Reading{*space, usage_of(entry["all_inodes"], entry["free_inodes"]), taken}};
}

Finding from_kubelet(const Json& volume, davit::Time now) {
  const auto space = usage_of(volume["capacityBytes"], volume["availableBytes"]);
  if (!space) return {.failure = "the kubelet's figures are missing or impossible"};
  try {
    const davit::Time taken = davit::parse_time(volume["time"].as_string());
    if (now - taken > oldest_usable) return {.failure = "the kubelet's figures are over 5 minutes old"};
    return {Reading{*space, usage_of(volume["inodes"], volume["inodesFree"]), taken}};
  } catch (const davit::Error&) {
    return {.failure = "the kubelet's figures have no readable time"};
  }
}

}  // namespace

std::int64_t Usage::percent() const {
  return static_cast<std::int64_t>(divide_rounded(Wide{100} * used(), total));
}

void Finding::merge(const Finding& other) {
  const auto rank = [](const Reading& one) { return std::tuple(one.space.total, one.space.used()); };
  if (other.reading && (!reading || rank(*other.reading) > rank(*reading))) reading = other.reading;
  // The least, so that the message does not depend on which reply came first.
  if (!other.failure.empty() && (failure.empty() || other.failure < failure)) failure = other.failure;
}

std::map<std::string, Finding> read_sidecar_reply(std::string_view body, davit::Time taken) {
  const Json reply = parse_at_most(body, most_sidecar_values);
  if (!reply.is_array()) throw davit::Error(davit::Code::Invalid, "expected a JSON array");
  std::map<std::string, Finding> findings;
  for (const Json& entry : reply.items()) {
    findings[std::string(entry["pvc_name"].as_string())].merge(from_sidecar(entry, taken));
  }
  return findings;
}

std::map<davit::Key, Finding> read_kubelet_summary(std::string_view body, davit::Time now) {
  const Json summary = parse_at_most(body, most_kubelet_values);
  if (!summary.is_object()) throw davit::Error(davit::Code::Invalid, "expected a JSON object");
  std::map<davit::Key, Finding> findings;
  for (const Json& pod : summary["pods"].items()) {
    for (const Json& volume : pod["volume"].items()) {
      const Json& claim = volume["pvcRef"];
      if (claim.is_null()) continue;
      findings[{std::string(claim["namespace"].as_string()), std::string(claim["name"].as_string())}].merge(
          from_kubelet(volume, now));
    }
  }
  return findings;
}

}  // namespace pvcscaling
