#include "crashes.hpp"
#include "signer.hpp"

namespace davit::test {
namespace {

class Tokens : public Crashes {
 protected:
  /// Starts the job. Each pair is a suffix of the Secret's name and a path.
  void start_syncing(const std::vector<std::pair<std::string, std::string>>& tokens) {
    Json entries = Json::array();
    for (const auto& [suffix, path] : tokens) entries.push({{"secretName", secret(suffix)}, {"path", path}});
    write_agent_config(machine,
                       {{"controllers", {{"token", {{"syncConfigs", entries}, {"syncPeriod", "1s"}}}}}});
    start_with_injector(concat("{jobs: [tokens], agentConfigDir: ", state_directory, "}"));
  }

  [[nodiscard]] std::string secret(std::string_view suffix) const { return concat(name, "-", suffix); }
  void set_token(std::string_view suffix, std::string_view token) {
    add_secret(secret(suffix), "token", token);
  }
  void await_file(std::string_view path, const std::string& content) const {
    must(eventually([&] { return machine.read(path); }, content));
  }
};

TEST_F(Tokens, OneSecretFeedsTwoPathsInNewDirectoriesAndAnEmptyTokenKeepsBoth) {
  set_token("a", "first-token");
  start_syncing({{"a", "/var/one/deep/token"}, {"a", "/var/two/token"}});
  await_file("/var/two/token", "first-token");
  EXPECT_EQ(machine.read("/var/one/deep/token"), "first-token");
  EXPECT_EQ(machine.sh("echo $(stat -c %a /var/one/deep/token /var/two/token /var/one /var/two)"),
            "640 640 755 755");

  set_token("a", "");
  await_event("JobFailed", "has no token");
  EXPECT_EQ(machine.sh("cat /var/one/deep/token /var/two/token"), "first-tokenfirst-token");
  set_token("a", "second-token");
  await_file("/var/two/token", "second-token");
  EXPECT_THAT(host->log(), Not(testing::ContainsRegex("(first|second)-token")));
}

TEST_F(Tokens, AMissingSecretOrAnUnwritablePathDoesNotStopTheOthers) {
  machine.sh("mkdir /var/directory");
  set_token("good", "token");
  start_syncing({{"missing", "/var/missing"}, {"good", "/var/directory"}, {"good", "/var/good"}});
  await_event("JobFailed", secret("missing") + " does not exist");
  EXPECT_THAT(events("JobFailed"), Contains(HasSubstr(R"("/var/directory" is a directory)")));
  EXPECT_EQ(machine.read("/var/good"), "token");
  EXPECT_EQ(machine.read("/var/missing"), absent);
}

TEST_F(Tokens, AWrongModeIsMendedWithoutRewritingAnEqualFile) {
  machine.write("/var/token", "token");
  const std::string inode = machine.sh("stat -c %i /var/token");
  set_token("a", "token");
  start_syncing({{"a", "/var/token"}});
  EXPECT_TRUE(eventually([&] { return machine.mode("/var/token"); }, "640"));
  const std::string before = machine.listing();
  await_syncs(0);
  EXPECT_EQ(machine.listing(), before);
  EXPECT_EQ(machine.sh("stat -c %i /var/token"), inode);
}

TEST_F(Tokens, ATokenStaysWhenItsPathLeavesTheConfig) {
  start_syncing({{"a", "/var/token"}});
  apply({.files = {file("/var/token", "placeholder"), file("/var/other", "x")}});
  set_token("a", "token");
  await_file("/var/token", "token");
  // Without its Secret, the job cannot hide a removal by writing the token again.
  cluster.remove("/api/v1/namespaces/kube-system/secrets/" + secret("a"));
  apply({});
  EXPECT_EQ(machine.read("/var/other"), absent);
  EXPECT_EQ(machine.read("/var/token"), "token");
}

TEST_F(Tokens, AKillDuringAWriteLeavesTheOldTokenAndTheNextRunClearsTheTemporaryFile) {
  set_token("a", "old");
  start_syncing({{"a", "/var/token"}});
  await_file("/var/token", "old");
  await_idle();
  // A write has a crash point before it sets the mode, before it syncs the file and before it renames it.
  for (std::int64_t point = 1; point <= 3; ++point) {
    set_countdown(point);
    set_token("a", "new");
    ASSERT_EQ(host->process().wait(), 128 + SIGKILL);
    ASSERT_EQ(machine.sh("echo $(cat /var/token) $(stat -c %a /var/token) /var/.davit*"),
              "old 640 /var/.davit-unfinished-tokens");
    set_token("a", "old");
    host->start();
    await_file("/var/.davit-unfinished-tokens", std::string(absent));
  }
}

}  // namespace
}  // namespace davit::test
