// Tests what `davit status` and `davit why` make of a host's answers, which are scripted here.

#include "support/scripted_server.hpp"

#include <davit/patch.hpp>
#include <davit/testing/checks.hpp>
#include <davit/testing/host.hpp>
#include <davit/text.hpp>

namespace davit::test {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

// This has only the members that release 1.0 serves.
constexpr std::string_view healthy_status = R"(
    name: davit
    version: 1.0.0
    leadership: leader
    config: {ok: true, loaded: "2026-01-01T00:00:00Z", needsRestart: []}
    plugins: [{name: p, version: "1", state: running, cpuSeconds: 0, apiCalls: 0, crashes: 0}]
    controllers: [{name: c, plugin: p, depth: 0, active: 0, reconciles: 9, rate: 0, errors: 4}]
    caches: []
    webhooks: [])";

// `changes` is a merge patch for `healthy_status`. It and `why` are YAML.
Finished ask(std::vector<std::string> words, std::string_view changes, std::string_view why = "{}") {
  const std::string status = apply_merge_patch(yaml(healthy_status), yaml(changes)).dump();
  const ScriptedServer host([&](Exchange& exchange) {
    exchange.reply(200, exchange.request().path == "/status" ? status : yaml(why).dump());
  });
  words.insert(words.end(), {"--address", concat("127.0.0.1:", host.port())});
  return run_davit(std::move(words));
}

Finished check(std::string_view changes) {
  return ask({"status", "--check"}, changes);
}

TEST(StatusText, AHostOfRelease10IsStillRead) {
  const Finished done = check("{}");
  EXPECT_EQ(done.status, 0) << done;
  EXPECT_THAT(done.out,
              AllOf(ContainsRegex("Leadership: +leader\n"), ContainsRegex("\nc +p +0 +0 +0 +9 +4\n"),
                    Not(HasSubstr("LEASE")), Not(HasSubstr("FAILING"))));
}

TEST(StatusText, AStandbyNamesTheLeaderAndIsHealthy) {
  const std::string_view standby =
      "{leadership: standby, leader: pod-1_abc, controllers: [{name: c, plugin: p, waitsFor: leadership}]}";
  EXPECT_EQ(check(standby).status, 0);
  EXPECT_THAT(check(standby).out, ContainsRegex("Leadership: +standby; the leader is pod-1_abc\n"));
  EXPECT_THAT(ask({"why", "cm/a"}, standby, "next: [{controller: c, when: waits for leadership}]").out,
              HasSubstr("\nThis replica is a standby. Ask the leader, pod-1_abc.\n"));
}

TEST(StatusText, ALeaseThatAnotherProgramHoldsIsShownAndIsHealthy) {
  const std::string_view waiting = R"(
      leases: [{plugin: p, namespace: old, name: lock, holder: operator-0, held: false}]
      controllers: [{name: c, plugin: p, waitsFor: the Lease, blockedBy: [the Lease, the update of a CRD]}])";
  EXPECT_EQ(check(waiting).status, 0);
  EXPECT_THAT(check(waiting).out,
              ContainsRegex("LEASE +PLUGIN +HELD HERE +HOLDER\nold/lock +p +no +operator-0\n"));
  EXPECT_THAT(ask({"why", "cm/a"}, waiting, "next: [{controller: c, when: waits for the Lease}]").out,
              HasSubstr("only where the Lease old/lock is held. Ask its holder, operator-0.\n"));
}

TEST(StatusText, APluginThatIsMovingToAnotherGroupIsHealthy) {
  EXPECT_EQ(check("controllers: [{name: c, waitsFor: the end of the move, standingBy: true}]").status, 0);
}

TEST(StatusText, CheckFailsForEachThingThatIsBlockedAndNamesIt) {
  for (const auto& [changes, line] : std::vector<std::pair<std::string, std::string>>{
           {"config: {ok: false}", "the last reload of the config failed"},
           {"plugins: [{name: p, state: quarantined}]", "the plugin p is quarantined"},
           {"leases: [{plugin: p, held: false, problem: it is missing}]",
            "cannot use its Lease: it is missing"},
           {"controllers: [{name: c, waitsFor: the CRD of A}]", "c waits for the CRD of A"},
           {"controllers: [{name: c, blockedBy: [a list]}]", "c waits for a list"},
           {"{leases: [{plugin: p, held: true}], controllers: [{name: c, plugin: p, waitsFor: x}]}",
            "waits for x"},
           {"controllers: [{name: c, overdue: [n/a]}]", "c hangs on n/a"},
           {"controllers: [{name: c, heldBack: [n/a]}]", "c has quarantined n/a"},
           {"controllers: [{name: c, loops: [{key: n/a}]}]", "c loops on n/a"},
           {"controllers: [{name: c, failing: [{key: n/a, keepsFailing: true}]}]", "c keeps failing on n/a"},
           {"deleting: [{kind: Pod, key: n/a, seconds: 300}]", "the Pod n/a is stuck in deletion"}}) {
    const Finished done = check(changes);
    EXPECT_EQ(done.status, 1) << changes;
    EXPECT_THAT(done.err, HasSubstr(line + "\n"));
  }
}

TEST(StatusText, NewTroubleIsListedWithItsAgeAndPassesTheCheck) {
  const Finished done = check(R"(
      deleting: [{plugin: p, kind: Pod, key: n/b, seconds: 299, finalizers: [x/a, x/b]}]
      deletingCount: 1
      controllers:
        - name: c
          failingCount: 30
          failing: [{kind: Pod, key: n/a, error: "bad\n\e[2J\u009b", failures: 2, seconds: 3, keepsFailing: false}])");
  EXPECT_EQ(done.status, 0) << done;
  EXPECT_THAT(done.out, AllOf(ContainsRegex(R"(Pod n/a +c +3s +2 +bad  \[2J\\u009[bB])"
                                            "\nand 29 more\n"),
                              ContainsRegex("\nPod n/b +p +4m59s +x/a, x/b\n")));
}

TEST(StatusText, WhySaysHowManyFieldsAreNotListedAndWhenNoneChanged) {
  EXPECT_THAT(ask({"why", "cm/a"}, "{}",
                  "reconciles: [{writes: [{fields: [a, b], fieldCount: 5}, {fields: [], fieldCount: 0}]}]")
                  .out,
              AllOf(HasSubstr("changed: a, b and 3 more\n"), HasSubstr("changed: nothing\n")));
}

}  // namespace
}  // namespace davit::test
