// Tests how the scripts install what a machine lacks. A loopback server simulates the release sites, and a
// script simulates apt.

#include "os/file.hpp"
#include "support/paths.hpp"
#include "support/scripted_server.hpp"

#include <davit/testing/checks.hpp>
#include <davit/testing/process.hpp>
#include <davit/testing/scratch.hpp>
#include <davit/text.hpp>

#include <filesystem>

namespace davit::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

std::string shell(const std::string& script, const std::string& directory) {
  const Finished done = run({.words = {"/bin/sh", "-ec", script}, .directory = directory});
  if (done.status != 0) throw Error(Code::Failed, done.err);
  return std::string(trim(done.out));
}

class Programs : public testing::Test {
 protected:
  Programs() {
    // Only these tools are on the script's path, so it cannot reach conda.
    shell(R"sh(mkdir tools
        for tool in bash awk chmod curl dirname flock gzip mkdir mv realpath rm sha256sum tar uname; do
          ln -s "$(command -v $tool)" tools/
        done)sh",
          directory.path());
    version = trim(programs({"--version"}).out);
    const std::string arch = shell("uname -m", directory.path()) == "aarch64" ? "arm64" : "amd64";
    kubernetes = concat("site/kubernetes/v", version, "/bin/linux/", arch);
    etcd = "etcd-v3.6.5-linux-" + arch;
    helm = concat("helm-v4.2.0-linux-", arch, ".tar.gz");
    shell(concat("mkdir -p site/helm; cd site/helm; directory=linux-", arch, " archive=", helm, R"sh(
        mkdir $directory
        printf '#!/bin/sh\necho helm' >$directory/helm
        chmod +x $directory/helm
        tar czf $archive $directory
        sha256sum $archive >$archive.sha256sum)sh"),
          directory.path());
    shell(concat("mkdir -p site/etcd/v3.6.5/", etcd, " ", kubernetes, "\n(cd ", kubernetes, R"sh(
        for name in kube-apiserver kube-controller-manager kube-proxy kube-scheduler kubectl kubelet; do
          printf '#!/bin/sh\necho %s' $name >$name
          printf %s "$(sha256sum <$name | cut -d ' ' -f 1)" >$name.sha256
        done)
        cd site/etcd/v3.6.5
        release=$(ls)
        printf '#!/bin/sh\necho etcd' >$release/etcd
        chmod +x $release/etcd
        tar czf $release.tar.gz $release
        touch another.zip
        sha256sum another.zip $release.tar.gz >SHA256SUMS)sh"),
          directory.path());
  }

  Finished programs(const std::vector<std::string>& options = {}, const std::string& assets = "") {
    Command command{.words = {source_path("scripts/kubernetes-programs")},
                    .environment = {{"PATH", directory.path("tools")},
                                    {"XDG_CACHE_HOME", directory.path("my cache")},
                                    {"KUBEBUILDER_ASSETS", assets},
                                    {"KUBERNETES_RELEASES", site.url() + "/kubernetes"},
                                    {"HELM_RELEASES", site.url() + "/helm"},
                                    {"ETCD_RELEASES", site.url() + "/etcd"}}};
    command.words.insert(command.words.end(), options.begin(), options.end());
    return run(command);
  }

  [[nodiscard]] std::string prefix() const {
    return directory.path(concat("my cache/davit/kubernetes-", version));
  }

  void expect_refusal(std::string_view cause) {
    const Finished done = programs();
    EXPECT_EQ(done.status, 1) << done;
    EXPECT_THAT(done.err, HasSubstr(std::string(cause)));
    EXPECT_EQ(done.out, "");
    EXPECT_FALSE(fs::exists(prefix()));
    EXPECT_FALSE(fs::exists(prefix() + ".partial"));
  }

  Scratch directory;
  std::string version;
  std::string kubernetes;
  std::string etcd;
  std::string helm;
  ScriptedServer site{[this](Exchange& exchange) {
    const std::string file = directory.path("site" + exchange.request().path);
    exchange.reply(fs::exists(file) ? 200 : 404, fs::exists(file) ? os::read_file(file) : "");
  }};
};

TEST_F(Programs, AreDownloadedOnce) {
  const Finished first = programs();
  ASSERT_EQ(first.status, 0) << first;
  EXPECT_EQ(first.out, prefix() + "/bin\n");
  EXPECT_EQ(
      shell("for program in *; do ./$program; done | LC_ALL=C sort", prefix() + "/bin"),
      "etcd\nhelm\nkube-apiserver\nkube-controller-manager\nkube-proxy\nkube-scheduler\nkubectl\nkubelet");

  const std::size_t requests = site.requests().size();
  EXPECT_EQ(programs().out, first.out);
  EXPECT_EQ(site.requests().size(), requests);
}

TEST_F(Programs, ADirectoryThatLacksOneIsCompleted) {
  ASSERT_EQ(programs().status, 0);
  fs::remove(prefix() + "/bin/helm");
  EXPECT_EQ(programs({"--installed"}).status, 0);
  const Finished asked = programs({"--installed", "kubelet", "helm"});
  EXPECT_EQ(asked.status, 77);
  EXPECT_THAT(asked.err, HasSubstr("not installed: helm;"));

  ASSERT_EQ(programs().status, 0);
  EXPECT_EQ(shell("./helm", prefix() + "/bin"), "helm");
}

TEST_F(Programs, AHelmArchiveWithAWrongChecksumIsRefused) {
  directory.write("site/helm/" + helm, "something else");
  expect_refusal(helm + " does not have its published checksum");
}

TEST_F(Programs, AKubernetesProgramWithAWrongChecksumIsRefused) {
  directory.write(kubernetes + "/kubectl", "something else");
  expect_refusal("kubectl does not have its published checksum");
}

TEST_F(Programs, AnEtcdArchiveWithAWrongChecksumIsRefused) {
  directory.write(concat("site/etcd/v3.6.5/", etcd, ".tar.gz"), "something else");
  expect_refusal(".tar.gz does not have its published checksum");
}

TEST_F(Programs, AFileWithNoChecksumIsRefused) {
  directory.write("site/etcd/v3.6.5/SHA256SUMS", "");
  expect_refusal(".tar.gz does not have its published checksum");
  fs::remove(directory.path(kubernetes + "/kube-scheduler.sha256"));
  expect_refusal("cannot download");
}

TEST_F(Programs, AreNotFetchedByAQuestion) {
  EXPECT_EQ(programs({"--installed"}).status, 77);
  EXPECT_TRUE(site.requests().empty());
}

TEST_F(Programs, KubebuilderAssetsGoFirstAndNeverGiveWay) {
  shell("mkdir assets; cd assets; touch etcd kube-apiserver kubectl; chmod +x *", directory.path());
  EXPECT_EQ(programs({}, directory.path("assets")).out, directory.path("assets\n"));

  fs::remove(directory.path("assets/etcd"));
  const Finished done = programs({}, directory.path("assets"));
  EXPECT_EQ(done.status, 1);
  EXPECT_THAT(done.err, HasSubstr("KUBEBUILDER_ASSETS"));
  EXPECT_TRUE(site.requests().empty());
}

TEST(Packages, OnlyMissingOnesAreInstalledAndOnlyThatNeedsRoot) {
  const Scratch directory;
  directory.write("dpkg-query", R"(#!/bin/sh
      case " $MISSING " in *" $4 "*) printf ' not-installed ' ;; *) printf ' installed ' ;; esac)");
  directory.write("apt-get", "#!/bin/sh\necho apt-get \"$@\"");
  directory.write("sudo", "#!/bin/sh\nprintf 'sudo '; exec \"$@\"");
  shell("chmod +x *; for tool in bash env grep; do ln -s \"$(command -v $tool)\" .; done", directory.path());
  const auto install = [&](const std::string& missing) {
    const Finished done = run({.words = {source_path("scripts/install-packages"), "build", "cluster"},
                               .environment = {{"PATH", directory.path()}, {"MISSING", missing}}});
    EXPECT_EQ(done.status, 0) << done;
    return done.out;
  };
  EXPECT_EQ(install("clang-tidy-22"), "");
  const std::string apt = ::geteuid() == 0 ? "apt-get" : "sudo apt-get";
  EXPECT_THAT(install("jq cmake"),
              testing::MatchesRegex(concat(apt, " update\n", apt, " install .*=300 cmake jq\n")));
}

TEST(Packages, AreNamedForEachDistributionThatIsKnown) {
  const Scratch directory;
  for (const auto& [codename, boost] : std::map<std::string, std::string>{
           {"bookworm", "1.81"}, {"trixie", "1.83"}, {"noble", "1.83"}, {"sid", ""}}) {
    const std::string release = directory.write("os-release", concat("VERSION_CODENAME=", codename, "\n"));
    EXPECT_THAT(run({.words = {source_path("scripts/install-packages"), "--print", "build"},
                     .environment = {{"OS_RELEASE", release}}})
                    .out,
                HasSubstr(concat(" libboost-url", boost, "-dev ")));
  }
}

// CMake leaves out the tests whose libraries it does not find.
TEST(Packages, TheBuildIsConfiguredAgainAfterASecondGoalInstallsMore) {
  const std::string commands = shell("MAKEFLAGS= make --dry-run demo test", source_path("."));
  const std::size_t last_install = commands.rfind("scripts/install-packages ");
  ASSERT_NE(last_install, std::string::npos) << commands;
  EXPECT_THAT(commands.substr(last_install),
              testing::ContainsRegex("^[^\n]* test [^\n]*\ncmake --preset release.*--target tests_all"));
}

TEST(Packages, ASystemWithoutAptIsToldOnlyWhatItLacks) {
  const Scratch directory;
  directory.write("c++", "#!/bin/sh\n! grep -q yaml-cpp");
  shell(R"sh(chmod +x c++
      for tool in bash env grep; do ln -s "$(command -v $tool)" .; done
      for tool in g++ cmake ccache mold pkg-config; do ln -s c++ $tool; done)sh",
        directory.path());
  const Finished done = run({.words = {source_path("scripts/install-packages"), "build"},
                             .environment = {{"PATH", directory.path()}, {"CXX", ""}}});
  EXPECT_EQ(done.status, 0);
  EXPECT_THAT(done.err, testing::EndsWith(
                            "parentheses.\n  ninja (ninja-build)\n  yaml-cpp/yaml.h (libyaml-cpp-dev)\n"));
}

}  // namespace
}  // namespace davit::test
