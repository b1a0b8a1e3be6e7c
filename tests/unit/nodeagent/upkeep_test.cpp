#include "nodeagent/upkeep/health.hpp"
#include "nodeagent/upkeep/heartbeat.hpp"
#include "nodeagent/upkeep/host_name.hpp"
#include "nodeagent/upkeep/node_status.hpp"
#include "nodeagent/upkeep/restart.hpp"
#include "nodeagent/upkeep/units.hpp"

#include <davit/testing/checks.hpp>

namespace nodeagent {
namespace {

using namespace std::chrono_literals;
using davit::test::includes;
using davit::test::yaml;
using testing::ElementsAre;
using testing::FieldsAre;

constexpr davit::Time noon = std::chrono::sys_days(2026y / 1 / 1) + 12h;
constexpr std::chrono::steady_clock::time_point zero;

Json renewed(std::string_view lease, bool may_change_owner = true) {
  return renew_heartbeat(yaml(lease), yaml("{apiVersion: v1, kind: Node, metadata: {name: a, uid: u}}"), noon,
                         may_change_owner);
}

TEST(HeartbeatLease, ANewOneIsOwnedByTheNodeWithoutBlockingItsDeletion) {
  EXPECT_EQ(renewed("null", false), yaml(R"(
    apiVersion: coordination.k8s.io/v1
    kind: Lease
    metadata:
      name: gardener-node-agent-a
      namespace: kube-system
      ownerReferences: [{apiVersion: v1, kind: Node, name: a, uid: u, controller: true}]
    spec: {holderIdentity: gardener-node-agent-a, leaseDurationSeconds: 40, renewTime: "2026-01-01T12:00:00.000000Z"}
  )"));
}

TEST(HeartbeatLease, KeepsAReferenceToTheNodeAndReplacesAnotherOnlyIfAllowed) {
  const std::string_view ours =
      "metadata: {ownerReferences: [{uid: u, controller: true, blockOwnerDeletion: true}]}";
  EXPECT_EQ(renewed(ours)["metadata"], yaml(ours)["metadata"]);
  const std::string_view other = "metadata: {ownerReferences: [{uid: old, controller: true}]}";
  EXPECT_THAT(renewed(other)["metadata"]["ownerReferences"].items(), ElementsAre(includes({{"uid", "u"}})));
  EXPECT_EQ(renewed(other, false)["metadata"], yaml(other)["metadata"]);
}

TEST(RestartAnnotation, IsTrimmedCompletedAndFreeOfRepeats) {
  EXPECT_THAT(read_restart_request(" b ,,a.service,\ta\n,c@1,").services,
              ElementsAre("a.service", "b.service", "c@1.service"));
  EXPECT_THAT(read_restart_request(" , "), FieldsAre(testing::IsEmpty(), testing::IsEmpty()));
}

TEST(RestartAnnotation, SetsAsideWhatCannotBeAUnitsName) {
  for (const std::string& item :
       std::vector<std::string>{"a b", "../a", "*@", {'a', '\0', 'b'}, std::string(248, 'a')})
    EXPECT_THAT(read_restart_request(item + ",ok"), FieldsAre(ElementsAre("ok.service"), ElementsAre(item)));
}

TEST(ServiceOutage, RestartsAfterTheGraceAndThenCountsAgain) {
  Outage outage;
  const auto fail_at = [&](std::chrono::seconds time) { return outage.fail(zero + time, zero + time, 1min); };
  EXPECT_FALSE(outage.end());
  EXPECT_THAT(fail_at(0s), FieldsAre(true, false));
  EXPECT_THAT(fail_at(59s), FieldsAre(false, false));
  EXPECT_THAT(fail_at(60s), FieldsAre(false, true));
  EXPECT_THAT(fail_at(119s), FieldsAre(false, false));
  EXPECT_THAT(fail_at(120s), FieldsAre(false, true));
  EXPECT_TRUE(outage.end());
  EXPECT_THAT(fail_at(500s), FieldsAre(true, false));
}

TEST(ServiceOutage, IncludesTheTimeForWhichACheckHung) {
  EXPECT_THAT(Outage().fail(zero, zero + 10s, 10s), FieldsAre(true, true));
}

/// Returns which of the turns to Ready, with `interval` between them, are reported.
std::vector<int> reported_turns(std::chrono::seconds interval) {
  ReadyTurns turns;
  std::vector<int> reported;
  for (int turn = 0; turn <= 10; ++turn) {
    const Json status =
        yaml(concat("conditions: [{type: Ready, status: 'True', lastTransitionTime: t", turn, "}]"));
    for (int repeat = 0; repeat < 2; ++repeat) {
      if (turns.is_flapping(status, zero + turn * interval)) reported.push_back(turn);
    }
  }
  return reported;
}

TEST(NodeReadiness, FlapsAtEachFifthTurnWithinTenMinutes) {
  EXPECT_THAT(reported_turns(150s), ElementsAre(5, 10));
  EXPECT_THAT(reported_turns(151s), ElementsAre());
}

TEST(NodeAddresses, NeedAnInternalOrAnExternalIp) {
  EXPECT_TRUE(has_ip_address(yaml("[{type: Hostname}, {type: InternalIP}]")));
  EXPECT_TRUE(has_ip_address(yaml("[{type: ExternalIP}]")));
  EXPECT_FALSE(has_ip_address(yaml("[{type: Hostname}, {type: InternalDNS}]")));
  EXPECT_FALSE(has_ip_address({}));
}

TEST(NodeAddresses, GetBackOnlyTheInternalIpsThatAnInterfaceHas) {
  const Json earlier = yaml(R"([{type: InternalIP, address: 10.0.0.1}, {type: InternalIP, address: "fd00::1"},
                                {type: ExternalIP, address: 192.0.2.1}, {type: InternalIP, address: 10.0.0.2}])");
  const Json host_name = yaml("{type: Hostname, address: a}");
  EXPECT_EQ(restore_internal_ips(Json::array({host_name}), earlier, {"10.0.0.1", "fd00::1", "192.0.2.1"}),
            Json::array({host_name, earlier.item(0), earlier.item(1)}));
  EXPECT_FALSE(has_ip_address(restore_internal_ips({}, earlier, {"10.0.0.3"})));
}

TEST(UnitCheck, SkipsUnitsWhoseStateTheConfigDoesNotDecide) {
  const Config config = read_config(yaml(R"(
    apiVersion: extensions.gardener.cloud/v1alpha1
    kind: OperatingSystemConfig
    spec:
      units:
        - {name: content.service, content: x}
        - {name: disabled.service, enable: false, command: stop}
        - {name: drop-in.service, dropIns: [{name: a.conf, content: x}]}
        - {name: enabled.service, enable: true}
        - {name: named.service, command: restart}
        - {name: stopped.service, enable: true, command: stop}
        - {name: template@.service, content: x}
        - {name: user-.slice, dropIns: [{name: a.conf, content: x}]}
        - {name: self.service, content: x}
        - {name: gardener-node-agent.service, content: x}
  )"),
                                    "host");
  std::vector<std::string> checked;
  for (const auto& [name, unit] : config.units) {
    if (is_unit_checked(name, unit, "self.service")) checked.push_back(name);
  }
  EXPECT_THAT(checked,
              ElementsAre("content.service", "disabled.service", "drop-in.service", "enabled.service"));
}

TEST(UnitCheck, JudgesEachStateOfAnEnabledAndOfADisabledUnit) {
  using enum UnitHealth;
  struct Case {
    UnitActivity activity;
    UnitHealth if_enabled;
    UnitHealth if_disabled;
  };
  for (const auto& [activity, if_enabled, if_disabled] :
       std::vector<Case>{{{"loaded", "active"}, Healthy, Unhealthy},
                         {{"loaded", "reloading"}, Healthy, Unhealthy},
                         {{"loaded", "failed"}, Unhealthy, Healthy},
                         {{"loaded", "inactive"}, Unhealthy, Healthy},
                         {{"loaded", "inactive", "dead", true}, Healthy, Healthy},
                         {{"not-found", "inactive", "dead", true}, Unhealthy, Healthy},
                         {{}, Unhealthy, Healthy},
                         {{"loaded", "activating", "start", false, noon - 299s}, Progressing, Progressing},
                         {{"loaded", "activating", "start", false, noon - 300s}, Unhealthy, Unhealthy},
                         {{"loaded", "deactivating", "stop", false, noon - 300s}, Unhealthy, Unhealthy},
                         {{"loaded", "activating", "auto-restart", false, noon - 1h}, Healthy, Healthy}}) {
    SCOPED_TRACE(concat(activity.load_state, " ", activity.active_state, " ", activity.sub_state));
    EXPECT_EQ(judge_unit({}, activity, noon, 5min).health, if_enabled);
    EXPECT_EQ(judge_unit({.enabled = false}, activity, noon, 5min).health, if_disabled);
  }
}

TEST(UnitCheck, MovesTheTransitionTimeOnlyWithTheStatus) {
  const Json status =
      yaml("conditions: [{type: SystemdUnitsReady, status: 'True', lastTransitionTime: earlier}]");
  std::map<std::string, UnitVerdict> verdicts{{"a", {}}, {"c", {UnitHealth::Progressing, "is activating"}}};
  EXPECT_THAT(units_condition(verdicts, status, noon),
              includes(yaml(R"({status: "True", reason: ProgressingUnits,
      lastTransitionTime: earlier, lastHeartbeatTime: "2026-01-01T12:00:00Z"})")));
  verdicts["b"] = {UnitHealth::Unhealthy, "has failed"};
  EXPECT_THAT(units_condition(verdicts, status, noon),
              includes(yaml(R"({status: "False", reason: UnhealthyUnits,
      message: b has failed; c is activating, lastTransitionTime: "2026-01-01T12:00:00Z"})")));
}

TEST(HostName, IsNewOnlyIfItDiffersInMoreThanCase) {
  EXPECT_FALSE(is_new_host_name("node-a", "Node-A"));
  EXPECT_TRUE(is_new_host_name("node-a", "node-b"));
}

}  // namespace
}  // namespace nodeagent
