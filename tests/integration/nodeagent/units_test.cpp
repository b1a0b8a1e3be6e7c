#include "fixture.hpp"

namespace davit::test {
namespace {

class Units : public NodeAgent {
 protected:
  [[nodiscard]] std::string unit_files() const {
    return machine.sh("cd /etc/systemd/system; echo $(find * -not -name '*.wants' | sort)");
  }
};

TEST_F(Units, ANewUnitIsEnabledAndRunsWithItsDropIn) {
  apply({.units = {service("a", tone_drop_in("loud"))}});
  EXPECT_EQ(machine.sh("cd /etc/systemd/system; echo $(stat -c %a a.service a.service.d a.service.d/*)"),
            "600 755 600");
  EXPECT_EQ(machine.status("a"), "enabled active");
  EXPECT_THAT(machine.starts("a"), ElementsAre("loud"));
  await_event("SystemDUnitRestart", "Normal Restarted a.service");
}

TEST_F(Units, OnlyAUnitThatListsAChangedFileRestarts) {
  const Json::Array units{service("a", "filePaths: [/etc/a]"), service("b")};
  apply({.files = {file("/etc/a", "1"), file("/etc/b", "1")}, .units = units});
  apply({.files = {file("/etc/a", "2"), file("/etc/b", "2")}, .units = units});
  EXPECT_THAT(machine.starts("a"), ElementsAre("1", "2"));
  EXPECT_THAT(machine.starts("b"), ElementsAre("1"));
}

TEST_F(Units, AreStoppedWhenDisabledOrWhenTheCommandIsStop) {
  apply({.units = {service("a"), service("b")}});
  apply({.units = {service("a", "{enable: false, command: start}"), service("b", "command: stop"),
                   yaml("{name: unknown.service, enable: false}")}});
  EXPECT_EQ(machine.status("a"), "disabled inactive");
  EXPECT_EQ(machine.status("b"), "enabled inactive");
  await_event("SystemDUnitStop", "Normal Stopped b.service");
}

TEST_F(Units, HaveOnlyTheLinksOfTheirCurrentInstallSection) {
  const auto wanted_by = [](std::string_view install) {
    return Osc{.units = {{{"name", "a.service"},
                          {"content", concat("[Service]\nExecStart=/bin/sleep infinity\n", install)}}}};
  };
  apply(wanted_by("[Install]\nWantedBy=multi-user.target\n"));
  apply(wanted_by("[Install]\nWantedBy=basic.target\n"));
  EXPECT_EQ(unit_files(), "a.service basic.target.wants/a.service");
  apply(wanted_by(""));
  EXPECT_EQ(unit_files(), "a.service");
}

TEST_F(Units, InTheSpecAndTheStatusAreMerged) {
  const auto osc = [](std::string_view first, std::string_view second) {
    return Osc{.files = {file("/etc/a", first), file("/etc/second", second)},
               .units = {service("a", tone_drop_in("loud") + "filePaths: [/etc/a]")},
               .status = yaml(R"(extensionUnits: [{name: a.service, filePaths: [/etc/second],
                                                   dropIns: [{name: more.conf, content: "[Unit]"}]}])")};
  };
  apply(osc("1", "1"));
  EXPECT_EQ(machine.sh("echo $(ls /etc/systemd/system/a.service.d)"), "more.conf tone.conf");
  apply(osc("2", "1"));
  apply(osc("2", "2"));
  EXPECT_THAT(machine.starts("a"), ElementsAre("loud 1", "loud 2", "loud 2"));
}

TEST_F(Units, ARemovedUnitIsStoppedAndLeavesNothingEvenIfItsFileIsGone) {
  apply({.units = {service("a", tone_drop_in("loud")), service("b")}});
  machine.sh("rm /etc/systemd/system/b.service; systemctl daemon-reload");
  apply({});
  EXPECT_EQ(machine.sh("find /etc/systemd/system -not -type d -o -name '*.d'"), "");
  EXPECT_EQ(machine.property("a", "ActiveState"), "inactive");
  EXPECT_EQ(machine.property("b", "ActiveState"), "inactive");
}

TEST_F(Units, ARemovedVendorUnitLosesOnlyTheConfigsDropInAndKeepsRunning) {
  machine.add_vendor_service("vendor");
  machine.add_vendor_service("idle");
  machine.write("/etc/systemd/system/vendor.service.d/unmanaged.conf", "[Unit]\n");
  apply({.units = {yaml(tone_drop_in("loud") + "name: vendor.service"),
                   yaml(tone_drop_in("loud") + "name: idle.service")}});
  machine.sh("systemctl stop idle");
  apply({});
  EXPECT_EQ(machine.sh("cd /etc/systemd/system; echo *.d/*"), "vendor.service.d/unmanaged.conf");
  EXPECT_THAT(machine.starts("vendor"), ElementsAre("", "loud", ""));
  EXPECT_EQ(machine.status("vendor"), "enabled active");
  EXPECT_EQ(machine.status("idle"), "enabled inactive");
}

TEST_F(Units, AUnitThatLosesItsLastDropInKeepsUnmanagedDropIns) {
  apply({.units = {service("a", tone_drop_in("loud"))}});
  machine.write("/etc/systemd/system/a.service.d/unmanaged.conf", "[Unit]\n");
  apply({.units = {service("a")}});
  EXPECT_EQ(machine.sh("ls /etc/systemd/system/a.service.d"), "unmanaged.conf");
  EXPECT_THAT(machine.starts("a"), ElementsAre("loud", ""));
}

TEST_F(Units, AUnitThatLosesItsContentUsesTheVendorsFileAgain) {
  machine.add_vendor_service("a");
  apply({.units = {service("a")}});
  apply({.units = {yaml("name: a.service")}});
  EXPECT_THAT(machine.sh("readlink /etc/systemd/system/*.wants/a.service"),
              testing::EndsWith("/lib/systemd/system/a.service"));
  EXPECT_EQ(machine.read("/etc/systemd/system/a.service"), absent);
  EXPECT_EQ(machine.status("a"), "enabled active");
}

TEST_F(Units, QuickChangesDoNotRunIntoTheStartLimit) {
  Json unit = service("a");
  // A long start limit interval makes the test independent of the machine's speed.
  unit.set("content", concat("[Unit]\nStartLimitIntervalSec=1h\n", unit["content"].as_string()));
  for (int change = 1; change <= 7; ++change)
    apply({.units = {unit.set("dropIns", yaml(tone_drop_in(concat(change)))["dropIns"])}});
  EXPECT_THAT(machine.starts("a"), ElementsAre("1", "2", "3", "4", "5", "6", "7"));
  EXPECT_THAT(host->log(), Not(HasSubstr("Cannot restart")));
}

TEST_F(Units, ALongJobIsLeftToRun) {
  apply({.units = {
             yaml(R"({name: slow.service, content: "[Service]\nType=oneshot\nExecStart=/bin/sleep 600"})")}});
  EXPECT_EQ(machine.property("slow", "ActiveState"), "activating");
}

TEST_F(Units, WaitingForAJobNeitherBlocksShutdownNorLosesTheJob) {
  start();
  submit({.units = {yaml(
              R"({name: slow.service, content: "[Service]\nType=oneshot\nExecStart=/bin/sleep 600"})")}});
  ASSERT_TRUE(eventually([&] { return machine.property("slow", "ActiveState"); }, "activating"));
  const std::string first = machine.property("slow", "InvocationID");
  EXPECT_EQ(host->stop(), 0);
  EXPECT_EQ(applied(), "");
  machine.sh("systemctl stop slow");
  host->start();
  EXPECT_TRUE(eventually([&] { return machine.property("slow", "InvocationID"); },
                         AllOf(Not(first), Not(IsEmpty()))));
}

TEST_F(Units, AChangedSelfUnitCausesOneExitAndTheNextProcessFinishes) {
  start("selfUnit: self.service");
  const std::string checksum =
      submit({.units = {service("self", "{enable: false, command: stop}"), service("a")}});
  EXPECT_EQ(host->process().wait(), 0);
  EXPECT_EQ(applied(), "");
  EXPECT_THAT(machine.starts("a"), IsEmpty());

  host->start();
  await(checksum);
  EXPECT_THAT(machine.starts("a"), ElementsAre(""));
  EXPECT_EQ(machine.status("self"), "enabled inactive");

  machine.sh("systemctl start self");
  apply({.units = {service("a")}});
  EXPECT_EQ(machine.property("self", "ActiveState"), "active");
  EXPECT_THAT(machine.starts("self"), ElementsAre(""));
}

TEST_F(Units, AFailingUnitDoesNotPreventTheExitForSelfUnit) {
  start("selfUnit: self.service");
  submit_failing({.units = {failing_service("bad")}}, "bad.service");
  submit({.units = {failing_service("bad"), service("self")}});
  EXPECT_EQ(host->process().wait(), 0);
}

TEST_F(Units, RetriesDoNotRestartHealthyUnits) {
  apply({});
  submit({.units = {failing_service("bad"), service("good")}});
  await_syncs(6);
  EXPECT_THAT(machine.starts("good"), ElementsAre(""));
  await_event("SystemDUnitRestart",
              "Warning Cannot restart bad.service: its job ended with the result failed");
  EXPECT_EQ(applied(), "revision-1");
}

TEST_F(Units, ARevertUndoesAConfigThatWasHalfApplied) {
  const Json unit = service("a", "filePaths: [/etc/a]");
  const Osc first{.files = {file("/etc/a", "1")}, .units = {unit}};
  apply(first);
  const std::string before = unit_files();
  submit_failing(
      {.files = {file("/etc/a", "2"), file("/etc/added", "")}, .units = {unit, failing_service("bad")}},
      "bad.service");
  apply(first);
  EXPECT_EQ(machine.read("/etc/added"), absent);
  EXPECT_EQ(unit_files(), before);
  EXPECT_THAT(machine.starts("a"), ElementsAre("1", "2", "1"));
}

TEST_F(Units, AUnitThatSystemdDoesNotKnowFailsTheSyncUntilItIsRemoved) {
  submit_failing({.units = {yaml("name: unknown.service")}}, "unknown.service");
  submit_failing({.units = {yaml("{name: no-suffix, content: x}")}}, "no-suffix");
  submit_failing({.units = {yaml("{name: masked.service, content: ''}")}}, "masked");
  apply({});
  EXPECT_EQ(machine.sh("ls /etc/systemd/system"), "");
}

TEST_F(Units, AreReachedThroughABusDaemonToo) {
  DAVIT_REQUIRE(!machine.sh("command -v dbus-daemon || true").empty(), "dbus-daemon is not installed");
  machine.add_system_bus();
  start(concat("systemdAddress: unix:path=", machine.root(), "/run/dbus/system_bus_socket"));
  // A job's failure is reported only by a D-Bus signal, so this shows that the agent has subscribed.
  submit_failing({.units = {failing_service("bad"), service("good")}}, "result failed");
  EXPECT_EQ(machine.status("good"), "enabled active");
}

}  // namespace
}  // namespace davit::test
