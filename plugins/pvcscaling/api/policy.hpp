// The rules that apply to one claim.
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

/// For the sizes that are optional, 0 means none.
struct Policy {
  std::int64_t space_threshold = 0;
  std::int64_t inode_threshold = 0;
  /// Exactly one of these two is above 0.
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

  /// The first value that is malformed. With one, the rest must not be acted on.
  std::string error;
  bool increase_is_invalid = false;
  /// Annotations that could not be read, and gave way to the next level.
  std::vector<std::string> ignored_annotations;
};

/// Field by field from the claim's annotations, else the Pod's, else the inspector. Either may be null.
/// A Pod cannot switch off the inspector's `dryRun`.
Policy resolve_policy(const Json& inspector, const Json& pod, const Json& pvc);

/// A sentence for each of the inspector's limits that an annotation has loosened: `maxSize` by the PVC or
/// the Pod, and `cooldown` or `maxIncrease` by the Pod.
std::vector<std::string> lifted_limits(const Json& inspector, const Json& pod, const Json& pvc);

/// Throws `davit::Error` naming the field.
Duration poll_interval(const Json& inspector);

/// Why the inspector's own values cannot be used, or nothing.
std::string spec_error(const Json& inspector);

}  // namespace pvcscaling
