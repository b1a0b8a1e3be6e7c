#include "operator/play/progress.hpp"

#include <davit/metadata.hpp>

#include <algorithm>

namespace kuberik {
namespace {

using davit::concat;

constexpr std::size_t max_message_bytes = 4096;

struct Standing {
  Outcome outcome = Outcome::Success;
  std::optional<Problem> cause;

  // Work that runs side by side is open while any of it is, and then as bad as its worst.
  void include(const Standing& other) {
    if (outcome != Outcome::Open && other.outcome != Outcome::Success) outcome = other.outcome;
    if (!cause) cause = other.cause;
  }
};

Standing failure(std::string_view reason, const std::string& message) {
  return {Outcome::Failure, Problem(reason, message)};
}

class Walk {
 public:
  Walk(const Script& script, const Json& values, const Json& play, const Jobs& jobs)
      : script_(script), values_(values), play_(play), jobs_(jobs), status_(play["status"]) {}

  Progress run() && {
    const Standing standing = screenplay(script_.entry, "");
    return {std::move(status_), std::move(due_), standing.outcome, standing.cause};
  }

 private:
  [[nodiscard]] bool holds(const Json& condition) const {
    return std::ranges::any_of(condition.items(), [&](const Json& alternative) {
      return std::ranges::all_of(alternative.members(), [&](const Json::Member& wanted) {
        return values_[wanted.key] == wanted.value;
      });
    });
  }

  Standing screenplay(const std::string& name, const std::string& prefix) {
    for (const Scene& one : script_.screenplays.at(name)) {
      Standing standing = scene(one, prefix + one.name);
      if (standing.outcome == Outcome::Open) return {Outcome::Open};
      if (standing.outcome == Outcome::Failure && !one.ignore_errors) return standing;
    }
    return {};
  }

  Standing scene(const Scene& one, const std::string& key) {
    if (!one.pass.empty() && !holds(one.pass)) {
      return failure(reasons::scene_not_passed, concat("the condition of scene ", key, " is false"));
    }
    Standing all;
    for (const Frame& each : one.frames) all.include(frame(each, concat(key, "/", each.name)));
    return all;
  }

  Standing frame(const Frame& one, const std::string& key) {
    if (holds(one.skip_condition)) return record(one, key, {});
    if (!one.story.empty()) return record(one, key, screenplay(one.story, key + "/"));
    if (one.copies == 1) return record(one, key, job(one, key, std::nullopt));
    Standing all;
    for (std::size_t copy = 0; copy < one.copies; ++copy) {
      const std::string copy_key = concat(key, "/", copy);
      all.include(record(one, copy_key, job(one, copy_key, copy)));
    }
    return all;
  }

  Standing job(const Frame& one, const std::string& key, std::optional<std::size_t> copy) {
    std::string name = job_name(play_, one.name, key);
    const auto failed = [&](std::string_view how) {
      return failure(reasons::frame_failed, concat("frame ", key, " failed: its Job ", name, how));
    };
    const auto found = jobs_.find(name);
    const bool exists = found != jobs_.end();
    if (const Json& result = status_["frames"][key]; !result.is_null()) {
      return result.as_int() == 0 ? Standing() : failed(exists ? " failed" : " is gone");
    }
    if (exists) {
      status_.edit("jobs").set(key, name);
      return found->second == Outcome::Failure ? failed(" failed") : Standing{found->second};
    }
    if (status_["jobs"].contains(key)) return failed(" is gone");
    due_.push_back({key, std::move(name), &one, copy});
    return {Outcome::Open};
  }

  Standing record(const Frame& one, const std::string& key, Standing standing) {
    if (standing.outcome == Outcome::Open) return standing;
    if (one.ignore_errors) standing = {};
    status_.edit("frames").set(key, standing.outcome == Outcome::Success ? 0 : 1);
    return standing;
  }

  const Script& script_;
  const Json& values_;
  const Json& play_;
  const Jobs& jobs_;
  Json status_;
  std::vector<Cue> due_;
};

}  // namespace

Outcome outcome_of_job(const Json& job) {
  if (davit::is_condition_true(job["status"], "Complete")) return Outcome::Success;
  return davit::is_condition_true(job["status"], "Failed") ? Outcome::Failure : Outcome::Open;
}

Progress advance(const Script& script, const Json& values, const Json& play, const Jobs& jobs) {
  return Walk(script, values, play, jobs).run();
}

Json ended(Json status, std::string_view phase, const std::optional<Problem>& cause, davit::Time at) {
  using std::chrono::seconds;
  if (!status.contains("startTime")) status.set("startTime", davit::format_time(at));
  const auto took = std::chrono::floor<seconds>(at - davit::parse_time(status["startTime"].as_string()));
  status.set("phase", phase)
      .set("completionTime", davit::format_time(at))
      .set("duration", davit::format_duration(std::max(took, seconds(0))));
  status.erase("provisionedVolumes");
  status.erase("message");
  if (cause)
    status.set("reason", cause->reason()).set("message", davit::truncate(cause->what(), max_message_bytes));
  return status;
}

}  // namespace kuberik
