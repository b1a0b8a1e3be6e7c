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

void expect(bool holds, std::string_view what) {
  if (!holds) throw Error(davit::Code::Invalid, concat("expected ", what));
}

std::int64_t to_integer(const Json& value, std::int64_t most) {
  std::int64_t number = value.as_int();
  if (value.is_string()) {
    const std::string_view text = value.as_string();
    const auto read = std::from_chars(text.begin(), text.end(), number);
    if (read.ec != std::errc() || read.ptr != text.end()) number = 0;
  }
  expect(number >= 1 && number <= most, concat("a whole number from 1 to ", most));
  return number;
}

Bytes to_bytes(const Json& value, Bytes least) {
  const Bytes bytes = davit::Quantity::from_json(value).as_int();
  expect(bytes >= least, least == 0 ? "a quantity that is not negative" : "a quantity above 0");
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

bool to_flag(const Json& value) {
  const std::string text = davit::lower_case(value.as_string());
  expect(value.is_bool() || text == "true" || text == "false", "true or false");
  return value.as_bool(text == "true");
}

class Resolver {
 public:
  using Read = std::function<void(const Json&)>;
  enum class Fault : std::uint8_t { Holds, PassesOver };

  Resolver(const Json& pod, const Json& claim, Policy& policy) : pod_(pod), claim_(claim), policy_(policy) {}

  void field(const Json& parent, std::string_view name, const Read& read) {
    const Json& value = parent[name];
    const bool absent = value.is_null() || (value.is_string() && value.as_string().empty());
    if (!absent) hold_on(attempt(concat("the inspector's ", name), value, read));
  }

  void overridable(const Json& parent, std::string_view name, std::string_view key, Fault fault,
                   const Read& read) {
    for (const auto& [object, whose] : {std::pair(&claim_, "claim"), std::pair(&pod_, "Pod")}) {
      const std::string_view value = own_annotation(*object, key);
      if (value.empty()) continue;
      std::string failure =
          attempt(concat("the ", whose, "'s annotation ", annotation_key(key)), value, read);
      if (failure.empty() || fault == Fault::Holds) return hold_on(std::move(failure));
      policy_.passed_over.push_back(std::move(failure));
    }
    field(parent, name, read);
  }

  void hold_on(std::string failure) {
    if (policy_.error.empty()) policy_.error = std::move(failure);
  }

 private:
  static std::string attempt(std::string_view where, const Json& value, const Read& read) {
    try {
      read(value);
      return {};
    } catch (const Error& error) {
      return concat(where, " is ", davit::truncate(value.dump(), 64), ": ",
                    davit::truncate(error.what(), 160));
    }
  }

  const Json& pod_;
  const Json& claim_;
  Policy& policy_;
};

void read_increase(Policy& policy, const Json& value) {
  const std::string_view text = value.as_string();
  if (text.ends_with('%')) {
    policy.increase_percent =
        to_integer(text.substr(0, text.size() - 1), std::numeric_limits<std::int64_t>::max());
  } else {
    policy.increase = to_bytes(value, 1);
  }
}

// A limit of 0 is no limit.
bool is_looser(Bytes limit, Bytes than) {
  return than > 0 && (limit == 0 || limit > than);
}

}  // namespace

Policy resolve_policy(const Json& inspector, const Json& pod, const Json& claim) {
  using enum Resolver::Fault;
  constexpr std::int64_t int32_max = std::numeric_limits<std::int32_t>::max();
  const Json& spec = inspector["spec"]["pvcScaling"];
  const Json nothing;
  Policy p;
  Resolver(nothing, claim, p).overridable(nothing, "", "ignore", Holds, [&](const Json& v) {
    p.ignored = to_flag(v);
  });

  Resolver from(pod, claim, p);
  from.overridable(spec, "usedSpacePercentage", "used-space-percentage", PassesOver,
                   [&](const Json& v) { p.space_threshold = to_integer(v, int32_max); });
  from.overridable(spec, "usedInodesPercentage", "used-inodes-percentage", PassesOver,
                   [&](const Json& v) { p.inode_threshold = to_integer(v, 100); });
  from.overridable(spec, "cooldown", "cooldown", PassesOver,
                   [&](const Json& v) { p.cooldown = std::max(to_duration(v), 0us); });
  from.overridable(spec, "increaseQuantity", "increase-quantity", Holds,
                   [&](const Json& v) { read_increase(p, v); });
  from.overridable(spec, "maxSize", "max-size", Holds, [&](const Json& v) { p.max_size = to_bytes(v, 0); });
  from.overridable(spec, "minIncrease", "min-increase", Holds,
                   [&](const Json& v) { p.min_increase = to_bytes(v, 0); });
  from.overridable(spec, "maxIncrease", "max-increase", Holds,
                   [&](const Json& v) { p.max_increase = to_bytes(v, 1); });
  from.overridable(spec, "dryRun", "dry-run", Holds, [&](const Json& v) { p.dry_run = to_flag(v); });
  // Whoever may only create a Pod must not start resizes where the administrator has allowed none.
  if (spec["dryRun"].as_bool() && !p.dry_run && p.error.empty() && own_annotation(claim, "dry-run").empty()) {
    p.dry_run = true;
    p.passed_over.push_back(concat("the Pod's annotation ", annotation_key("dry-run"),
                                   " cannot switch off the inspector's dryRun; annotate the PVC instead"));
  }
  from.field(spec, "roundUpTo", [&](const Json& v) { p.round_up_to = to_bytes(v, 1); });
  from.field(spec, "consecutiveSamples",
             [&](const Json& v) { p.consecutive_samples = to_integer(v, int32_max); });
  from.field(spec, "resizeTimeout", [&](const Json& v) { p.resize_timeout = to_positive_duration(v); });
  from.field(spec, "hardMaxSize", [&](const Json& v) {
    const Bytes hard = to_bytes(v, 0);
    if (is_looser(p.max_size, hard)) p.max_size = hard;
  });
  if (spec["forecast"].is_object()) {
    Forecasting& forecast = p.forecast.emplace();
    from.field(spec["forecast"], "window", [&](const Json& v) { forecast.window = to_positive_duration(v); });
    from.field(spec["forecast"], "leadTime",
               [&](const Json& v) { forecast.lead_time = std::max(to_duration(v), 0us); });
  }

  p.increase_is_invalid = p.increase == 0 && p.increase_percent == 0;
  if (p.increase_is_invalid) from.hold_on("the inspector's increaseQuantity is empty");
  if (p.space_threshold == 0) from.hold_on("the inspector has no usedSpacePercentage");
  return p;
}

std::vector<std::string> lifted_limits(const Json& inspector, const Json& pod, const Json& claim) {
  const Policy applied = resolve_policy(inspector, pod, claim);
  if (!applied.error.empty()) return {};
  const Policy offered = resolve_policy(inspector, {}, {});
  const Policy without_pod = resolve_policy(inspector, {}, claim);
  const std::string by_pod = concat("Pod ", pod["metadata"]["name"].as_string());

  std::vector<std::string> lifted;
  const auto note = [&](std::string_view who, std::string_view key, std::string_view what) {
    lifted.push_back(concat("the annotation ", annotation_key(key), " of ", who, " ", what));
  };
  if (is_looser(applied.max_size, offered.max_size)) {
    note(own_annotation(claim, "max-size").empty() ? by_pod : "the PVC", "max-size",
         concat("lifts the inspector's maxSize from ", size_text(offered.max_size), " to ",
                applied.max_size > 0 ? size_text(applied.max_size) : "no limit",
                ", which only hardMaxSize prevents"));
  }
  if (is_looser(applied.max_increase, without_pod.max_increase))
    note(by_pod, "max-increase", "raises the inspector's maxIncrease");
  if (applied.cooldown < without_pod.cooldown) note(by_pod, "cooldown", "shortens the inspector's cooldown");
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
