#include "helpers.hpp"
#include "operator/play/children.hpp"
#include "operator/play/progress.hpp"
#include "support/random.hpp"

#include <set>

namespace kuberik {
namespace {

using davit::test::includes;
using davit::test::Random;
using testing::ElementsAre;

TEST(Children, NoJobIsLargerThanItsBound) {
  for (const std::size_t vars : {0U, 1U, 256U}) {
    for (const std::size_t containers : {1U, vars == 256 ? 10U : 500U}) {
      const Json play = wide_play(vars, containers, 2);
      const PlaySpec play_spec = read_play(play);
      const JobToStart to_start = evaluate_play(play_spec, {}, play, {}).to_start.at(0);
      EXPECT_LE(desired_job(play, play_spec, to_start).dump().size(), to_start.frame->job_bytes)
          << vars << " " << containers;
    }
  }
}

TEST(Children, AnyActionIsEitherRejectedOrYieldsAJob) {
  Random random;
  const std::vector<std::vector<std::string_view>> places{{"template"},
                                                          {"template", "metadata"},
                                                          {"template", "metadata", "labels"},
                                                          {"template", "spec"},
                                                          {"template", "spec", "containers"},
                                                          {"template", "spec", "initContainers"},
                                                          {"template", "spec", "volumes"}};
  int jobs = 0;
  for (int i = 0; i < 2000; ++i) {
    Json frame = yaml(action);
    Json* place = &frame.edit("action");
    for (const std::string_view step : places[random.below(places.size())]) place = &place->edit(step);
    *place = random.json(2);
    const Json play = play_of_frames(Json(frame).dump());
    if (problem_with(play) != "none") continue;
    const PlaySpec play_spec = read_play(play);
    ASSERT_NO_THROW(desired_job(play, play_spec, evaluate_play(play_spec, {}, play, {}).to_start.at(0)))
        << frame.dump();
    ++jobs;
  }
  EXPECT_GT(jobs, 100);
}

TEST(PlayEvaluator, AConditionIsTrueWhenEveryVarOfOneMapMatches) {
  const auto skips = [](std::string_view condition) {
    const Json play = play_of_frames(
        concat("{skipCondition: ", condition, ", ", action, "}"),
        "vars: [{name: A, value: a}, {name: B, value: b, valueFrom: {inputRef: {gjsonPath: x}}}]");
    const PlaySpec play_spec = read_play(play);
    return evaluate_play(play_spec, resolve_vars(play_spec, play), play, {}).to_start.empty();
  };
  EXPECT_TRUE(skips("[{A: a, B: b}]"));
  EXPECT_TRUE(skips("[{A: x}, {B: b}]"));
  EXPECT_FALSE(skips("[{A: a, B: x}]"));
  EXPECT_FALSE(skips("[{UNDECLARED: ''}]"));
  EXPECT_FALSE(skips("[]"));
}

Json random_play(Random& random) {
  Json screenplays;
  for (const std::string_view name : {"main", "story"}) {
    Json scenes;
    for (std::size_t scene = random.below(3) + 1; scene > 0; --scene) {
      Json frames;
      for (std::size_t frame = random.below(3) + 1; frame > 0; --frame) {
        const bool story = name == "main" && random.below(3) == 0;
        frames.push((story ? Json{{"story", "story"}} : yaml(action).set("copies", random.below(3)))
                        .set("ignoreErrors", random.below(4) == 0));
      }
      scenes.push({{"name", concat(scene)}, {"frames", frames}, {"ignoreErrors", random.below(4) == 0}});
    }
    screenplays.push({{"name", name}, {"scenes", scenes}});
  }
  return play_with({{"screenplays", screenplays}});
}

// Runs a Play to its end. Its Jobs finish in random order, and each Job's name determines its outcome. On
// average only one in `saved_one_in` status writes is stored, and the others are lost.
Progress simulate(Json play, Random& random, std::size_t saved_one_in) {
  const PlaySpec play_spec = read_play(play);
  Jobs jobs;
  while (true) {
    Progress progress = evaluate_play(play_spec, {}, play, jobs);
    for (const JobToStart& to_start : progress.to_start)
      EXPECT_TRUE(jobs.emplace(to_start.job, Outcome::Unfinished).second) << to_start.key;
    if (random.below(saved_one_in) == 0) play.set("status", progress.status);
    std::vector<std::string> unfinished;
    for (const auto& [name, outcome] : jobs) {
      if (outcome == Outcome::Unfinished) unfinished.push_back(name);
    }
    EXPECT_EQ(unfinished.empty(), progress.outcome != Outcome::Unfinished);
    if (unfinished.empty()) return progress;
    const std::string& ending = unfinished[random.below(unfinished.size())];
    jobs[ending] = ending.back() < '2' ? Outcome::Failure : Outcome::Success;
  }
}

TEST(PlayEvaluator, LostWritesAndJobOrderChangeNothingAndRunNoFrameTwice) {
  Random random;
  std::set<Outcome> seen;
  for (int i = 0; i < 200; ++i) {
    const Json play = random_play(random);
    const Progress lossless = simulate(play, random, 1);
    const Progress lossy = simulate(play, random, 4);
    ASSERT_EQ(lossy.status, lossless.status) << play.dump();
    ASSERT_EQ(lossy.outcome, lossless.outcome);
    seen.insert(lossless.outcome);
  }
  EXPECT_THAT(seen, ElementsAre(Outcome::Success, Outcome::Failure));
}

TEST(Children, AJobKeepsTheActionsFieldsAndGetsDefaultsVarsAndVolumes) {
  Json play = play_of_frames(
      R"({action: {ttlSecondsAfterFinished: 0, backoffLimit: 2, future: kept, template: {spec: {
      initContainers: [{volumeMounts: [{name: used}, {name: own}]}], volumes: [{name: own, emptyDir: {}}],
      containers: [{name: step-0, env: [{name: A, value: mine}]}, {}]}}}})",
      R"(vars: [{name: A, value: a}], input: '{}',
         volumeClaimTemplates: [{metadata: {name: used}}, {metadata: {name: own}}, {metadata: {name: idle}}])");
  play.edit("metadata").set("annotations", {{annotations::object, "Role/$(A)$"}});
  const PlaySpec play_spec = read_play(play);
  EXPECT_THAT(desired_job(play, play_spec, evaluate_play(play_spec, {}, play, {}).to_start.at(0))["spec"],
              includes(yaml(R"yaml(
      ttlSecondsAfterFinished: null
      backoffLimit: 2
      future: kept
      template:
        metadata: {labels: {core.kuberik.io/play: p}}
        spec:
          initContainers: [{name: step-2, env: [{name: A, valueFrom: {configMapKeyRef: {name: p-vars, key: A}}}, {}, {}, {}]}]
          containers:
            - name: step-0
              env: [{value: reconcile}, {name: KUBERIK_OBJECT_NAME, value: $$(A)$$}, {value: ns}, {name: A, value: mine}]
            - {name: step-1, volumeMounts: [{mountPath: /kuberik/vars}, {mountPath: /kuberik/input}]}
          volumes:
            - {name: own, persistentVolumeClaim: null}
            - {name: used, persistentVolumeClaim: {claimName: p-used}}
            - {name: kuberik-vars}
            - {name: kuberik-input, configMap: {name: p-input}})yaml")));
}

}  // namespace
}  // namespace kuberik
