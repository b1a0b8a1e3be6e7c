#include "operator/object/next_step.hpp"
#include "operator/play/children.hpp"
#include "operator/play/progress.hpp"
#include "operator/state/movie_state.hpp"
#include "support/random.hpp"

#include <davit/names.hpp>
#include <davit/patch.hpp>
#include <davit/testing/checks.hpp>

#include <set>

namespace kuberik {
namespace {

using davit::concat;
using davit::test::includes;
using davit::test::Random;
using davit::test::yaml;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;
using namespace std::chrono_literals;

constexpr std::string_view action = "action: {template: {spec: {containers: [{image: i}]}}}";

Json play_with(Json spec) {
  return yaml(
             "{apiVersion: core.kuberik.io/v1alpha1, kind: Play, metadata: {name: p, namespace: ns, uid: u}}")
      .set("spec", std::move(spec));
}

// A Play whose only scene has these frames.
Json play_of_frames(std::string_view frames, std::string_view more = "") {
  return play_with(
      yaml(concat("{screenplays: [{name: main, scenes: [{name: s, frames: [", frames, "]}]}], ", more, "}")));
}

std::string problem_of(const std::function<void()>& attempt) {
  try {
    attempt();
    return "none";
  } catch (const ConditionError& problem) {
    return concat(problem.reason(), " ", problem.what());
  }
}

std::string problem_with(const Json& play) {
  return problem_of([&] { resolve_vars(read_play(play), play); });
}

// Screenplays in a chain, each of which tells the next `width` times. The entry is listed last.
Json chain(int depth, int width, std::string_view scene = "s") {
  Json screenplays = yaml(concat("[{name: '", depth, "', scenes: [{name: s, frames: [{", action, "}]}]}]"));
  for (int level = depth - 1; level >= 0; --level) {
    const Json frames =
        Json::array(Json::Array(static_cast<std::size_t>(width), {{"story", concat(level + 1)}}));
    screenplays.push(
        {{"name", concat(level)}, {"scenes", Json::array({{{"name", scene}, {"frames", frames}}})}});
  }
  return play_with({{"entry", "0"}, {"screenplays", screenplays}});
}

TEST(InputPath, ReadsKeysIndexesAndLengths) {
  const Json input = yaml(R"({a: {b.c: text, "0": key, list: [1, {d: [true]}], none: null, empty: ""}})");
  const std::vector<std::pair<std::string_view, std::optional<std::string>>> cases{
      {R"(a.b\.c)", "text"},
      {"a.0", "key"},
      {"a.list.0", "1"},
      {"a.list.1", R"({"d":[true]})"},
      {"a.list.#", "2"},
      {"a.list.1.d.0", "true"},
      {"a.none", "null"},
      {"a.empty", ""},
      {"a.b.c", {}},
      {"a.list.2", {}},
      {"a.list.-1", {}},
      {"a.list.1x", {}},
      {"a.list.99999999999999999999", {}},
      {"a.#", {}},
      {"a.none.x", {}}};
  for (const auto& [path, value] : cases) EXPECT_EQ(InputPath(path).read(input), value) << path;
}

TEST(InputPath, RejectsOtherGjsonSyntax) {
  for (const char* path : {"", "a.", "..a", "a*", "a?", "a|b", "a.#.b", "a.#(b=1)", "@this", "[a,b]", "{a}",
                           "!true", "a\\b", "a\\"}) {
    EXPECT_THROW(InputPath{path}, davit::Error) << path;
  }
}

TEST(InputPath, ReadsAnyPlainKeyAndHandlesMalformedPaths) {
  Random random;
  for (int i = 0; i < 3000; ++i) {
    const std::string key = "k" + random.text({".", "0", "/", "é", " ", "@", "$"}, 6);
    const Json input{{key, Json::array({{{key, "found"}}})}};
    const std::string step = davit::join(davit::split(key, '.'), "\\.");
    const std::string path = concat(step, ".0.", step);
    ASSERT_EQ(InputPath(path).read(input), "found") << path;
    try {
      static_cast<void>(InputPath(random.damage(path)).read(random.json(3)));
    } catch (const davit::Error& error) {
      ASSERT_EQ(error.code(), davit::Code::Invalid);
    }
  }
}

TEST(PlaySpec, AValidationErrorNamesTheField) {
  const std::string frame = "InvalidSpec spec.screenplays[0].scenes[0].frames";
  const std::string secret = "vars: [{name: S, valueFrom: {secretKeyRef: {name: s, key: k}}}]";
  const auto with = [](std::string_view more) { return play_of_frames("", more); };
  const auto pod = [](std::string_view spec) {
    return play_of_frames(concat("{action: {template: {spec: ", spec, "}}}"));
  };
  const std::vector<std::pair<Json, std::string>> cases{
      {play_of_frames("{}"), frame + "[0]: must have exactly one"},
      {play_of_frames(concat("{story: main, ", action, "}")), frame + "[0]: must have exactly one"},
      {play_of_frames("{story: none}"), frame + "[0].story: no screenplay is named \"none\""},
      {play_of_frames("{story: main}"), frame + "[0].story: the stories form a cycle: main, main"},
      {play_of_frames("{story: main, copies: 2}"), frame + "[0].copies: a story cannot"},
      {play_of_frames(concat("{copies: 257, ", action, "}")), frame + "[0].copies: must be from 0 to 256"},
      {play_of_frames(concat("{copies: -1, ", action, "}")), frame + "[0].copies: must be from"},
      {play_of_frames(concat("{name: '1', ", action, "}, {", action, "}")),
       frame + "[1].name: \"1\" is used twice"},
      {play_of_frames(concat("{name: a/b, ", action, "}")), frame + "[0].name: must have"},
      {play_of_frames(concat("{skipCondition: [{S: x}], ", action, "}"), secret),
       frame + "[0].skipCondition[0].S: a condition"},
      {pod("text"), frame + "[0].action.template.spec: must be a mapping"},
      {pod("{}"), frame + "[0].action.template.spec.containers: must have"},
      {pod("{containers: [{env: {A: b}}]}"),
       frame + "[0].action.template.spec.containers[0].env: must be a list"},
      {pod("{containers: [{}], volumes: [{name: kuberik-vars}]}"),
       frame + "[0].action.template.spec.volumes[0].name: is reserved"},
      {play_with(yaml("screenplays: [{name: main}, {name: main}]")), "InvalidSpec spec.screenplays[1].name"},
      {play_with(yaml("screenplays: [{name: main, scenes: [{name: s}, {name: s}]}]")),
       "InvalidSpec spec.screenplays[0].scenes[1].name"},
      {with("entry: other"), "InvalidSpec spec.entry: no screenplay"},
      {with("input: '{'"), "InvalidSpec spec.input: "},
      {with("vars: [{name: A}, {name: A}]"), "InvalidSpec spec.vars[1].name: \"A\" is used twice"},
      {with("vars: [{name: '..data'}]"), "InvalidSpec spec.vars[0].name: must consist"},
      {with("vars: [{name: KUBERIK_EVENT}]"), "InvalidSpec spec.vars[0].name: is reserved"},
      {with("vars: [{name: A, valueFrom: {}}]"), "InvalidSpec spec.vars[0].valueFrom: must have exactly one"},
      {with("vars: [{name: A, valueFrom: {secretKeyRef: {key: k}}}]"),
       "InvalidSpec spec.vars[0].valueFrom.secretKeyRef.name"},
      {with("vars: [{name: A, valueFrom: {inputRef: {gjsonPath: 'a*'}}}]"),
       "InvalidSpec spec.vars[0].valueFrom.inputRef.gjsonPath: \"*\""},
      {with("volumeClaimTemplates: [{}]"), "InvalidSpec spec.volumeClaimTemplates[0].metadata.name"},
  };
  for (const auto& [play, expected] : cases) EXPECT_THAT(problem_with(play), StartsWith(expected));
}

TEST(PlaySpec, StoriesAndCopiesAreLimitedWithoutBeingExpanded) {
  EXPECT_EQ(problem_with(chain(8, 1)), "none");
  EXPECT_THAT(problem_with(chain(9, 1)), HasSubstr("nested more than 8"));
  EXPECT_THAT(problem_with(chain(2000, 1)), HasSubstr("nested more than 8"));
  EXPECT_THAT(problem_with(chain(8, 1000)), HasSubstr("more than 1024 frames"));
  EXPECT_THAT(problem_with(chain(2, 12, std::string(253, 's'))), HasSubstr("shorten the names"));

  const std::string full = concat("{copies: 256, ", action, "},");
  EXPECT_EQ(problem_with(play_of_frames(full + full + full + full)), "none");
  EXPECT_THAT(problem_with(play_of_frames(full + full + full + full + concat("{", action, "}"))),
              HasSubstr("1024 frames"));
  EXPECT_THAT(problem_with(play_of_frames(
                  "", concat("vars: [{name: A, value: ", std::string(max_spec_bytes, 'x'), "}]"))),
              HasSubstr("spec: must come to at most"));
}

// A Play with one frame, in which every name is as long as it can be.
Json wide_play(std::size_t vars, std::size_t containers, int copies = 1) {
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

TEST(PlaySpec, JobSizesAreLimitedSinglyAndInTotalWithoutBuildingTheJobs) {
  EXPECT_EQ(problem_with(wide_play(256, 10)), "none");
  EXPECT_THAT(problem_with(wide_play(256, 4000)), HasSubstr("action: its Job would have more than"));
  EXPECT_THAT(problem_with(wide_play(0, 40'000)), HasSubstr("action: its Job would have more than"));
  EXPECT_EQ(problem_with(wide_play(256, 1, 256)), "none");
  EXPECT_THAT(problem_with(wide_play(256, 10, 256)), HasSubstr("its Jobs would come to more than"));

  Json with_stories = wide_play(256, 10);
  const Json frames = Json::array(Json::Array(200, {{"story", "main"}}));
  with_stories.edit("spec")
      .edit("screenplays")
      .push({{"name", "outer"}, {"scenes", Json::array({{{"name", "s"}, {"frames", frames}}})}});
  EXPECT_THAT(problem_with(with_stories), HasSubstr("screenplays[1]: its Jobs would come to more than"));
}

TEST(PlaySpec, NoJobIsLargerThanItsBound) {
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

TEST(PlaySpec, AVarThatCannotBeAnEnvironmentVariableEndsThePlay) {
  const auto reading = [](const std::string& text, int vars = 1) {
    Json play = play_of_frames("");
    play.edit("spec").set("input", Json{{"text", text}}.dump());
    for (int i = 0; i < vars; ++i)
      play.edit("spec").edit("vars").push(
          yaml(concat("{name: V", i, ", valueFrom: {inputRef: {gjsonPath: text}}}")));
    return problem_with(play);
  };
  EXPECT_EQ(reading(std::string(100'000, 'x'), 5), "none");
  EXPECT_THAT(reading(std::string(100'000, 'x'), 6), StartsWith("InputTooLarge the vars come to"));
  EXPECT_THAT(reading(std::string(140'000, 'x')), StartsWith("InputTooLarge the var V0"));
  EXPECT_THAT(reading(std::string(max_input_bytes, 'x'), 0), StartsWith("InputTooLarge the input has"));
  EXPECT_THAT(reading(std::string(1, '\0')), StartsWith("InvalidSpec the var V0 holds a NUL"));
}

TEST(PlaySpec, AnyActionIsEitherRejectedOrYieldsAJob) {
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

// Jobs end in a random order, each as its name decides, and one status in `saved_one_in` is not lost.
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

TEST(Names, AreValidForAnyInput) {
  Random random;
  for (int i = 0; i < 2000; ++i) {
    const std::string movie = "m" + random.text({"a", "-a", ".a", "0"}, 60);
    const kuberik::RunNumber run = i % 2 == 0 ? delete_run : delete_run - i;
    const std::string play = play_name(movie, "m", "o", run);
    ASSERT_TRUE(davit::is_dns_subdomain(play) && davit::is_label_value(play)) << play;
    ASSERT_EQ(run_of(play), run);
    const std::string job =
        job_name({{"metadata", {{"name", play}}}}, random.text({"A", "-", "é", " ", "z"}, 30), "key");
    ASSERT_TRUE(davit::is_dns_label(job)) << job;
  }
}

TEST(Movie, AValidationErrorNamesTheField) {
  const auto problem = [](std::string_view changes) {
    const Json spec =
        davit::apply_merge_patch(yaml("template: {spec: {screenplays: [{name: main}]}}"), yaml(changes));
    return problem_of([&] { read_movie({{"spec", spec}}); });
  };
  const std::vector<std::pair<std::string_view, std::string>> cases{
      {"operates: [{apiVersion: /v1, kind: Secret}]", "operates[0].apiVersion"},
      {"operates: [{apiVersion: v1, kind: a/b}]", "operates[0].kind"},
      {"operates: [{apiVersion: apps/v1, kind: A, define: true}]", "operates[0].define"},
      {"operates: [{apiVersion: extensions.kuberik.io/v1, kind: A, define: true, plural: a.b}]",
       "operates[0].plural"},
      {"operates: [{apiVersion: v1, kind: A, screenplay: x}]", "operates[0].screenplay"},
      {"operates: [{apiVersion: v1, kind: A, selector: {matchExpressions: [{key: a, operator: Is}]}}]",
       "operates[0].selector"},
      {"operates: [{apiVersion: a/v1, kind: A}, {apiVersion: a/v2, kind: A}]",
       "operates[1]: A.a is operated twice"},
      {"serviceAccountName: 'a:b'", "serviceAccountName"},
      {"template: {metadata: {labels: {a: b c}}}", "template.metadata.labels.a"},
      {"template: {metadata: {annotations: {core.kuberik.io/trigger: '1'}}}",
       "template.metadata.annotations.core"},
      {"template: {spec: {screenplays: [{name: other}]}}", "template.spec.entry"},
  };
  for (const auto& [changes, expected] : cases)
    EXPECT_THAT(problem(changes), StartsWith("InvalidSpec spec." + expected));
  EXPECT_EQ(problem("operates: [{apiVersion: a/v1, kind: A}, {apiVersion: b/v1, kind: A}]"), "none");
}

TEST(Movie, IsRejectedIfItsPlaysWouldBeTooLarge) {
  const Json play = play_of_frames(davit::join(std::vector(1000, concat("{", action, "}")), ","));
  const auto problem = [&](const std::string& service_account) {
    return problem_of([&] {
      read_movie(
          {{"spec", {{"serviceAccountName", service_account}, {"template", {{"spec", play["spec"]}}}}}});
    });
  };
  EXPECT_EQ(problem("short"), "none");
  EXPECT_THAT(problem(std::string(253, 'a')), HasSubstr("spec.template.spec: must come to at most"));
}

TEST(Movie, IsRejectedIfItsEntriesOrItsPlaysMetadataAreTooLarge) {
  const auto problem = [](const Json& changes) {
    const Json spec =
        davit::apply_merge_patch(yaml("template: {spec: {screenplays: [{name: main}]}}"), changes);
    return problem_of([&] { read_movie({{"spec", spec}}); });
  };
  const Json text = std::string(max_template_metadata_bytes, 'x');
  EXPECT_THAT(problem({{"operates", Json::array({{{"kind", text}}})}}),
              HasSubstr("operates: must come to at most"));
  EXPECT_THAT(problem({{"template", {{"metadata", {{"annotations", {{"a", text}}}}}}}}),
              HasSubstr("metadata: must come to at most"));
}

TEST(NextStep, TheApiServerIsAskedForPlaysOnlyWhereOneCouldBeMissing) {
  const Json newest = yaml("metadata: {name: m-0-5}");
  const auto at = [](int generation) { return Json{{"metadata", {{"generation", generation}}}}; };
  EXPECT_FALSE(may_have_uncached_play(at(1), {}, 1));
  EXPECT_FALSE(may_have_uncached_play(at(6), newest, 6));
  EXPECT_FALSE(may_have_uncached_play(at(6), newest, delete_run));
  EXPECT_TRUE(may_have_uncached_play(at(7), newest, 7));
  EXPECT_TRUE(may_have_uncached_play(at(7), newest, delete_run));

  const Json map = yaml("data: {a: b}");
  const Json its_play{{"metadata", {{"annotations", {{annotations::trigger, trigger_of(map)}}}}}};
  EXPECT_FALSE(may_have_uncached_play(map, its_play, delete_run));
  EXPECT_TRUE(may_have_uncached_play(yaml("data: {a: c}"), its_play, delete_run));
}

TEST(LoopLimiter, TheWaitDoublesUpToALimitAndEndsWithAPlayThatChangesNothing) {
  const davit::Key key{.name = "o"};
  const Clock::time_point now;
  LoopLimiter loop_limiter;
  std::vector<Clock::duration> waits;
  for (kuberik::RunNumber run = 1; run <= 100; ++run) {
    loop_limiter.record_change(key, run);
    loop_limiter.record_change(key, run);
    waits.push_back(loop_limiter.wait_after(key, run, now).left);
  }
  EXPECT_THAT(std::span(waits).subspan(LoopLimiter::max_without_delay - 2, 4), ElementsAre(0s, 1s, 2s, 4s));
  EXPECT_EQ(waits.back(), LoopLimiter::longest_wait);
  EXPECT_EQ(loop_limiter.wait_after(key, 100, now + LoopLimiter::longest_wait).left, 0s);

  EXPECT_EQ(loop_limiter.wait_after(key, 101, now).left, 0s);
  loop_limiter.record_change(key, 102);
  EXPECT_EQ(loop_limiter.wait_after(key, 102, now).left, 0s);
}

TEST(NextStep, ACachedObjectOlderThanItsNewestPlayStartsNothing) {
  const Json newest = yaml("{metadata: {name: m-0-5}, status: {phase: Complete}}");
  const auto step = [&](int generation) {
    return next_step({}, {}, {{"metadata", {{"generation", generation}}}}, newest);
  };
  EXPECT_EQ(step(4).action, Step::Action::None);
  EXPECT_EQ(step(5).action, Step::Action::None);
  EXPECT_EQ(step(7).run, 7);
}

TEST(MovieState, AnAuthorizationExpiresAndItsRenewalEnqueuesTheObjects) {
  const Clock::time_point start;
  const auto authorization = [&](std::int64_t generation, std::chrono::seconds until) {
    return Authorization{
        {.generation = generation, .entries = {{.api_version = "v1", .kind = "A"}}}, {"A"}, start + until};
  };
  MovieState state;
  EXPECT_THAT(state.set_authorization(authorization(1, 10s), start), ElementsAre("A"));
  EXPECT_THAT(state.set_authorization(authorization(1, 20s), start + 5s), IsEmpty());
  EXPECT_FALSE(state.authorization()->allows("A", start + 20s));
  EXPECT_THAT(state.set_authorization(authorization(1, 40s), start + 25s), ElementsAre("A"));

  auto in_use = state.authorization();
  EXPECT_THAT(state.set_authorization(authorization(2, 40s), start + 25s), ElementsAre("A"));
  EXPECT_FALSE(state.only_current_spec_in_use());
  in_use.reset();
  EXPECT_TRUE(state.only_current_spec_in_use());
}

TEST(ConcurrencyQueue, AFreeSlotGoesToTheKeyThatHasWaitedLongest) {
  const davit::Key early{.name = "z"};
  const davit::Key late{.name = "a"};
  const auto one = [] { return 1U; };
  ConcurrencyQueue queue;
  EXPECT_FALSE(queue.try_acquire(early, [] { return 0U; }));
  EXPECT_FALSE(queue.try_acquire(late, one));
  EXPECT_TRUE(queue.try_acquire(early, one));
  EXPECT_THAT(queue.notify_next(one), IsEmpty());
  queue.remove(early);
  EXPECT_FALSE(queue.try_acquire(early, one));
  EXPECT_THAT(queue.notify_next(one), ElementsAre(late));
  EXPECT_THAT(queue.notify_next(one), IsEmpty());
}

}  // namespace
}  // namespace kuberik
