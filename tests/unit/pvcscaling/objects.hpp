// Builds the inspectors, policies and volume stats that the unit tests share.
#pragma once

#include "pvcscaling/api/policy.hpp"
#include "pvcscaling/usage/volume_stats.hpp"

#include <davit/patch.hpp>
#include <davit/testing/checks.hpp>

#include <chrono>
#include <optional>
#include <string_view>

namespace pvcscaling {

using davit::test::yaml;

inline constexpr Bytes gi = Bytes{1} << 30;
inline constexpr davit::Time noon{std::chrono::sys_days(std::chrono::year(2030) / 1 / 1) +
                                  std::chrono::hours(12)};

inline Json inspector(std::string_view changes = "{}") {
  const Json scaling =
      davit::apply_merge_patch(yaml("{usedSpacePercentage: 80, increaseQuantity: 20%}"), yaml(changes));
  return {{"spec", {{"sidecarImage", "image"}, {"pvcScaling", scaling}}}};
}

inline Json annotated(std::string_view annotations) {
  const Json given = yaml(annotations);
  Json object;
  for (const auto& [name, value] : given.members())
    object.edit("metadata").edit("annotations").set(annotation_key(name), value);
  return object;
}

inline Policy policy(std::string_view changes = "{}") {
  return resolve_policy(inspector(changes), {}, {});
}

inline VolumeStats stats_with_used(Bytes amount, davit::Time time = noon, Bytes total = 100 * gi) {
  return {{total, total - amount}, std::nullopt, time};
}

}  // namespace pvcscaling
