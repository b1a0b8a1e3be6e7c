#include "pvcscaling/api/policy.hpp"

#include <davit/error.hpp>
#include <davit/quantity.hpp>
#include <davit/selector.hpp>

#include <algorithm>
#include <charconv>
#include <functional>
#include <limits>

namespace pvcscaling {
namespace {

using davit::concat;
using davit::Error;
using namespace std::chrono_literals;

void expect(bool condition, std::string_view what) {
  if (!condition) throw Error(davit::Code::Invalid, concat("expected ", what));
}

std::int64_t to_integer(const Json& value, std::int64_t max_value) {
  std::int64_t number = value.as_int();
  if (value.is_string()) {
    const std::string_view text = value.as_string();
    const auto result = std::from_chars(text.begin(), text.end(), number);
    if (result.ec != std::errc() || result.ptr != text.end()) number = 0;
  }
  expect(number >= 1 && number <= max_value, concat("a whole number from 1 to ", max_value));
  return number;
}

Bytes to_bytes(const Json& value, Bytes min_value) {
  const Bytes bytes = davit::Quantity::from_json(value).as_int();
  expect(bytes >= min_value, min_value == 0 ? "a quantity that is not negative" : "a quantity above 0");
  return bytes;
}

Duration to_duration(const Json& value) {
  return std::chrono::ceil<Duration>(davit::parse_duration(value.as_string()));
}

Duration to_positive_duration(const Json& value) {
  const Duration duration = to_duration(value);
  expect(duration > 0s, "a duration above 0");
  return duration;
}

bool to_bool(const Json& value) {
  const std::string text = davit::lower_case(value.as_string());
  expect(value.is_bool() || text == "true" || text == "false", "true or false");
  return value.as_bool(text == "true");
}

// Parses the fields of a policy, and records each invalid value in the policy.
class FieldResolver {
 public:
  using Parser = std::function<void(const Json&)>;
  // Whether an invalid annotation prevents the PVC's resizes, or is ignored in favour of the next value in
  // the order PVC, Pod, inspector.
  enum class OnError : std::uint8_t { BlocksResize, Ignored };

  FieldResolver(const Json& pod, const Json& pvc, Policy& policy) : pod_(pod), pvc_(pvc), policy_(policy) {}

  void read_field(const Json& parent, std::string_view name, const Parser& parse) {
    const Json& value = parent[name];
    const bool absent = value.is_null() || (value.is_string() && value.as_string().empty());
    if (!absent) set_error(try_parse(concat("the inspector's ", name), value, parse));
  }

  void read_overridable_field(const Json& parent, std::string_view name, std::string_view key,
                              OnError on_error, const Parser& parse) {
    for (const auto& [object, kind] : {std::pair(&pvc_, "PVC"), std::pair(&pod_, "Pod")}) {
      const std::string_view value = autoscaler_annotation(*object, key);
      if (value.empty()) continue;
      std::string failure =
          try_parse(concat("the ", kind, "'s annotation ", annotation_key(key)), value, parse);
      if (failure.empty() || on_error == OnError::BlocksResize) return set_error(std::move(failure));
      policy_.ignored_annotations.push_back(std::move(failure));
    }
    read_field(parent, name, parse);
  }

  void set_error(std::string failure) {
    if (policy_.error.empty()) policy_.error = std::move(failure);
  }

 private:
  static std::string try_parse(std::string_view location, const Json& value, const Parser& parse) {
    try {
      parse(value);
      return {};
    } catch (const Error& error) {
      return concat(location, " is ", davit::truncate(value.dump(), 64), ": ",
                    davit::truncate(error.what(), 160));
    }
  }

  const Json& pod_;
  const Json& pvc_;
  Policy& policy_;
};

void parse_increase(Policy& policy, const Json& value) {
  const std::string_view text = value.as_string();
  if (text.ends_with('%')) {
    policy.increase_percent =
        to_integer(text.substr(0, text.size() - 1), std::numeric_limits<std::int64_t>::max());
  } else {
    policy.increase = to_bytes(value, 1);
  }
}

// Returns whether `limit` allows more than `original` does. A limit of 0 means unlimited.
bool is_looser(Bytes limit, Bytes original) {
  return original > 0 && (limit == 0 || limit > original);
}

}  // namespace

Policy resolve_policy(const Json& inspector, const Json& pod, const Json& pvc) {
  using enum FieldResolver::OnError;
  constexpr std::int64_t int32_max = std::numeric_limits<std::int32_t>::max();
  const Json& spec = inspector["spec"]["pvcScaling"];
  const Json null_json;
  Policy p;
  FieldResolver(null_json, pvc, p)
      .read_overridable_field(null_json, "", "ignore", BlocksResize,
                              [&](const Json& v) { p.ignored = to_bool(v); });

  FieldResolver resolver(pod, pvc, p);
  resolver.read_overridable_field(spec, "usedSpacePercentage", "used-space-percentage", Ignored,
                                  [&](const Json& v) { p.space_threshold = to_integer(v, int32_max); });
  resolver.read_overridable_field(spec, "usedInodesPercentage", "used-inodes-percentage", Ignored,
                                  [&](const Json& v) { p.inode_threshold = to_integer(v, 100); });
  resolver.read_overridable_field(spec, "cooldown", "cooldown", Ignored,
                                  [&](const Json& v) { p.cooldown = std::max(to_duration(v), 0us); });
  resolver.read_overridable_field(spec, "increaseQuantity", "increase-quantity", BlocksResize,
                                  [&](const Json& v) { parse_increase(p, v); });
  resolver.read_overridable_field(spec, "maxSize", "max-size", BlocksResize,
                                  [&](const Json& v) { p.max_size = to_bytes(v, 0); });
  resolver.read_overridable_field(spec, "minIncrease", "min-increase", BlocksResize,
                                  [&](const Json& v) { p.min_increase = to_bytes(v, 0); });
  resolver.read_overridable_field(spec, "maxIncrease", "max-increase", BlocksResize,
                                  [&](const Json& v) { p.max_increase = to_bytes(v, 1); });
  resolver.read_overridable_field(spec, "dryRun", "dry-run", BlocksResize,
                                  [&](const Json& v) { p.dry_run = to_bool(v); });
  // A user who may only create Pods must not be able to start resizes that the administrator has switched
  // off.
  if (spec["dryRun"].as_bool() && !p.dry_run && p.error.empty() &&
      autoscaler_annotation(pvc, "dry-run").empty()) {
    p.dry_run = true;
    p.ignored_annotations.push_back(
        concat("the Pod's annotation ", annotation_key("dry-run"),
               " cannot switch off the inspector's dryRun; annotate the PVC instead"));
  }
  resolver.read_field(spec, "roundUpTo", [&](const Json& v) { p.round_up_to = to_bytes(v, 1); });
  resolver.read_field(spec, "consecutiveSamples",
                      [&](const Json& v) { p.consecutive_samples = to_integer(v, int32_max); });
  resolver.read_field(spec, "resizeTimeout",
                      [&](const Json& v) { p.resize_timeout = to_positive_duration(v); });
  resolver.read_field(spec, "hardMaxSize", [&](const Json& v) {
    const Bytes hard_max_size = to_bytes(v, 0);
    if (is_looser(p.max_size, hard_max_size)) p.max_size = hard_max_size;
  });
  if (spec["forecast"].is_object()) {
    ForecastOptions& forecast = p.forecast.emplace();
    resolver.read_field(spec["forecast"], "window",
                        [&](const Json& v) { forecast.window = to_positive_duration(v); });
    resolver.read_field(spec["forecast"], "leadTime",
                        [&](const Json& v) { forecast.lead_time = std::max(to_duration(v), 0us); });
  }

  p.increase_is_invalid = p.increase == 0 && p.increase_percent == 0;
  if (p.increase_is_invalid) resolver.set_error("the inspector's increaseQuantity is empty");
  if (p.space_threshold == 0) resolver.set_error("the inspector has no usedSpacePercentage");
  return p;
}

std::vector<std::string> lifted_limits(const Json& inspector, const Json& pod, const Json& pvc) {
  const Policy applied = resolve_policy(inspector, pod, pvc);
  if (!applied.error.empty()) return {};
  const Policy from_inspector = resolve_policy(inspector, {}, {});
  const Policy without_pod = resolve_policy(inspector, {}, pvc);
  const std::string by_pod = concat("Pod ", pod["metadata"]["name"].as_string());

  std::vector<std::string> lifted;
  const auto add = [&](std::string_view annotated_object, std::string_view key, std::string_view what) {
    lifted.push_back(concat("the annotation ", annotation_key(key), " of ", annotated_object, " ", what));
  };
  if (is_looser(applied.max_size, from_inspector.max_size)) {
    add(autoscaler_annotation(pvc, "max-size").empty() ? by_pod : "the PVC", "max-size",
        concat("lifts the inspector's maxSize from ", format_size(from_inspector.max_size), " to ",
               applied.max_size > 0 ? format_size(applied.max_size) : "no limit",
               ", which only hardMaxSize prevents"));
  }
  if (is_looser(applied.max_increase, without_pod.max_increase))
    add(by_pod, "max-increase", "raises the inspector's maxIncrease");
  if (applied.cooldown < without_pod.cooldown) add(by_pod, "cooldown", "shortens the inspector's cooldown");
  return lifted;
}

Duration poll_interval(const Json& inspector) {
  const Json& interval = inspector["spec"]["pollInterval"];
  if (interval.as_string().empty()) return 60s;
  try {
    const Duration duration = to_duration(interval);
    expect(duration >= 1s, "at least 1s");
    return duration;
  } catch (const Error& error) {
    throw error.within("pollInterval");
  }
}

std::string spec_error(const Json& inspector) {
  try {
    poll_interval(inspector);
    davit::Selector::from_json(inspector["spec"]["claimSelector"]);
  } catch (const Error& error) {
    return error.what();
  }
  return resolve_policy(inspector, {}, {}).error;
}

}  // namespace pvcscaling
