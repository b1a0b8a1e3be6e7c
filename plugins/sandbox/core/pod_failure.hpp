// Decides when a failed Pod is replaced under `davit/pod-failure-policy: Recreate`.
#pragma once

#include "sandbox/core/parsed_annotation.hpp"

#include <davit/json.hpp>
#include <davit/time.hpp>

#include <cstdint>
#include <optional>
#include <string>

namespace sandbox {

using davit::Json;

enum class PodFailurePolicy : std::uint8_t { Recreate };

ParsedAnnotation<PodFailurePolicy> pod_failure_policy(const Json& object);

/// The latest failure of a Sandbox's Pod. It is stored in the Sandbox's annotation `davit/last-pod-failure`,
/// so that neither the Pod's deletion nor a restart resets the backoff.
struct PodFailure {
  /// Returns nothing if the annotation is absent or does not parse.
  static std::optional<PodFailure> recorded_in(const Json& sandbox);
  /// Returns the value for the annotation.
  [[nodiscard]] std::string to_string() const;

  std::string pod_uid;
  /// The number of consecutive failures, including this one.
  std::int64_t count = 0;
  davit::Time replace_at;
};

/// Returns the failure of `pod` if the Pod is to be replaced and the Sandbox has no record of that yet. The
/// delay doubles from 5 s to 5 min. As in the kubelet, it starts over after 10 min without a failure.
std::optional<PodFailure> unrecorded_failure(const Json& sandbox, const Json& pod, davit::Time now);

/// Returns when `pod` is to be deleted, or nothing if it is not to be or its failure is not recorded yet.
std::optional<davit::Time> replacement_time(const Json& sandbox, const Json& pod);

}  // namespace sandbox
