#include "crashes.hpp"

#include <array>
#include <iostream>

namespace davit::test {
namespace {

TEST_F(Crashes, AKillAtAnyPointOfAnUpdateLeavesWholeFilesAndLosesNoRestart) {
  constexpr std::size_t kills = 60;
  machine.add_containerd();
  const std::array<std::string, 2> sides{"left", "right"};
  const auto osc = [](const std::string& side) {
    return Osc{.files = {file("/etc/a", side, side == "left" ? "permissions: 0644" : "{}"),
                         file("/etc/large", std::string(100'000, side[0])),
                         file(concat("/etc/", side, ".d/deep/file"), side)},
               .units = {service("a", "filePaths: [/etc/a]"), service("b", tone_drop_in(side)), service(side),
                         service("unchanged")},
               .cri = containerd(concat("{sandboxImage: ", side, ", registries: [{upstream: ", side, "}]}"))};
  };
  const auto remove_directories = [&](const std::string& side) {
    machine.sh(concat("rm -rf /etc/", side, ".d"));
  };

  start_with_injector("{}");
  std::array<Lines, 2> converged;
  apply(osc("left"));
  converged[0] = contents();
  const std::size_t points = count_crash_points([&] { apply(osc("right")); });
  converged[1] = contents();
  ASSERT_GE(points, kills);
  std::cout << "An update has " << points << " points\n";

  for (std::size_t round = 0; round < kills; ++round) {
    const std::string& side = sides.at(round % 2);
    // The updates in the two directions differ by a few crash points, so leave out the last two.
    const std::int64_t point = pick(round, kills, points - 2);
    SCOPED_TRACE(concat("killed at point ", point));
    remove_directories(side);
    const std::size_t containerd_starts = machine.starts("containerd").size();
    set_countdown(point);
    const std::string checksum = submit(osc(side));
    ASSERT_EQ(host->process().wait(), 128 + SIGKILL);
    ASSERT_THAT(difference(difference(contents(), converged[0]), converged[1]),
                testing::Each(testing::StartsWith("unfinished")));

    host->start();
    await(checksum);
    ASSERT_EQ(contents(), converged.at(round % 2));
    ASSERT_EQ(machine.starts("a").back(), side);
    ASSERT_EQ(machine.starts("b").back(), side);
    ASSERT_GT(machine.starts("containerd").size(), containerd_starts);
    ASSERT_EQ(machine.sh("echo $(systemctl is-active left right)"),
              side == "left" ? "active inactive" : "inactive active");
  }
  EXPECT_EQ(machine.starts("unchanged").size(), 1);
}

TEST_F(Crashes, AKillAtAnyPointOfARollbackStillEndsInTheOldConfig) {
  constexpr std::size_t kills = 20;
  start_with_injector("{rollback: true, settleTime: 0s}");
  apply(one_service("good"));
  const Lines good = contents();
  const auto submit_bad = [&](std::size_t round) {
    Osc osc = one_service(concat("bad-", round));
    osc.files.push_back(file("/etc/added", ""));
    osc.units.push_back(failing_service("bad"));
    submit(osc);
  };
  const std::size_t points = count_crash_points([&] {
    submit_bad(kills);
    await_event("OSCRolledBack", "bad.service");
    await_idle();
  });

  for (std::size_t round = 0; round < kills; ++round) {
    const std::int64_t point = pick(round, kills, points - 2);
    SCOPED_TRACE(concat("killed at point ", point));
    set_countdown(point);
    submit_bad(round);
    ASSERT_EQ(host->process().wait(), 128 + SIGKILL);
    host->start();
    await_idle();
    ASSERT_EQ(contents(), good);
    ASSERT_EQ(machine.starts("a").back(), "good");
  }
  EXPECT_EQ(applied(), "revision-1");
}

}  // namespace
}  // namespace davit::test
