// Tests the demo and the control plane, above all that they leave nothing behind.

#include "support/paths.hpp"

#include <davit/testing/checks.hpp>
#include <davit/testing/process.hpp>
#include <davit/testing/scratch.hpp>
#include <davit/text.hpp>

#include <filesystem>

namespace davit::test {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;
using testing::HasSubstr;
using testing::IsEmpty;

class Demo : public testing::Test {
 protected:
  void SetUp() override {
    const Finished found = run({{source_path("scripts/kubernetes-programs"), "--installed"}});
    DAVIT_REQUIRE(found.status == 0, found.err);
  }

  [[nodiscard]] Command demo() const {
    return {.words = {source_path("scripts/demo")},
            .environment = {{"TMPDIR", directory.path()}, {"DAVIT", build_path("bin/davit")}}};
  }

  // Returns the demo without the programs of a node, as with controller-runtime's envtest assets.
  [[nodiscard]] Command demo_with_no_node() const {
    const fs::path installed = trim(run({{source_path("scripts/kubernetes-programs"), "--installed"}}).out);
    for (const char* name : {"etcd", "kube-apiserver", "kubectl"})
      fs::create_symlink(installed / name, assets.path(name));
    Command command = demo();
    command.environment["KUBEBUILDER_ASSETS"] = assets.path();
    return command;
  }

  static testing::AssertionResult is_up(const Process& process) {
    const auto has_settled = [&] {
      return !process.running() || process.out().find("Ctrl-C") != std::string::npos;
    };
    eventually(has_settled, true, 5min);
    return satisfies(process.out(), HasSubstr("Ctrl-C")) << process.err();
  }

  // Returns the files in the demo's temporary directory, and the processes that hold one of them open, as
  // each does its log.
  [[nodiscard]] std::vector<std::string> leftovers() const {
    std::vector<std::string> found;
    for (const auto& file : fs::directory_iterator(directory.path())) found.push_back(file.path());
    for (const auto& process : fs::directory_iterator("/proc")) {
      std::error_code ignored;
      if (fs::read_symlink(process.path() / "fd/2", ignored).string().starts_with(directory.path())) {
        found.push_back(fs::read_symlink(process.path() / "exe", ignored));
      }
    }
    return found;
  }

  Scratch directory;
  Scratch assets;
};

TEST_F(Demo, OnANodeThePrintedCommandsReachTheSandbox) {
  const Finished possible = run({{source_path("scripts/cluster"), "check"}});
  DAVIT_REQUIRE(possible.status == 0, possible.err);
  Command command = demo();
  command.environment["SUDO_USER"] = "";
  const Process process(command);
  ASSERT_TRUE(is_up(process));
  const std::string out = process.out();
  EXPECT_THAT(out, testing::ContainsRegex("kubectl exec hello -- ps\n.*sleep 86400"));
  EXPECT_THAT(out, testing::ContainsRegex("df -h /data\n.*tmpfs +128.0M"));
  EXPECT_THAT(out, testing::ContainsRegex("--container log-tail\n.*the report is written"));
  EXPECT_THAT(out, testing::ContainsRegex("SandboxSuspended.*/notes\nwritten-before-the-suspension\n"));
  EXPECT_THAT(out, HasSubstr("goodbye"));
  for (const char* plugin : {"sandbox", "router", "pvcscaling", "sidecar", "nodeagent", "operator"}) {
    EXPECT_THAT(out, testing::ContainsRegex(concat("\n", plugin, " +[0-9.]+ +running")));
  }
  ASSERT_THAT(out, testing::Not(HasSubstr("simulated")));

  const std::size_t start = out.find("  ", out.find("another terminal:"));
  Process terminal({{"/bin/bash", "-c", out.substr(start, out.find('\n', start) - start)}});
  terminal.write_input("kubectl exec hello -- hostname\n");
  terminal.close_input();
  EXPECT_EQ(terminal.wait(), 0) << terminal.err();
  EXPECT_EQ(terminal.out(), "hello\n");

  process.signal(SIGINT);
  EXPECT_EQ(process.wait(), 0) << process.err();
  EXPECT_THAT(leftovers(), IsEmpty());
}

TEST_F(Demo, OnceShowsAReadySandboxAndExits) {
  Command command = demo_with_no_node();
  command.words.emplace_back("--once");
  const Finished done = run(command, 5min);
  EXPECT_EQ(done.status, 0) << done;
  EXPECT_THAT(done.out,
              testing::ContainsRegex("# create Pod default/hello\n.*Plan: 1 to create.*==> Starting davit"));
  EXPECT_THAT(done.out, testing::ContainsRegex("hello +True +DependenciesReady"));
  EXPECT_THAT(done.out, HasSubstr("readiness is simulated"));
  EXPECT_THAT(done.out, HasSubstr("growing from 64Mi to 128Mi"));
  EXPECT_THAT(done.out, testing::ContainsRegex("report +log-tail"));
  EXPECT_THAT(leftovers(), IsEmpty());
}

TEST_F(Demo, StaysUpUntilCtrlC) {
  const Process process(demo_with_no_node());
  ASSERT_TRUE(is_up(process));
  EXPECT_THAT(process.out(), HasSubstr("export KUBECONFIG=" + directory.path()));
  EXPECT_THAT(leftovers(), testing::Contains(testing::EndsWith("/kube-apiserver")));
  process.signal(SIGINT);
  EXPECT_EQ(process.wait(), 0) << process.err();
  EXPECT_THAT(leftovers(), IsEmpty());
}

TEST_F(Demo, LeavesNothingEvenIfKilled) {
  const Process process(demo());
  ASSERT_TRUE(is_up(process));
  process.signal(SIGKILL);
  EXPECT_TRUE(eventually([&] { return leftovers(); }, IsEmpty()));
}

TEST_F(Demo, TheControlPlaneRefusesADirectoryThatItWouldDestroy) {
  const std::string precious = directory.write("precious", "");
  const Finished done = run({{source_path("scripts/control-plane"), directory.path()}});
  EXPECT_EQ(done.status, 1);
  EXPECT_THAT(done.err, HasSubstr("is not empty"));
  EXPECT_TRUE(fs::exists(precious));
}

}  // namespace
}  // namespace davit::test
