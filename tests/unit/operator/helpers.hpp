/// Builds Plays for the unit tests, and reports why one is invalid.
#pragma once

#include "operator/api/play_spec.hpp"

#include <davit/testing/checks.hpp>

#include <functional>
#include <string>

namespace kuberik {

using davit::concat;
using davit::test::yaml;

inline constexpr std::string_view action = "action: {template: {spec: {containers: [{image: i}]}}}";

inline Json play_with(Json spec) {
  return yaml(
             "{apiVersion: core.kuberik.io/v1alpha1, kind: Play, metadata: {name: p, namespace: ns, uid: u}}")
      .set("spec", std::move(spec));
}

// Returns a Play whose only scene has these frames.
inline Json play_of_frames(std::string_view frames, std::string_view more = "") {
  return play_with(
      yaml(concat("{screenplays: [{name: main, scenes: [{name: s, frames: [", frames, "]}]}], ", more, "}")));
}

inline std::string problem_of(const std::function<void()>& attempt) {
  try {
    attempt();
    return "none";
  } catch (const ConditionError& problem) {
    return concat(problem.reason(), " ", problem.what());
  }
}

inline std::string problem_with(const Json& play) {
  return problem_of([&] { resolve_vars(read_play(play), play); });
}

// Returns a Play with one frame, in which every name is as long as it can be.
inline Json wide_play(std::size_t vars, std::size_t containers, int copies = 1) {
  const Json pod{{"initContainers", Json::array(Json::Array(containers / 2, Json::object()))},
                 {"containers", Json::array(Json::Array(containers - (containers / 2), Json::object()))}};
  Json play = play_of_frames(Json{{"copies", copies}, {"action", {{"template", {{"spec", pod}}}}}}.dump(),
                             "input: '1'");
  play.edit("metadata")
      .set("name", std::string(63, 'p'))
      .set("namespace", std::string(63, 'n'))
      .set("annotations", {{annotations::object, "Kind/" + std::string(253, 'o')}});
  for (std::size_t i = 0; i < vars; ++i) {
    Json var{{"name", concat("V", i)}};
    if (i % 2 == 1) var.set("valueFrom", {{"secretKeyRef", {{"name", std::string(253, 's')}, {"key", "k"}}}});
    play.edit("spec").edit("vars").push(var);
  }
  return play;
}

}  // namespace kuberik
