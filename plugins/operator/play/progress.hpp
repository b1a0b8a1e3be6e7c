/// The engine. What a Play does next depends on nothing but the Play and its Jobs.
#pragma once

#include "operator/api/problem.hpp"
#include "operator/api/script.hpp"

#include <davit/time.hpp>

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace kuberik {

enum class Outcome { Open, Success, Failure };

Outcome outcome_of_job(const Json& job);

/// The Jobs that a Play owns, by name.
using Jobs = std::map<std::string, Outcome, std::less<>>;

/// A Job to start. It points into the script.
struct Cue {
  std::string key;
  std::string job;
  const Frame* frame = nullptr;
  std::optional<std::size_t> copy;
};

struct Progress {
  /// The Play's status, with `frames` and `jobs` brought up to date.
  Json status;
  std::vector<Cue> due;
  Outcome outcome = Outcome::Open;
  /// Set if the outcome is a failure.
  std::optional<Problem> cause;
};

/// `values` come from `resolve_vars`. A Job that the status records and `jobs` lacks has failed.
Progress advance(const Script& script, const Json& values, const Json& play, const Jobs& jobs);

/// `status` in a final phase.
Json ended(Json status, std::string_view phase, const std::optional<Problem>& cause, davit::Time at);

}  // namespace kuberik
