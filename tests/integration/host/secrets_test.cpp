// Tests a plugin's secret setting in a running host, and in the commands.

#include "fixture.hpp"

#include <davit/text.hpp>

#include <filesystem>

namespace davit::test {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class SecretSetting : public HostTest {
 protected:
  [[nodiscard]] HostOptions with_token(const Json& token) const {
    HostOptions options =
        scripted_host("{leaderElection: {enabled: false}, plugins: {scripted: null, stamp: {}}}");
    options.config.edit("plugins").edit("newer").edit("config").set("token", token);
    return options;
  }

  [[nodiscard]] Finished command(std::vector<std::string> words, const Json& token) const {
    words.insert(
        words.end(),
        {"--config", directory.write("config.yaml", with_token(token).config.set("version", 1).dump())});
    return run_davit(std::move(words));
  }

  const Scratch directory;
};

TEST_F(SecretSetting, FollowsAMountedSecretAndKeepsRunningWhileItsFileIsMissing) {
  // The files are laid out as the kubelet mounts a Secret.
  const auto mount = [&](const std::string& version) {
    fs::create_symlink(version, directory.path("next"));
    fs::rename(directory.path("next"), directory.path("..data"));
  };
  directory.write("v1/token", "first-token\n");
  directory.write("v2/other", "");
  directory.write("v3/token", "third-token\r\n");
  mount("v1");
  fs::create_symlink("..data/token", directory.path("token"));
  const Host host(cluster, with_token({{"valueFrom", {{"file", directory.path("token")}}}}));
  ASSERT_TRUE(logs(host, "backwards <nekot-tsrif>"));

  mount("v2");
  EXPECT_TRUE(
      eventually([&] { return host.fetch("/status").body; },
                 HasSubstr(concat("config.token: cannot read ", directory.path("token"), ": No such file"))));
  create_map("meanwhile");
  EXPECT_TRUE(logs(host, "reconciled meanwhile"));
  EXPECT_THAT(host.log(), Not(HasSubstr("plugin stopped")));

  mount("v3");
  EXPECT_TRUE(logs(host, "backwards <nekot-driht>"));
  EXPECT_THAT(host.log(), Not(HasSubstr("plugin stopped plugin=stamp")));
}

TEST_F(SecretSetting, IsHiddenEvenIfThePluginGivesItAway) {
  const std::string token = R"(open"sesame)";
  const auto hides_it = AllOf(HasSubstr("(hidden)"), Not(HasSubstr("sesame")));
  create_map("leak");
  HostOptions options = with_token(yaml("valueFrom: {env: NEWER_TOKEN}"));
  options.environment["NEWER_TOKEN"] = token;
  const Host host(cluster, options);
  ASSERT_TRUE(logs(host, "rejected (hidden)"));
  EXPECT_THAT(host.log(), AllOf(HasSubstr("emases"), hides_it));
  for (const std::string& target :
       {std::string("/status"), concat("/why?kind=configmap&name=leak&namespace=", ns)})
    EXPECT_TRUE(eventually([&] { return host.fetch(target).body; }, hides_it));
  EXPECT_TRUE(
      eventually([&] { return cluster.get(concat("/api/v1/namespaces/", ns, "/events")).dump(); }, hides_it));

  const std::string map =
      directory.write("map.yaml", "{apiVersion: v1, kind: ConfigMap, metadata: {name: leak}}");
  for (const Finished& done : {command({"plan", "--offline", "-n", ns, "-f", map}, token),
                               command({"plan", "--offline", "-n", ns, "-f", map, "-o", "json"}, token),
                               command({"check"}, "bad-sesame")}) {
    EXPECT_THAT(done.out + done.err, hides_it);
  }
}

TEST_F(SecretSetting, NeedNotBeAvailableToCommandsThatStartNoPlugin) {
  for (const auto& [token, cause] : {std::pair{"valueFrom: {file: absent}", "/absent: No such file"},
                                     {"valueFrom: {env: NEWER_ABSENT}", R"("NEWER_ABSENT" is not set)"}}) {
    const Finished checked = command({"check"}, yaml(token));
    EXPECT_EQ(checked.status, 0) << checked;
    EXPECT_THAT(checked.out, AllOf(HasSubstr(cause), HasSubstr("was not checked")));
    EXPECT_EQ(command({"manifests"}, yaml(token)).out, command({"manifests"}, "present").out);
    const Finished ran = command({"run"}, yaml(token));
    EXPECT_EQ(ran.status, 2) << ran;
    EXPECT_THAT(ran.err, HasSubstr(cause));
  }
}

}  // namespace
}  // namespace davit::test
