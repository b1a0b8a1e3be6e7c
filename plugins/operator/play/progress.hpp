/// The engine. What a Play does next depends on nothing but the Play and its Jobs.
#pragma once

#include "operator/api/play_spec.hpp"
#include "operator/api/reasons.hpp"

#include <davit/time.hpp>

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace kuberik {

enum class Outcome { Unfinished, Success, Failure };

Outcome outcome_of_job(const Json& job);

/// The Jobs that a Play owns, by name.
using Jobs = std::map<std::string, Outcome, std::less<>>;

/// A Job to start. It points into the script.
struct JobToStart {
  std::string key;
  std::string job;
  const Frame* frame = nullptr;
  std::optional<std::size_t> copy;
};

struct Progress {
  /// The Play's status, with `frames` and `jobs` brought up to date.
  Json status;
  std::vector<JobToStart> to_start;
  Outcome outcome = Outcome::Unfinished;
  /// Set if the outcome is a failure.
  std::optional<ConditionError> cause;
};

/// `values` come from `resolve_vars`. A Job that the status records and `jobs` lacks has failed.
Progress evaluate_play(const PlaySpec& play_spec, const Json& values, const Json& play, const Jobs& jobs);

/// `status` in a final phase.
Json final_status(Json status, std::string_view phase, const std::optional<ConditionError>& cause,
                  davit::Time at);

}  // namespace kuberik
