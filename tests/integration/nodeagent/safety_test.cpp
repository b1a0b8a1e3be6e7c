// Crashes, state, drift, dry runs and rollbacks.

#include "fixture.hpp"

#include "os/file.hpp"
#include "support/random.hpp"

#include <algorithm>
#include <fstream>
#include <iostream>
#include <set>

namespace davit::test {
namespace {

using Lines = std::set<std::string>;

Lines lines_of(const std::string& text) {
  const auto lines = split(text, '\n');
  return {lines.begin(), lines.end()};
}

Lines difference(Lines these, const Lines& those) {
  std::erase_if(these, [&](const std::string& line) { return those.contains(line); });
  return these;
}

Osc one_service(std::string_view text) {
  return {.files = {file("/etc/a", text, "permissions: 0640")},
          .units = {service("a", "filePaths: [/etc/a]")}};
}

class Safety : public NodeAgent {
 protected:
  /// Each file with its mode and hash, each link with its target, and anything unfinished.
  [[nodiscard]] Lines contents() const {
    return lines_of(machine.sh(R"(
        find /etc /var -name '.*' -printf 'unfinished %p\n' -o -type l -printf '%p -> %l\n' -o -type d -not -perm 755 -print
        find /etc -type f -not -name '.*' | sort >/tmp/files
        xargs stat -c %a </tmp/files >/tmp/modes
        xargs md5sum </tmp/files | paste - /tmp/modes)"));
  }

  [[nodiscard]] std::string last_reload() const {
    return machine.property("", "UnitsLoadTimestampMonotonic");
  }

  [[nodiscard]] std::size_t api_writes() const {
    return static_cast<std::size_t>(std::ranges::count_if(host->requests(), &Audited::is_write));
  }
};

/// See crash_injector.c.
class Crashes : public Safety {
 protected:
  void start_with_injector(std::string_view settings) {
    start(settings, {"LD_PRELOAD=" + build_path("tests/nodeagent_crash_injector.so"),
                     "CRASH_COUNTDOWN_FILE=" + countdown_file_});
  }

  void set_countdown(std::int64_t points) const {
    std::fstream(countdown_file_).write(reinterpret_cast<const char*>(&points), sizeof points);
  }

  /// How many points `work` takes the host past.
  std::size_t count_crash_points(const std::function<void()>& work) const {
    set_countdown(0);
    work();
    std::int64_t left = 0;
    std::ifstream(countdown_file_).read(reinterpret_cast<char*>(&left), sizeof left);
    return static_cast<std::size_t>(-left);
  }

  /// A seeded point in the `index`th of `count` equal stretches.
  std::int64_t pick(std::size_t index, std::size_t count, std::size_t points) {
    return static_cast<std::int64_t>(1 + (index * points + random_.below(points)) / count);
  }

  void await_idle() const {
    must(eventually([&] { return syncs() > 0 && host->metric("controller_runtime_active_workers") == 0; }));
  }

 private:
  Scratch directory_;
  const std::string countdown_file_ = directory_.write("countdown", std::string(8, '\0'));
  Random random_;
};

TEST_F(Crashes, AKillAtAnyPointOfAnUpdateLeavesWholeFilesAndLosesNoRestart) {
  constexpr std::size_t kills = 60;
  machine.add_vendor_service("containerd");
  machine.write("/etc/containerd/config.toml", "version = 2");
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
    // The two directions differ by a few points.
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

TEST_F(Safety, ACorruptFileIsKeptAndTheConfigIsReapplied) {
  apply(one_service("1"));
  std::size_t starts = 1;
  for (const auto& [state, text] : {std::pair("last-applied-osc.yaml", "{garbage: [hunter2"),
                                    std::pair("davit-journal.json", R"({"version": 2})"),
                                    std::pair("last-computed-osc-changes.yaml", "units: 7")}) {
    ASSERT_EQ(host->stop(), 0);
    const std::string path = concat(state_directory, "/", state);
    machine.write(path, text);
    host->start();
    await_event("OSCStateCorrupt", "Warning " + path);
    ASSERT_TRUE(eventually([&] { return syncs(); }, testing::Gt(0)));
    EXPECT_EQ(machine.read(path + ".corrupt"), text);
    EXPECT_NE(machine.read(path), text);
    EXPECT_EQ(machine.starts("a").size(), ++starts);
    EXPECT_THAT(host->log(), Not(HasSubstr("hunter2")));
  }
}

TEST_F(Safety, TheLockStopsASecondProcess) {
  apply({});
  const std::string directory = host->config_file().substr(0, host->config_file().rfind('/'));
  const Finished second =
      run_davit({"run", "--config", host->config_file(), "--kubeconfig", directory + "/kubeconfig",
                 "--admin-listen", concat("127.0.0.1:", free_port())});
  EXPECT_EQ(second.status, 1);
  EXPECT_THAT(second.err, HasSubstr("another node agent is running"));
}

TEST_F(Safety, TakingOverFromGardenersAgentRunsOnlyItsPendingRestarts) {
  machine.add_vendor_service("containerd");
  machine.write("/etc/containerd/config.toml", "version = 2");
  add_secret(name + "-token", "token", "secret");
  Osc osc = one_service("1");
  osc.files.push_back(
      yaml(concat("{path: /etc/token, content: {secretRef: {dataKey: token, name: ", name, "-token}}}")));
  osc.units.push_back(service("b", "filePaths: [/etc/token]"));
  osc.cri = containerd("registries: [{upstream: a.test}]");
  apply(osc);
  ASSERT_EQ(host->stop(), 0);

  // As that agent leaves a node: no journal, and the config in the form of its own serialiser.
  machine.sh(concat("rm ", state_directory, "/davit-journal.json"));
  const std::string unit = service("a")["content"].dump();
  machine.write(concat(state_directory, "/last-applied-osc.yaml"),
                concat(R"(apiVersion: extensions.gardener.cloud/v1alpha1
kind: OperatingSystemConfig
metadata:
  creationTimestamp: null
spec:
  criConfig:
    cgroupDriver: systemd
    containerd:
      registries:
      - upstream: a.test
      sandboxImage: registry.test/pause:1
    name: containerd
  files:
  - content:
      inline:
        data: "1"
        encoding: ""
    path: /etc/a
    permissions: 416
  - content:
      secretRef:
        dataKey: token
        name: )",
                       name, R"(-token
    path: /etc/token
  purpose: ""
  type: ""
  units:
  - content: )",
                       unit, R"(
    filePaths:
    - /etc/a
    name: a.service
  - content: )",
                       unit, R"(
    filePaths:
    - /etc/token
    name: b.service
  - dropIns:
    - content: |
        [Service]
        Environment="PATH=/var/bin/containerruntimes:/usr/local/bin:/usr/bin"
      name: 30-env_config.conf
    name: containerd.service
status: {}
)"));
  const auto restart_host = [&] {
    const std::string checksum = submit(osc);
    host->start();
    await(checksum);
    return concat(machine.starts("a").size(), machine.starts("b").size(),
                  machine.starts("containerd").size());
  };
  EXPECT_EQ(restart_host(), "112");

  ASSERT_EQ(host->stop(), 0);
  const std::string changes = concat(state_directory, "/last-computed-osc-changes.yaml");
  machine.write(
      changes,
      "{units: {commands: [{name: b.service, command: restart}]}, containerd: {configFileChanged: true}}");
  EXPECT_EQ(restart_host(), "123");
  EXPECT_EQ(machine.read(changes), absent);
}

TEST_F(Safety, IsRepairedAndOnlyRestoredBytesRestartAUnit) {
  machine.add_vendor_service("containerd");
  machine.write("/etc/containerd/config.toml", "version = 2");
  start("{syncPeriod: 1s, driftIgnore: [/etc/ignored]}");
  Osc osc = one_service("new");
  osc.files.push_back(file("/etc/ignored", "ours"));
  osc.cri = containerd("registries: [{upstream: a.test}]");
  apply(osc);
  machine.write("/etc/ignored", "theirs");
  const Lines before = contents();

  machine.sh(
      "chmod 777 /etc/a; rm /etc/containerd/certs.d/a.test/hosts.toml /etc/systemd/system/*.wants/a.service");
  await_syncs(1);
  EXPECT_EQ(contents(), before);
  EXPECT_THAT(machine.starts("a"), ElementsAre("new"));
  await_event("DriftRepaired", "Normal Repaired /etc/a: its mode differs");
  await_event("DriftRepaired", "a.service: it is not enabled");

  machine.write("/etc/a", "old");
  machine.sh("sed -i s/pause:1/pause:0/ /etc/containerd/config.toml");
  await_syncs(1);
  EXPECT_EQ(contents(), before);
  EXPECT_THAT(machine.starts("a"), ElementsAre("new", "new"));
  EXPECT_EQ(machine.starts("containerd").size(), 3);
  EXPECT_EQ(machine.read("/etc/ignored"), "theirs");
}

TEST_F(Safety, ThatIsOnlyReportedRecordsOneEvent) {
  start("{syncPeriod: 1s, drift: report}");
  apply(one_service("new"));
  machine.write("/etc/a", "old");
  const std::string before = machine.listing();
  await_event("DriftDetected", "/etc/a");
  await_syncs(1);
  EXPECT_THAT(events("DriftDetected"), ElementsAre("Warning /etc/a: its content differs"));
  EXPECT_EQ(machine.listing(), before);
  EXPECT_THAT(machine.starts("a"), ElementsAre("new"));
}

TEST_F(Safety, AConvergedNodeGetsNoWriteReloadOrRestart) {
  machine.add_vendor_service("containerd");
  machine.write("/etc/containerd/config.toml", "version = 2");
  start("{syncPeriod: 1s, rollback: true}");
  Osc osc = one_service("1");
  osc.cri = containerd("registries: [{upstream: a.test}]");
  const std::string first_reload = last_reload();
  apply(osc);
  await_event("OSCApplied", "");
  await_syncs(0);
  ASSERT_NE(last_reload(), first_reload);

  const auto side_effects = [&] {
    return std::tuple(machine.listing(), last_reload(), machine.starts("a"), api_writes());
  };
  const auto before = side_effects();
  await_syncs(2);
  EXPECT_EQ(side_effects(), before);
}

TEST_F(Safety, ChangesNothingAndPlansWhatARealSyncDoes) {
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

TEST_F(Safety, AnUpdateWhoseServiceFailsIsRolledBackAndNotRetried) {
  const auto app = [](std::string_view script) {
    return Osc{
        .files = {file("/etc/app", concat("#!/bin/sh\n", script), "permissions: 0750")},
        .units = {
            yaml(R"({name: app.service, filePaths: [/etc/app], content: "[Service]\nExecStart=/etc/app"})")}};
  };
  machine.add_vendor_service("vendor");
  machine.sh("systemctl disable vendor; ln -s machine-id /etc/link; echo theirs >/etc/theirs");
  start("{rollback: true, settleTime: 2m, syncPeriod: 1s}");
  Osc good = app("echo good >>/run/app.log; exec sleep infinity");
  good.units.push_back(service("removed"));
  apply(good);
  const Lines before = contents();
  const std::string last_applied = machine.read(concat(state_directory, "/last-applied-osc.yaml"));

  Osc bad = app("echo bad >>/run/app.log; sleep 1; exit 1");
  bad.files.insert(bad.files.end(),
                   {file("/etc/added", ""), file("/etc/link", "ours"), file("/etc/theirs", "ours")});
  bad.units.insert(bad.units.end(), {service("added", tone_drop_in("loud")),
                                     yaml(tone_drop_in("loud") + "name: vendor.service")});
  submit(bad);
  await_event("OSCRolledBack", "Warning Rolled back the config with checksum revision-2: app.service");
  EXPECT_EQ(contents(), before);
  EXPECT_TRUE(eventually([&] { return machine.starts("app"); }, ElementsAre("good", "bad", "good")));
  EXPECT_THAT(machine.starts("vendor"), ElementsAre("", "loud", ""));
  EXPECT_EQ(machine.sh("echo $(systemctl is-active app added removed)"), "active inactive active");

  // Drift is measured against the old config.
  machine.sh("chmod 700 /etc/app");
  start("{rollback: true, settleTime: 0s, syncPeriod: 1s}");
  await_syncs(1);
  EXPECT_EQ(contents(), before);
  EXPECT_EQ(machine.starts("app").size(), 3);
  EXPECT_EQ(applied(), "revision-1");
  EXPECT_EQ(machine.read(concat(state_directory, "/last-applied-osc.yaml")), last_applied);
  EXPECT_EQ(machine.sh(concat("ls -A ", state_directory, "/rollback")), "");
  EXPECT_EQ(events("OSCRolledBack").size(), 1);

  apply(
      {.units = {yaml(R"({name: once.service, content: "[Service]\nType=oneshot\nExecStart=/bin/true"})")}});
}

TEST_F(Safety, EveryWayOfFailingIsRolledBackButNotOnAFirstApply) {
  start("{rollback: true, settleTime: 2m}");
  submit_failing({.units = {failing_service("first")}}, "first.service");
  apply({});
  EXPECT_THAT(events("OSCRolledBack"), IsEmpty());
  for (const auto& [unit, content] : std::map<std::string, Json>{
           {"missing.service", "[Service]\nExecStart=/missing"},
           {"looping.service",
            "[Unit]\nStartLimitIntervalSec=0\n[Service]\nRestart=always\nExecStart=/bin/sleep 0.5"},
           {"refused.service", "[Service]\n"},
           {"unknown.service", nullptr}}) {
    submit({.units = {{{"name", unit}, {"content", content}}}});
    await_event("OSCRolledBack", unit);
    EXPECT_EQ(machine.sh("ls /etc/systemd/system | grep -v wants || true"), "");
  }
}

}  // namespace
}  // namespace davit::test
