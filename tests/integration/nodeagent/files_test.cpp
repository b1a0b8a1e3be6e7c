#include "fixture.hpp"

#include "os/file.hpp"

#include <davit/base64.hpp>
#include <davit/patch.hpp>

namespace davit::test {
namespace {

using Files = NodeAgent;

TEST_F(Files, HaveTheirBytesAndModesWhateverTheUmask) {
  machine.sh("mkdir -m 710 /etc/private");
  start();
  await(submit_text(concat(R"(
apiVersion: extensions.gardener.cloud/v1alpha1
kind: OperatingSystemConfig
spec:
  files:
  - {path: /opt/a/b/plain, content: {inline: {data: "héllo\n"}}}
  - {path: /etc/private/empty, content: {inline: {data: ""}}}
  - {path: /opt/octal, permissions: 0755, content: {inline: {encoding: b64, data: "AP8K\nAA=="}}}
  - {path: /opt/decimal, permissions: 493, content: {inline: {data: x}}}
  - {path: /opt/setuid, permissions: 04755, content: {inline: {data: x}}}
  - {path: /opt/whose, hostName: another, content: {inline: {data: theirs}}}
  - {path: /opt/theirs, hostName: another, content: {inline: {data: theirs}}}
  - {path: /opt/whose, content: {inline: {data: ours}}, hostName: )",
                           name, "}")));

  EXPECT_EQ(machine.read("/opt/a/b/plain"), "héllo\n");
  EXPECT_EQ(machine.read("/etc/private/empty"), "");
  EXPECT_EQ(machine.read("/opt/octal"), std::string("\0\xFF\n\0", 4));
  EXPECT_EQ(machine.read("/opt/whose"), "ours");
  EXPECT_EQ(machine.read("/opt/theirs"), absent);
  EXPECT_EQ(machine.sh("cd /opt; echo $(stat -c %a . a a/b a/b/plain octal decimal setuid /etc/private)"),
            "755 755 755 600 755 755 755 710");
  EXPECT_EQ(machine.sh(concat("cd ", state_directory, "; echo $(stat -c '%n=%a' *)")),
            "davit-journal.json=600 last-applied-osc.yaml=600 rollback=700 tmp=700");
}

TEST_F(Files, FollowTheSecretThatTheyComeFrom) {
  const std::string source = name + "-token";
  const Osc osc{
      .files = {yaml(concat("{path: /etc/a, content: {secretRef: {dataKey: token, name: ", source, "}}}"))},
      .units = {service("a", "filePaths: [/etc/a]")}};
  start("{syncPeriod: 1s, drift: 'off'}");
  submit_failing(osc, "does not exist");
  add_secret(source, "other", "");
  ASSERT_TRUE(eventually([&] { return host->log(); }, HasSubstr("has no key")));
  add_secret(source, "token", "hunter1");
  await("revision-1");

  add_secret(source, "token", "hunter2");
  await_syncs(2);
  EXPECT_THAT(machine.starts("a"), ElementsAre("hunter1", "hunter2"));
  EXPECT_THAT(host->log() + machine.sh(concat("cat ", state_directory, "/*.*")), Not(HasSubstr("hunter")));
}

TEST_F(Files, AnInvalidConfigChangesNothingAndNamesTheField) {
  start();
  const std::string before = machine.listing();
  const Json good = file("/etc/good", "hunter2");
  const std::vector<std::pair<Osc, std::string>> cases{
      {{.files = {good, file("/etc/bad", "hunter2", "content: {inline: {encoding: gzip}}")}},
       "spec.files[1].content.inline.encoding"},
      {{.files = {good, file("/a/../../x", "")}}, "spec.files[1].path"},
      {{.files = {good}, .units = {yaml("name: ../x.service")}}, "spec.units[0].name"},
      {{.files = {good}, .cri = containerd("registries: [{upstream: ../x}]")}, "registries[0].upstream"}};
  for (const auto& [osc, field] : cases) {
    submit(osc);
    await_event("OSCInvalid", field);
  }
  submit_text("spec:\n  files: \"hunter2\\q\"");
  await_event("OSCInvalid", "osc.yaml:2");
  submit_text(apply_merge_patch(Osc{.files = {good}}.document(), yaml("spec: {inPlaceUpdates: {}}")).dump());
  await_event("OSCInvalid", "spec.inPlaceUpdates: needs the job inPlace");
  add_secret(name, "other", "");
  await_event("OSCInvalid", "no key osc.yaml");
  cluster.patch(
      secret_path(),
      {{"metadata", {{"annotations", {{"reconciliation.osc.node-agent.gardener.cloud/serial", "true"}}}}},
       {"data", {{"osc.yaml", encode_base64(Osc{.files = {good}}.document().dump())}}}});
  await_event("OSCInvalid", "one node at a time");

  EXPECT_EQ(machine.listing(), before);
  EXPECT_EQ(applied(), "");
  EXPECT_THAT(events("OSCInvalid"),
              testing::Each(AllOf(testing::StartsWith("Warning"), Not(HasSubstr("hunter2")))));
  EXPECT_THAT(host->log(), Not(HasSubstr("hunter2")));
}

TEST_F(Files, AreDeletedWithTheirEntryButNotWithTheSecret) {
  apply({.files = {file("/etc/folder/dropped", ""), file("/etc/kept", "kept")}});
  apply({.files = {file("/etc/kept", "kept")}});
  EXPECT_EQ(machine.sh("find /etc/folder"), "/etc/folder");

  const std::string before = machine.listing();
  cluster.remove(secret_path());
  EXPECT_TRUE(consistently([&] { return machine.listing(); }, before, 500ms));
}

TEST_F(Files, AreNotRewrittenForAMoveToTheStatus) {
  const Json unit = service("a", "filePaths: [/etc/a]");
  apply({.files = {file("/etc/a", "1")}, .units = {unit}});
  const std::string inode = machine.sh("stat -c %i /etc/a");
  apply({.units = {unit}, .status = {{"extensionFiles", Json::array({file("/etc/a", "1")})}}});
  EXPECT_EQ(machine.sh("stat -c %i /etc/a"), inode);
  EXPECT_THAT(machine.starts("a"), ElementsAre("1"));
}

TEST_F(Files, SurviveAMoveToAnotherPathForTheSameFile) {
  machine.sh("mkdir /etc/real; ln -s real /etc/alias");
  apply({.files = {file("/etc/alias/a", "1")}});
  apply({.files = {file("/etc/real/a", "2")}});
  EXPECT_EQ(machine.read("/etc/real/a"), "2");
}

TEST_F(Files, CanBeReplacedByADirectoryOfTheSameName) {
  apply({.files = {file("/etc/a", "1")}});
  apply({.files = {file("/etc/a/b", "2")}});
  EXPECT_EQ(machine.read("/etc/a/b"), "2");
}

TEST_F(Files, OnAnotherFileSystemStayWholeWhenItIsFull) {
  machine.sh("mount --mkdir -t tmpfs -o size=64k small /etc/small");
  apply({.files = {file("/etc/small/a", "old")}});
  submit_failing({.files = {file("/etc/small/a", std::string(100'000, 'x'))}}, "No space left on device");
  ASSERT_EQ(host->stop(), 0);
  EXPECT_EQ(machine.sh("ls -A /etc/small; cat /etc/small/a"), "a\nold");
  EXPECT_EQ(applied(), "revision-1");

  machine.sh("mount -o remount,size=1m --options-source=disable small /etc/small");
  host->start();
  await("revision-2");
  EXPECT_EQ(machine.read("/etc/small/a").size(), 100'000);
}

TEST_F(Files, AreNotTouchedIfTheJournalCannotBeWritten) {
  machine.sh(concat("mount --mkdir -t tmpfs -o size=64k small ", state_directory));
  apply({.files = {file("/etc/a", "old")}});
  machine.sh(concat("cat /dev/zero >", state_directory, "/filler || true"));
  submit_failing({.files = {file("/etc/a", "new")}}, "davit-journal.json.*No space left on device");
  EXPECT_EQ(machine.read("/etc/a"), "old");
  machine.sh(concat("rm ", state_directory, "/filler"));
  await("revision-2");
}

TEST_F(Files, StayInsideTheRootWhereverALinkPoints) {
  const Scratch outside;
  machine.sh(R"(ln -s "$1/one" /etc/absolute; ln -s "../../../../..$1/two" /etc/relative)", {outside.path()});
  outside.write("one/a", "theirs");
  outside.write("two/a", "theirs");
  const auto files_outside = [&] {
    return run({{"/bin/sh", "-c", "grep -r '' . | sort"}, {}, outside.path()}).out;
  };
  const std::string before = files_outside();

  apply({.files = {file("/etc/absolute/a", "ours"), file("/etc/relative/a", "ours")}});
  EXPECT_EQ(machine.read(outside.path("one/a")) + machine.read(outside.path("two/a")), "oursours");
  EXPECT_EQ(files_outside(), before);
  apply({});
  EXPECT_EQ(machine.read(outside.path("one/a")), absent);
  EXPECT_EQ(files_outside(), before);
}

TEST_F(Files, ReplaceALinkAndLeaveWhatItPointsAt) {
  machine.write("/etc/target", "theirs");
  machine.sh("ln -s target /etc/a; ln -s /etc/target /etc/systemd/system/a.service");
  apply({.files = {file("/etc/a", "ours")}, .units = {service("a")}});
  EXPECT_EQ(machine.sh("find /etc/a /etc/systemd/system/a.service -type f | wc -l"), "2");
  EXPECT_EQ(machine.read("/etc/target") + machine.mode("/etc/target"), "theirs644");
  EXPECT_THAT(machine.starts("a"), ElementsAre("ours"));
}

TEST_F(Files, ThatWereNeverReachedAreNotDeletedLater) {
  machine.sh("mkdir /etc/a; echo theirs >/etc/b");
  submit_failing({.files = {file("/etc/a", ""), file("/etc/b", "ours")}}, "is a directory or a special file");
  apply({});
  EXPECT_EQ(machine.sh("test -d /etc/a; cat /etc/b"), "theirs");
}

TEST_F(Files, TheExamplesDoWhatTheySay) {
  start();
  const auto apply_example = [&](std::string_view example) {
    const Json secret = yaml(os::read_file(source_path(concat("examples/nodeagent/", example))));
    await(submit_text(secret["stringData"]["osc.yaml"].as_string()));
  };
  const auto greetings = [&] { return machine.read("/var/greeter.log"); };
  apply_example("greeter.yaml");
  EXPECT_TRUE(eventually(greetings, "hello loudly\n"));
  apply_example("greeter-update.yaml");
  EXPECT_TRUE(eventually(greetings, "hello loudly\ngoodbye\n"));
  machine.add_containerd();
  apply_example("containerd.yaml");
  EXPECT_THAT(machine.read("/etc/containerd/certs.d/docker.io/hosts.toml"), HasSubstr("mirror.example"));
}

}  // namespace
}  // namespace davit::test
