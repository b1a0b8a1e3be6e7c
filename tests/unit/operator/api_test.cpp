#include "helpers.hpp"
#include "operator/api/movie.hpp"
#include "support/random.hpp"

#include <davit/names.hpp>
#include <davit/patch.hpp>

namespace kuberik {
namespace {

using davit::test::Random;
using testing::HasSubstr;
using testing::StartsWith;

// Returns a Play with a chain of screenplays, each of which runs the next as a story `width` times. The entry
// screenplay is listed last.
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
              HasSubstr("spec: must have at most"));
}

TEST(PlaySpec, JobSizesAreLimitedSinglyAndInTotalWithoutBuildingTheJobs) {
  EXPECT_EQ(problem_with(wide_play(256, 10)), "none");
  EXPECT_THAT(problem_with(wide_play(256, 4000)), HasSubstr("action: its Job would have more than"));
  EXPECT_THAT(problem_with(wide_play(0, 40'000)), HasSubstr("action: its Job would have more than"));
  EXPECT_EQ(problem_with(wide_play(256, 1, 256)), "none");
  EXPECT_THAT(problem_with(wide_play(256, 10, 256)), HasSubstr("its Jobs would total more than"));

  Json with_stories = wide_play(256, 10);
  const Json frames = Json::array(Json::Array(200, {{"story", "main"}}));
  with_stories.edit("spec")
      .edit("screenplays")
      .push({{"name", "outer"}, {"scenes", Json::array({{{"name", "s"}, {"frames", frames}}})}});
  EXPECT_THAT(problem_with(with_stories), HasSubstr("screenplays[1]: its Jobs would total more than"));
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
  EXPECT_THAT(reading(std::string(100'000, 'x'), 6), StartsWith("InputTooLarge the vars total"));
  EXPECT_THAT(reading(std::string(140'000, 'x')), StartsWith("InputTooLarge the var V0"));
  EXPECT_THAT(reading(std::string(max_input_bytes, 'x'), 0), StartsWith("InputTooLarge the input has"));
  EXPECT_THAT(reading(std::string(1, '\0')), StartsWith("InvalidSpec the var V0 contains a NUL"));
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
  EXPECT_THAT(problem(std::string(253, 'a')), HasSubstr("spec.template.spec: must have at most"));
}

TEST(Movie, IsRejectedIfItsEntriesOrItsPlaysMetadataAreTooLarge) {
  const auto problem = [](const Json& changes) {
    const Json spec =
        davit::apply_merge_patch(yaml("template: {spec: {screenplays: [{name: main}]}}"), changes);
    return problem_of([&] { read_movie({{"spec", spec}}); });
  };
  const Json text = std::string(max_template_metadata_bytes, 'x');
  EXPECT_THAT(problem({{"operates", Json::array({{{"kind", text}}})}}),
              HasSubstr("operates: must have at most"));
  EXPECT_THAT(problem({{"template", {{"metadata", {{"annotations", {{"a", text}}}}}}}}),
              HasSubstr("metadata: must have at most"));
}

}  // namespace
}  // namespace kuberik
