#include "operator/play/play_reconciler.hpp"

#include "operator/object/runs.hpp"
#include "operator/play/children.hpp"
#include "operator/play/progress.hpp"

#include <unistd.h>

#include <array>

namespace kuberik {
namespace {

namespace kinds = davit::kinds;
using davit::concat;
using davit::Context;
using davit::Key;
using davit::Object;
using namespace std::chrono_literals;

// No event tells of a quota that is raised.
constexpr auto obstacle_recheck = 5s;

// Something that keeps a Play from going on, and may pass.
class Obstacle : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

std::string host_name() {
  std::array<char, 256> name{};
  ::gethostname(name.data(), name.size() - 1);
  return name.data();
}

// One reconcile of one Play.
class Performance {
 public:
  Performance(const Studio& studio, Context& ctx, Object play)
      : studio_(studio), ctx_(ctx), play_(std::move(play)), status_(play_["status"]) {}

  davit::Result run() {
    davit::Result result;
    try {
      if (!is_over()) result = perform();
    } catch (const Problem& problem) {
      finish(phases::error, problem);
    } catch (const Obstacle& obstacle) {
      status_.set("message", concat("waiting: ", obstacle.what()));
      save();
      return davit::requeue_after(obstacle_recheck);
    }
    if (is_over()) remove_claims();
    return result;
  }

 private:
  [[nodiscard]] bool is_over() const { return is_final(phase_of(play_.json())); }

  void save() { play_ = ctx_.save_status(play_, status_); }

  davit::Result perform() {
    const Script script = read_play(play_.json());
    check_origin();
    const Json values = resolve_vars(script, play_.json());
    if (phase_of(play_.json()).empty()) prepare(script, values);

    const Progress progress = advance(script, values, play_.json(), observe_jobs());
    status_ = progress.status;
    status_.set("phase", phases::running).erase("message");
    for (const Cue& cue : progress.due) {
      ensure(kinds::job, studio_.jobs, desired_job(play_.json(), script, cue));
      status_.edit("jobs").set(cue.key, cue.job);
    }

    if (progress.outcome != Outcome::Open) {
      finish(progress.outcome == Outcome::Success ? phases::complete : phases::failed, progress.cause);
    } else if (is_mere_progress() && ctx_.has_write_backlog()) {
      return davit::requeue_after(1s);
    } else {
      save();
    }
    return davit::done();
  }

  // Throws a `Problem` unless the Play may have Jobs on the host's authority.
  void check_origin() {
    if (play_.generation() > 1)
      throw Problem(reasons::invalid_spec,
                    "spec: it was changed while the plugin's webhooks were not registered");
    if (phase_of(play_.json()).empty() && is_restored()) {
      throw Problem(reasons::restored,
                    concat("it is a copy of a Play that may have run already. To run it, create it without "
                           "an owner, the labels of a Movie, or the annotations ",
                           annotations::admitted, " and ", annotations::restored));
    }
    if (!studio_.policy.has_marked(ctx_, play_) && !is_under_way()) {
      throw Problem(
          reasons::not_admitted,
          "it was created while the plugin's webhooks were not registered, so its author was not checked");
    }
  }

  bool is_restored() {
    const auto movie_uid = play_.label(labels::movie_uid);
    if (!movie_uid) return !davit::annotation(play_.json(), annotations::restored).empty();
    const auto owner = play_.owner();
    if (!owner || !owner->is(movie_kind)) return true;
    const auto is_owner = [&](const std::optional<Object>& movie) {
      return movie && movie->uid() == *movie_uid;
    };
    return !is_owner(ctx_.get(studio_.movies, sibling(owner->name))) &&
           !is_owner(ctx_.fetch(movie_kind, sibling(owner->name)));
  }

  // Whether the plugin began the Play before it gave marks, or under an earlier policy. The status alone
  // would not show that, since some roles that allow Plays allow their status too.
  bool is_under_way() {
    if (play_["status"].empty()) return false;
    const auto vars =
        ctx_.get_or_fetch(studio_.config_maps, kinds::config_map, sibling(vars_map_name(play_.json())));
    return vars && vars->is_owned_by(play_);
  }

  void prepare(const Script& script, const Json& values) {
    for (const Json& map : desired_config_maps(play_.json(), values))
      ensure(kinds::config_map, studio_.config_maps, map);
    for (const Json& claim : script.claim_templates.items()) {
      ensure(kinds::persistent_volume_claim, studio_.claims, desired_claim(play_.json(), claim));
      status_.edit("provisionedVolumes").set(name_of(claim), claim_name(play_.json(), claim));
    }
    status_.set("phase", phases::created)
        .set("startTime", davit::format_time(davit::now()))
        .set("varsConfigMap", vars_map_name(play_.json()))
        .set("runner", host_name())
        .erase("message");
    save();
  }

  Jobs observe_jobs() {
    Jobs jobs;
    for (const Object& job : ctx_.owned_by(studio_.jobs, play_))
      jobs.emplace(job.name(), outcome_of_job(job.json()));
    bool has_lost_job = false;
    // A new leader's cache may lag, and only the server can say that a Job is gone.
    for (const auto& [key, name] : status_["jobs"].members()) {
      if (status_["frames"].contains(key) || jobs.contains(name.as_string())) continue;
      const auto job = ctx_.fetch(kinds::job, sibling(name.as_string()));
      if (job && job->is_owned_by(play_)) {
        jobs.emplace(job->name(), outcome_of_job(job->json()));
      } else {
        has_lost_job = true;
      }
    }
    // The Jobs of a deleted Play go too, and such a Play must not move on to its next scene.
    if (has_lost_job) ctx_.confirm(play_);
    return jobs;
  }

  // Whether the only news is that some frames of a scene have ended, which their Jobs will go on telling.
  [[nodiscard]] bool is_mere_progress() const {
    const Json& stored = play_["status"];
    return status_["frames"] != stored["frames"] && status_["jobs"] == stored["jobs"] &&
           status_["phase"] == stored["phase"];
  }

  [[nodiscard]] Key sibling(std::string_view name) const {
    return {std::string(play_.ns()), std::string(name)};
  }

  void ensure(const davit::Kind& kind, davit::Cache cache, const Json& child) {
    const Key key = sibling(name_of(child));
    const std::string what = concat(kind.name, " ", key.name);
    const auto cached = ctx_.get(cache, key);
    if ((cached && cached->is_owned_by(play_)) || create(child, what)) return;
    // A name conflict ends the Play for good, so it is judged on what the API server has.
    const auto existing = ctx_.fetch(kind, key);
    if (existing && existing->is_owned_by(play_)) return;
    if (!existing || is_left_over(*existing))
      throw Obstacle(concat(what, " of a deleted Play has yet to go"));
    throw Problem(reasons::name_conflict, concat(what, " exists, and is not this Play's"));
  }

  // Returns false if the name is taken.
  bool create(const Json& child, const std::string& what) {
    try {
      ctx_.create(child);
      return true;
    } catch (const davit::Error& error) {
      if (error.is_already_exists()) return false;
      const std::string refusal =
          concat(what, " was refused: ", error.status()["message"].as_string(error.what()));
      if (error.is_rejection()) throw Problem(reasons::rejected, refusal);
      if (is_forbidden(error)) throw Obstacle(refusal);
      throw;
    }
  }

  bool is_left_over(const Object& child) {
    const auto owner = child.owner();
    if (!owner || !owner->is(play_kind)) return false;
    const auto current = owner->name == play_.name() ? play_ : ctx_.fetch(play_kind, sibling(owner->name));
    return !current || current->uid() != owner->uid || current->deleting();
  }

  void finish(std::string_view phase, const std::optional<Problem>& cause) {
    // Whoever follows the phases sees none skipped.
    if (phase_of(play_.json()) == phases::created) {
      status_.set("phase", phases::running);
      save();
    }
    // Looked up first, since the end of a delete Play lets the object go.
    const auto subject = find_subject();
    status_ = ended(status_, phase, cause, davit::now());
    save();
    if (!subject) return;
    if (phase == phases::complete) {
      ctx_.event(*subject, "PlayComplete", describe(play_.json()));
    } else {
      ctx_.warning_event(*subject, "PlayFailed", describe(play_.json()));
    }
  }

  // Kubernetes keeps each PVC until no Pod uses it. One that a user has just taken from the Play stays.
  void remove_claims() {
    for (const Object& claim : ctx_.owned_by(studio_.claims, play_)) ctx_.remove_if_unchanged(claim);
  }

  std::optional<Object> find_subject() {
    const auto owner = play_.owner();
    const auto subject = subject_of(play_.json());
    // Anyone who can make a Play can write these annotations.
    if (!owner || !owner->is(movie_kind) || !subject || is_off_limits(subject->api_version, subject->kind)) {
      return std::nullopt;
    }
    const Key key = sibling(subject->name);
    const auto cache =
        ctx_.watched(studio_.objects, {std::string(subject->api_version), std::string(subject->kind), key.ns})
            .cache;
    try {
      auto object = cache ? ctx_.get(*cache, key) : ctx_.fetch({subject->api_version, subject->kind}, key);
      if (object && play_.label(labels::object_uid) == object->uid()) return object;
    } catch (const davit::Error& error) {
      ctx_.debug("the Play's object gets no event", {{"error", error.what()}});
    }
    return std::nullopt;
  }

  const Studio& studio_;
  Context& ctx_;
  Object play_;
  Json status_;
};

}  // namespace

davit::Result reconcile_play(const Studio& studio, Context& ctx, const Key& key) {
  auto play = ctx.get(studio.plays, key);
  if (!play || play->deleting()) return davit::done();
  const auto slot = studio.large_plays.reserve(play->text().size());
  try {
    return Performance(studio, ctx, std::move(*play)).run();
  } catch (const davit::Error& error) {
    // The Play was deleted meanwhile, and the watch is about to say so.
    if (error.is_not_found()) return davit::requeue_after(1s);
    throw;
  }
}

}  // namespace kuberik
