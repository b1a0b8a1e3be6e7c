// Resolves the scaling policy of one PVC from its inspector and from annotations.
#pragma once

#include "pvcscaling/api/names.hpp"
#include "pvcscaling/api/size.hpp"

#include <davit/time.hpp>

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace pvcscaling {

using Duration = davit::Time::duration;

struct ForecastOptions {
  Duration window = std::chrono::hours(1);
  Duration lead_time = std::chrono::minutes(30);
};

/// The values of `spec.pvcScaling` after annotations are applied. An optional size is 0 if it is not set.
struct Policy {
  std::int64_t space_threshold = 0;
  std::int64_t inode_threshold = 0;
  /// In a valid policy, exactly one of `increase_percent` and `increase` is above 0.
  std::int64_t increase_percent = 0;
  Bytes increase = 0;
  Bytes min_increase = 0;
  Bytes max_increase = 0;
  Bytes round_up_to = 0;
  /// The lower of `maxSize` and `hardMaxSize`.
  Bytes max_size = 0;
  Duration cooldown{};
  Duration resize_timeout = std::chrono::minutes(30);
  std::int64_t consecutive_samples = 1;
  std::optional<ForecastOptions> forecast;
  bool dry_run = false;
  bool ignored = false;

  /// Describes the first malformed value. If it is not empty, the PVC must not be resized.
  std::string error;
  bool increase_is_invalid = false;
  /// A message for each invalid annotation that was ignored in favour of the Pod's or the inspector's value.
  std::vector<std::string> ignored_annotations;
};

/// Takes each field from the PVC's annotations, or else from the Pod's, or else from the inspector. `pod` and
/// `pvc` may be JSON null. A Pod cannot switch off the inspector's `dryRun`.
Policy resolve_policy(const Json& inspector, const Json& pod, const Json& pvc);

/// Returns a message for each of the inspector's limits that an annotation has loosened: `maxSize` by the PVC
/// or the Pod, and `cooldown` or `maxIncrease` by the Pod.
std::vector<std::string> lifted_limits(const Json& inspector, const Json& pod, const Json& pvc);

/// Returns `spec.pollInterval`, or its default. Throws a `davit::Error` that names the field if it is
/// invalid.
Duration poll_interval(const Json& inspector);

/// Returns why the inspector's spec is invalid, or an empty string if it is valid.
std::string spec_error(const Json& inspector);

}  // namespace pvcscaling
