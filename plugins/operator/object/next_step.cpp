#include "operator/object/next_step.hpp"

#include "operator/api/input_path.hpp"
#include "operator/api/reasons.hpp"

#include <davit/metadata.hpp>
#include <davit/names.hpp>
#include <davit/text.hpp>

#include <charconv>

namespace kuberik {
namespace {

using davit::concat;
using enum Step::Action;

std::int64_t generation_of(const Json& object) {
  return object["metadata"]["generation"].as_int();
}

std::string_view recorded_trigger(const Json& play) {
  return play["metadata"]["annotations"][annotations::trigger].as_string();
}

std::string content_hash(const Json& object) {
  Json content = Json::object();
  for (const auto& [key, value] : object.members()) {
    if (key != "metadata" && key != "status") content.set(key, value);
  }
  return davit::short_hash(content.dump(), 16);
}

// A Play that is being deleted blocks the next one too, because its name is still taken and its Jobs may
// still be running.
bool blocks_next_play(const Json& play) {
  return !play.is_null() && (!is_final(phase_of(play)) || is_deleting(play));
}

Step step_for_deletion(const Json& newest) {
  if (run_of(name_of(newest)) == delete_run)
    return {phase_of(newest) == phases::complete ? RemoveFinalizer : None};
  return blocks_next_play(newest) ? Step() : Step{StartPlay, delete_run};
}

Step step_for_change(const Json& object, const Json& newest, const StepInput& step_input) {
  const RunNumber last = run_of(name_of(newest));
  if (blocks_next_play(newest) || last == delete_run || !has_changed_since(object, newest, step_input))
    return {};
  return {StartPlay, generation_of(object) > 0 ? generation_of(object) : last + 1};
}

}  // namespace

bool is_selected(const Entry& entry, const Json& object) {
  const Json& own = object["metadata"]["labels"];
  return !own.contains(labels::play) && entry.selector.matches(own);
}

bool needs_finalizer(const Entry& entry, const Json& object) {
  return !entry.on_delete.empty() && is_selected(entry, object);
}

std::string trigger_of(const Json& object) {
  return generation_of(object) > 0 ? concat(generation_of(object)) : content_hash(object);
}

bool has_changed_since(const Json& object, const Json& play, const StepInput& step_input) {
  if (generation_of(object) == 0) return content_hash(object) != recorded_trigger(play);
  if (generation_of(object) <= run_of(name_of(play))) return false;
  return !step_input.generation_counts_status ||
         content_hash(object) != davit::annotation(play, annotations::content_hash);
}

bool may_have_uncached_play(const Json& object, const Json& newest, RunNumber run) {
  // Deleting an object also raises its generation, so the same test works for a delete Play.
  if (generation_of(object) > 0) return generation_of(object) - 1 > run_of(name_of(newest));
  // For a kind with no generation, the Play for a change takes the next number. If the cache has missed a
  // Play, that name is taken and the create fails, so only a delete Play needs the check.
  return run == delete_run && content_hash(object) != recorded_trigger(newest);
}

Step next_step(const Movie& movie, const Entry& entry, const Json& object, const Json& newest,
               const StepInput& step_input) {
  const bool has_movie_finalizer = step_input.has_orphans || davit::has_finalizer(object, movie.finalizer());
  const bool wants_finalizer = needs_finalizer(entry, object);
  if (has_movie_finalizer && !wants_finalizer) return {RemoveFinalizer};
  if (newest["status"]["reason"] == reasons::not_admitted) return {DeletePlay};
  if (is_deleting(object)) return has_movie_finalizer ? step_for_deletion(newest) : Step();
  if (wants_finalizer && (!has_movie_finalizer || step_input.has_orphans)) return {AddFinalizer};
  return is_selected(entry, object) ? step_for_change(object, newest, step_input) : Step();
}

Json desired_play(const Movie& movie, const Entry& entry, const Json& object, std::string_view text,
                  RunNumber run, const StepInput& step_input) {
  const std::string_view uid = object["metadata"]["uid"].as_string();
  Json play = Json::parse(movie.play);
  play.edit("spec").set("entry", run == delete_run ? entry.on_delete : entry.screenplay);
  if (text.size() <= max_input_bytes) play.edit("spec").set("input", text);

  Json& metadata = play.edit("metadata").set("name", play_name(movie.name, movie.uid, uid, run));
  metadata.edit("labels").set(labels::object_uid, uid);
  Json& play_annotations = metadata.edit("annotations");
  play_annotations.set(annotations::object, concat(entry.kind, "/", name_of(object)))
      .set(annotations::api_version, entry.api_version)
      .set(annotations::trigger, trigger_of(object));
  if (step_input.generation_counts_status && generation_of(object) > 0)
    play_annotations.set(annotations::content_hash, content_hash(object));
  if (text.size() > max_input_bytes) play_annotations.set(annotations::oversize, concat(text.size()));
  return play;
}

Json desired_status(const Json& object, const Json& play, davit::Time at) {
  const std::string_view phase = phase_of(play);
  Json status = object["status"];
  status.set("play", name_of(play)).erase("phase");
  if (!phase.empty()) status.set("phase", phase);

  std::int64_t generation = 0;
  if (generation_of(object) > 0) {
    const std::string_view trigger = recorded_trigger(play);
    std::from_chars(trigger.data(), trigger.data() + trigger.size(), generation);
    status.set("observedGeneration", generation);
  }
  const std::string_view final_ready = phase == phases::complete ? "True" : "False";
  davit::set_condition(status,
                       {.type = "Ready",
                        .status = std::string(is_final(phase) ? final_ready : "Unknown"),
                        .reason = concat("Play", phase.empty() ? "Pending" : phase),
                        .message = describe(play)},
                       generation, at);
  return status;
}

std::string describe(const Json& play) {
  const std::string_view phase = phase_of(play);
  const std::string_view message = play["status"]["message"].as_string();
  std::string state = phase.empty() ? "is pending" : "is " + davit::lower_case(phase);
  if (phase == phases::failed) state = "failed";
  if (phase == phases::error) state = "cannot run";
  return concat("Play ", name_of(play), " ", state, message.empty() ? "" : ": ", message);
}

}  // namespace kuberik
