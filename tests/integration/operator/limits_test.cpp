// Tests the limits on how often Plays start and on their total size, and the validation of settings.

#include "fixture.hpp"

namespace davit::test {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;

class Limits : public OperatorTest {};

TEST_F(Limits, AnObjectThatEachOfItsPlaysEditsIsDelayedAndGetsAnEvent) {
  create_movie();
  apply_widget("w");
  for (int generation = 1; generation <= 10; ++generation) {
    const std::string name = play_of("w", concat(generation));
    apply_widget("w", generation + 1);
    ASSERT_TRUE(eventually([&] { return get("widgets", "w")["status"]["play"]; }, name));
    finish_play(name);
  }
  EXPECT_TRUE(eventually([&] { return get("events", "").dump(); }, HasSubstr("PlayLoop")));
  EXPECT_THAT(host->log(), HasSubstr("Check whether a frame edits it"));
  finish_play(play_of("w", "11"));
}

TEST_F(Limits, PlaysStopAtTheLimitOfTheirNamespaceButDeletePlaysRun) {
  start("plugins: {operator: {config: {maxPlaysMiB: 1}}}");
  create_movie("onDelete: bye",
               concat("{successfulJobsHistoryLimit: 0, template: {metadata: {annotations: {a: ",
                      std::string(220'000, 'x'), "}}}}"));
  for (int i = 0; i < 5; ++i) {
    apply_widget(concat("w", i));
    finish_play(play_of(concat("w", i), "1"));
  }
  apply_widget("waits");
  ASSERT_TRUE(has_reason("TooManyPlays"));
  EXPECT_THAT(ready_message(),
              HasSubstr("/waits is waiting, because the Plays of the namespace have reached the 1 MiB"));
  EXPECT_THAT(runs("waits"), IsEmpty());

  cluster.remove(path("widgets", "w0"));
  end_job(play_of("w0", "delete"));
  finish_play(play_of("waits", "1"));
  EXPECT_TRUE(has_reason("Watching"));
}

TEST_F(Limits, SettingsThatWouldWeakenACheckOrDoNothingAreRejected) {
  const auto check = [](std::string_view settings) {
    const Scratch directory;
    const std::string config = concat("{version: 1, plugins: {operator: {config: {", settings, "}}}}");
    return run_davit({"check", "--config", directory.write("config.yaml", config)}).err;
  };
  EXPECT_THAT(check("recheckInterval: 1m"), HasSubstr("recheckInterval must be from 1s to 45s"));
  EXPECT_THAT(check("crdNamespaces: ['team-*']"), HasSubstr("\"team-*\" is neither a namespace"));
}

}  // namespace
}  // namespace davit::test
