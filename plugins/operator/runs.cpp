#include "runs.hpp"

#include "input.hpp"

#include <davit/metadata.hpp>
#include <davit/names.hpp>
#include <davit/text.hpp>

#include <algorithm>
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

// A Play that is being deleted still has its name, and perhaps running Jobs.
bool is_in_the_way(const Json& play) {
  return !play.is_null() && (!is_final(phase_of(play)) || is_deleting(play));
}

Step step_for_deletion(const Json& newest) {
  if (run_of(name_of(newest)) == delete_run) return {phase_of(newest) == phases::complete ? Release : None};
  return is_in_the_way(newest) ? Step() : Step{Start, delete_run};
}

Step step_for_change(const Json& object, const Json& newest) {
  const Run last = run_of(name_of(newest));
  if (is_in_the_way(newest) || last == delete_run) return {};
  if (const Run generation = generation_of(object); generation > 0) {
    return generation > last ? Step{Start, generation} : Step();
  }
  return trigger_of(object) == recorded_trigger(newest) ? Step() : Step{Start, last + 1};
}

}  // namespace

bool is_selected(const Entry& entry, const Json& object) {
  const Json& own = object["metadata"]["labels"];
  return !own.contains(labels::play) && entry.selector.matches(own);
}

std::string trigger_of(const Json& object) {
  if (generation_of(object) > 0) return concat(generation_of(object));
  Json content = object;
  content.erase("metadata");
  content.erase("status");
  return davit::short_hash(content.dump(), 16);
}

Step next_step(const Movie& movie, const Entry& entry, const Json& object, const Json& newest) {
  const auto finalizers = object["metadata"]["finalizers"].items();
  const bool held = std::ranges::find(finalizers, Json(movie.finalizer())) != finalizers.end();
  const bool selected = is_selected(entry, object);
  const bool to_hold = selected && !entry.on_delete.empty();
  if (held && !to_hold) return {Release};
  if (is_deleting(object)) return held ? step_for_deletion(newest) : Step();
  if (to_hold && !held) return {Hold};
  return selected ? step_for_change(object, newest) : Step();
}

Json desired_play(const Movie& movie, const Entry& entry, const Json& object, std::string_view text,
                  Run run) {
  const std::string_view uid = object["metadata"]["uid"].as_string();
  Json play = movie.play;
  play.edit("spec").set("entry", run == delete_run ? entry.on_delete : entry.screenplay);
  if (text.size() <= max_input_bytes) play.edit("spec").set("input", text);

  Json& metadata = play.edit("metadata").set("name", play_name(movie.name, movie.uid, uid, run));
  metadata.edit("labels").set(labels::object_uid, uid);
  Json& noted = metadata.edit("annotations");
  noted.set(annotations::object, concat(entry.kind, "/", name_of(object)))
      .set(annotations::api_version, entry.api_version)
      .set(annotations::trigger, trigger_of(object));
  if (text.size() > max_input_bytes) noted.set(annotations::oversize, concat(text.size()));
  return play;
}

Json reported_status(const Json& object, const Json& play, davit::Time at) {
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
  const std::string_view on_ending = phase == phases::complete ? "True" : "False";
  davit::set_condition(status,
                       {.type = "Ready",
                        .status = std::string(is_final(phase) ? on_ending : "Unknown"),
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
