// Tests the choices and the errors of kubectl-davit against a scripted kubectl. tests/e2e runs it on a node.

#include "os/file.hpp"
#include "support/paths.hpp"

#include <davit/testing/checks.hpp>
#include <davit/testing/host.hpp>
#include <davit/testing/process.hpp>
#include <davit/testing/scratch.hpp>
#include <davit/text.hpp>

#include <filesystem>

namespace davit::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::IsEmpty;

// This answers from the files beside it. A Pod that has no file for a command prints its name and arguments.
constexpr std::string_view scripted_kubectl = R"sh(#!/bin/bash
cd "${0%/*}"
echo "[$1][$2]" >>calls
while [[ $1 == --context=* || $1 == --kubeconfig=* ]]; do shift; done
case "$1 $2 $3" in
  "config view "*) printf team ;;
  "get deployments --all-namespaces") if [[ -e refusal ]]; then cat refusal >&2 && exit 1; fi; cat deployments ;;
  "get deployments "*) grep "^${3#*=}/" deployments; true ;;
  "get pods "*) [[ $* =~ print\ \"([^\"]*)-\" ]] && cat "${BASH_REMATCH[1]}.pods" ;;
  exec*)
    [[ $2 != --stdin ]] || { cat >sent; shift; }
    pod=$6 command=$9
    shift 11
    if [[ -e $pod.$command.error ]]; then cat "$pod.$command.error" >&2 && exit 1; fi
    if [[ $* == *"--output json" ]]; then exec cat "$pod.$command"; fi
    echo "$pod: $command" "$@"
    code=$(cat "$pod.exit" 2>/dev/null || echo 0)
    ((code == 0)) || echo "command terminated with exit code $code" >&2
    exit "$code" ;;
esac
)sh";

// The release `davit` has the plugins `a` and `leased` on two replicas, and `b` in the group `extra`.
class KubectlPlugin : public testing::Test {
 protected:
  KubectlPlugin() {
    std::filesystem::permissions(files.write("kubectl", scripted_kubectl), std::filesystem::perms::owner_all);
    files.write("deployments", "ops/davit davit\nops/davit-extra davit extra\n");
    files.write("davit.pods", "ops/first\nops/second\n");
    files.write("davit-extra.pods", "ops/third\n");
    set("first.status", "{leadership: standby, plugins: [{name: a}, {name: leased}]}");
    set("second.status", "{leadership: leader, plugins: [{name: a}, {name: leased}]}");
    set("third.status", "{leadership: leader, plugins: [{name: b}], webhooks: [{name: a}]}");
  }

  void set(std::string_view file, std::string_view answer) const { files.write(file, yaml(answer).dump()); }

  Finished plugin(std::vector<std::string> words) const {
    words.insert(words.begin(), build_path("bin/kubectl-davit"));
    return run({.words = std::move(words),
                .environment = {{"PATH", files.path() + ":/usr/bin:/bin"}, {"TMPDIR", temporary.path()}},
                .directory = files.path()});
  }

  void TearDown() override { EXPECT_TRUE(std::filesystem::is_empty(temporary.path())); }

  const Scratch files;
  const Scratch temporary;
};

TEST_F(KubectlPlugin, StatusAlsoShowsAStandbyThatHoldsAPluginsLease) {
  set("first.status", R"({leadership: standby, leases: [{held: false, problem: '"held":true'}]})");
  EXPECT_EQ(plugin({"status"}).out,
            "==> ops/second\nsecond: status\n\n==> ops/third (group extra)\nthird: status\n");
  set("first.status", "{leadership: standby, leases: [{held: true}]}");
  EXPECT_THAT(plugin({"status"}).out, AllOf(HasSubstr("first: status"), HasSubstr("second: status")));
}

TEST_F(KubectlPlugin, WhyAsksTheHolderOfAPluginsLeaseAndNotTheLeader) {
  set("first.status", "{leadership: standby, leases: [{held: true}]}");
  set("first.why", "{reconciles: [], next: [{when: on a change}]}");
  set("second.why", "{reconciles: [], next: [{when: waits for the Lease}]}");
  files.write("third.why.error", "davit: this host watches no kind");
  const Finished done = plugin({"why", "widget/x"});
  EXPECT_EQ(done.out, "==> ops/first\nfirst: why --namespace=team widget/x\n");
  EXPECT_EQ(done.err, "");
  EXPECT_EQ(done.status, 0);
}

TEST_F(KubectlPlugin, CheckFailsForAGroupWithNoLeaderOrNoPod) {
  EXPECT_EQ(plugin({"status", "--check"}).status, 0);
  files.write("second.status.error", "error: container not found\n");
  const Finished leaderless = plugin({"status", "--check"});
  EXPECT_EQ(leaderless.status, 1);
  EXPECT_THAT(leaderless.err, AllOf(HasSubstr("container not found"), HasSubstr("ops/second did not answer"),
                                    HasSubstr("no replica of ops/davit is the leader")));
  files.write("davit-extra.pods", "");
  const Finished empty = plugin({"status", "--group", "extra"});
  EXPECT_EQ(empty.status, 1);
  EXPECT_THAT(empty.err, HasSubstr("the Deployment ops/davit-extra has no running Pod"));
}

TEST_F(KubectlPlugin, PlanRunsOnAStandbyOfEachGroupAndExitsWithTheWorstStatus) {
  for (const auto& [first, third, worst] :
       {std::tuple{0, 3, 3}, {3, 0, 3}, {3, 1, 1}, {1, 3, 1}, {2, 1, 2}}) {
    files.write("first.exit", concat(first));
    files.write("third.exit", concat(third));
    const Finished done = plugin({"plan"});
    EXPECT_EQ(done.status, worst) << first << " and " << third;
    EXPECT_THAT(done.out, AllOf(HasSubstr("first: plan\n"), HasSubstr("third: plan\n")));
    EXPECT_EQ(done.err, "");
  }
}

TEST_F(KubectlPlugin, PlanGivesEachGroupOnlyItsOwnPlugins) {
  EXPECT_EQ(plugin({"plan", "--plugin", "a", "--settle", "5s"}).out,
            "==> ops/first\nfirst: plan --settle 5s --plugin=a\n");
  const Finished unknown = plugin({"plan", "--plugin=b", "--plugin=c"});
  EXPECT_THAT(unknown.out, HasSubstr("third: plan --plugin=b\n"));
  EXPECT_THAT(unknown.err, HasSubstr("runs the plugin c"));
  EXPECT_EQ(unknown.status, 2);
}

TEST_F(KubectlPlugin, PlanSendsFilesAndDirectoriesAsOneStream) {
  files.write("-my *.yaml", "one");
  for (const std::string name : {"b.json", "a b.yml", "notes.txt", "below/c.yaml"})
    files.write("all/" + name, name);
  EXPECT_EQ(plugin({"plan", "-f", "-my *.yaml", "--filename=all", "-nx", "--group=extra"}).out,
            "==> ops/third (group extra)\nthird: plan --namespace=x -f -\n");
  EXPECT_EQ(os::read_file(files.path("sent")), "---\none\n---\na b.yml\n---\nb.json");
}

TEST_F(KubectlPlugin, PlanReadsOneFileInUtf16AndRefusesItAmongOthers) {
  const std::string map = "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}";
  std::string utf16 = "\xFF\xFE";
  for (const char letter : map) utf16 += {letter, '\0'};
  files.write("wide.yaml", utf16);
  files.write("narrow.yaml", map);
  const std::string config = files.write("config.yaml", "{version: 1, plugins: {sandbox: {}}}");
  const auto plan_as_sent = [&](const std::vector<std::string>& words) {
    EXPECT_EQ(plugin(words).status, 0);
    return run_davit({"plan", "--config", config, "--offline", "-f", files.path("sent")});
  };
  EXPECT_EQ(plan_as_sent({"plan", "-fwide.yaml"}).status, 0);
  EXPECT_THAT(plan_as_sent({"plan", "-fwide.yaml", "-fnarrow.yaml"}).err, HasSubstr("not UTF-8"));
  EXPECT_THAT(plan_as_sent({"plan", "-fnarrow.yaml", "-fwide.yaml"}).err, HasSubstr("not UTF-8"));
}

TEST_F(KubectlPlugin, PlanPutsAnObjectWithNoNamespaceInTheContexts) {
  files.write("bare.yaml", "metadata: {name: a}");
  EXPECT_THAT(plugin({"plan", "-f", "bare.yaml"}).out,
              HasSubstr("first: plan --default-namespace=team -f -\n"));
}

TEST_F(KubectlPlugin, EveryCallHasTheContextAndUsersTextStaysText) {
  set("second.why", "{reconciles: [{}]}");
  set("third.why", "{reconciles: [], next: []}");
  const std::string odd = "a  b;$(touch ran) '*\"";
  const Finished done = plugin({"--context", odd, "why", "cm/" + odd, "--kubeconfig=my file", "-n", odd});
  EXPECT_EQ(done.out, concat("==> ops/second\nsecond: why --namespace=", odd, " cm/", odd, "\n"));
  const std::string calls = os::read_file(files.path("calls"));
  EXPECT_THAT(split(trim(calls), '\n'),
              testing::Each(testing::StartsWith(concat("[--kubeconfig=my file][--context=", odd, "]"))));
  EXPECT_FALSE(std::filesystem::exists(files.path("ran")));
}

TEST_F(KubectlPlugin, AUserWhoMayNotListAllDeploymentsNamesTheRelease) {
  files.write("refusal", "Error from server (Forbidden): deployments.apps is forbidden\n");
  EXPECT_THAT(plugin({"status"}).err,
              AllOf(HasSubstr("in the namespace team"), HasSubstr("--release NAMESPACE/NAME")));
  EXPECT_THAT(plugin({"plan", "--release", "ops/davit"}).out, HasSubstr("first: plan"));
  files.write("refusal", "The connection to the server was refused\n");
  EXPECT_EQ(plugin({"status"}).err, "The connection to the server was refused\n");
}

TEST_F(KubectlPlugin, MistakesGetAnErrorThatNamesTheCause) {
  files.write("deployments", "ops/davit davit\nlab/trial trial\n");
  files.write("empty/notes.txt", "");
  for (const auto& [words, status, message] :
       std::vector<std::tuple<std::vector<std::string>, int, std::string>>{
           {{}, 2, "Usage:"},
           {{"stats"}, 2, "there is no command stats"},
           {{"why"}, 2, "KIND/NAME"},
           {{"status", "-n"}, 2, "-n needs a value"},
           {{"status", "-o", "yaml"}, 2, "-o takes only json"},
           {{"status", "--plugin", "a"}, 2, "only plan takes --plugin"},
           {{"plan", "-f", "absent.yaml"}, 2, "there is no file absent.yaml"},
           {{"plan", "-f", "empty"}, 2, "the directory empty has no .yaml"},
           {{"plan", "--watch"}, 2, "--watch needs the admin port"},
           {{"plan"}, 2, "with --release:\nlab/trial\nops/davit"},
           {{"status", "-n", "other"}, 1, "no Helm release of davit in the namespace other"},
           {{"status", "--group", "x"}, 1, "in the group x; there are these:\n  --release ops/davit\n"}}) {
    const Finished done = plugin(words);
    EXPECT_EQ(done.status, status) << done;
    EXPECT_THAT(done.err, HasSubstr(message));
    EXPECT_THAT(done.out, IsEmpty());
  }
  EXPECT_THAT(plugin({"--help"}).out, HasSubstr("kubectl davit why KIND/NAME"));
}

}  // namespace
}  // namespace davit::test
