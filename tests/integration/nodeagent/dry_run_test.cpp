#include "inspected_node_agent.hpp"
#include "os/file.hpp"
#include "support/plan_user.hpp"

namespace davit::test {
namespace {

using DryRun = InspectedNodeAgent;

TEST_F(DryRun, ChangesNothingAndPlansWhatARealSyncDoes) {
  apply({.files = {file("/etc/a", "1"), file("/etc/dropped", ""), file("/etc/same", "")},
         .units = {service("a", "filePaths: [/etc/a]"), service("dropped"), service("same")}});
  ASSERT_EQ(host->stop(), 0);
  const auto side_effects = [&] {
    return std::tuple(machine.listing(), last_reload(), machine.starts("a"), api_writes());
  };
  const auto files = [&] { return lines_of(machine.sh(R"(find /etc -type f -printf '%p %i\n')")); };
  const auto before = side_effects();
  const Lines files_before = files();

  const std::string checksum =
      submit({.files = {file("/etc/a", "hunter2"), file("/etc/same", "")},
              .units = {service("a", "filePaths: [/etc/a]"), service("new"), service("same")}});
  start("dryRun: true");
  ASSERT_TRUE(eventually([&] { return syncs(); }, testing::Gt(0)));
  ASSERT_EQ(host->stop(), 0);
  EXPECT_EQ(side_effects(), before);
  EXPECT_THAT(host->log(), Not(HasSubstr("hunter2")));

  std::vector<std::string> plan;
  for (const std::string& line : lines_of(std::string(trim(host->log())))) {
    const Json record = Json::parse(line);
    const Json steps = Json::parse(record["plan"].as_string("[]"));
    if (!steps.empty()) plan.clear();
    for (const Json& step : steps.items())
      plan.push_back(concat(step["action"].as_string(), " ", step["target"].as_string(), " ",
                            step["reason"].as_string()));
  }
  EXPECT_THAT(plan, ElementsAre("write /etc/a changed", "write /etc/systemd/system/new.service new",
                                "enable a.service file:/etc/a", "enable new.service new",
                                "disable dropped.service removed", "stop dropped.service removed",
                                "delete /etc/systemd/system/dropped.service removed", "reload  changed",
                                "restart a.service file:/etc/a", "restart new.service new",
                                "delete /etc/dropped removed"));

  start();
  await(checksum);
  using testing::StartsWith;
  EXPECT_THAT(difference(files(), files_before),
              ElementsAre(StartsWith("/etc/a "), HasSubstr("/new.service ")));
  EXPECT_THAT(
      difference(files_before, files()),
      ElementsAre(StartsWith("/etc/a "), StartsWith("/etc/dropped "), HasSubstr("/dropped.service ")));
  EXPECT_EQ(concat(machine.starts("a").size(), machine.starts("new").size(), machine.starts("same").size()),
            "211");
  EXPECT_EQ(machine.property("dropped", "ActiveState"), "inactive");
}

TEST_F(DryRun, DavitPlanListsFilesAndUnitsAsEffectsAndChangesNothing) {
  const auto example = [](std::string_view file) {
    const Json secret = yaml(os::read_file(source_path(concat("examples/nodeagent/", file, ".yaml"))));
    return std::string(secret["stringData"]["osc.yaml"].as_string());
  };
  start();
  await(submit_text(example("greeter")));
  const PlanUser user(cluster, host->config_file(), host->ns());
  const auto plan = [&] {
    Command command = user.command({"-o", "json"});
    const std::vector<std::string> entrance = machine.entrance();
    command.words.insert(command.words.begin(), entrance.begin(), entrance.end());
    return run(command);
  };
  // The running agent holds the lock of the state directory.
  const Finished converged = plan();
  EXPECT_EQ(converged.status, 0) << converged;

  ASSERT_EQ(host->stop(), 0);
  const std::string checksum = submit_text(example("greeter-update"));
  const auto side_effects = [&] {
    return std::tuple(machine.listing(), last_reload(), machine.property("greeter", "InvocationID"));
  };
  const auto before = side_effects();
  const Finished planned = plan();
  EXPECT_EQ(planned.status, 3) << planned;
  EXPECT_EQ(side_effects(), before);
  EXPECT_THAT(user.writes(), IsEmpty());
  EXPECT_THAT(effects_of(Json::parse(planned.out)),
              ElementsAre("write /etc/greeter/message (changed)",
                          "delete /etc/systemd/system/greeter.service.d/10-tone.conf (removed)",
                          "enable greeter.service (changed)", "reload (changed)",
                          "restart greeter.service (changed)"));
  EXPECT_THAT(changes_of(Json::parse(planned.out), "update Node " + name).dump(), HasSubstr(checksum));

  host->start();
  await(checksum);
  EXPECT_NE(machine.property("greeter", "InvocationID"), std::get<2>(before));
  EXPECT_EQ(plan().status, 0);
}

}  // namespace
}  // namespace davit::test
