#include "rollout_parts.hpp"

#include <list>

namespace davit::test {
namespace {

/// Three nodes that follow one Secret. The start of their service waits until the test opens its gate.
class SerialPool : public testing::Test {
 protected:
  struct Member {
    Member(ControlPlane& cluster, const std::string& secret) : name(cluster.fresh_namespace()) {
      create_node(cluster, name);
      cluster.patch("/api/v1/nodes/" + name,
                    yaml("metadata: {annotations: {node-agent.gardener.cloud/reconciliation-delay: 1h}}"));
      host.emplace(cluster, agent_on(machine, name, secret, "{jobs: [serial], syncPeriod: 1s}"));
    }

    const std::string name;
    Machine machine;
    std::optional<Host> host;
  };

  void SetUp() override {
    for (int count = 0; count < 3; ++count) members.emplace_back(cluster, secret);
    write_config_secret(cluster, secret, "first", Osc{.files = {file("/etc/a", "first")}}.document());
    must(eventually([&] { return count_with("first"); }, 3));
  }

  void submit(const std::string& text, std::string_view command) {
    const Json unit =
        unit_file("a.service", concat("[Service]\nType=oneshot\nExecStart=/bin/sh -c '", command, "'\n"));
    write_config_secret(cluster, secret, text,
                        Osc{.files = {file("/etc/a", text)}, .units = {unit}}.document(), true);
  }

  std::ptrdiff_t count_with(const std::string& checksum) {
    return std::ranges::count_if(
        members, [&](const Member& member) { return checksum_of(cluster, member.name) == checksum; });
  }
  std::ptrdiff_t count_begun(const std::string& text) {
    return std::ranges::count_if(members,
                                 [&](const Member& member) { return member.machine.read("/etc/a") == text; });
  }
  Json lease() { return cluster.get(serial_lease_path(secret)); }

  /// Waits until a node that is not annotated yet holds the Lease and has begun, and until every other one
  /// that is left has said that it waits for that node.
  Member& await_turn(const std::string& text) {
    auto holder = members.end();
    must(eventually([&] {
      holder = std::ranges::find(members, lease()["spec"]["holderIdentity"].as_string(), &Member::name);
      return holder != members.end() && checksum_of(cluster, holder->name) != text &&
             holder->machine.read("/etc/a") == text;
    }));
    for (const Member& member : members) {
      if (&member != &*holder && checksum_of(cluster, member.name) != text)
        must(eventually([&] { return member.host->log(); },
                        HasSubstr(concat("Waiting for ", holder->name, " to free"))));
    }
    return *holder;
  }

  ControlPlane& cluster = ControlPlane::shared();
  const std::string secret = cluster.fresh_namespace();
  std::list<Member> members;
};

TEST_F(SerialPool, OneNodeAppliesAtATimeWithNoDelayAndTheLeaseEndsFree) {
  submit("second", "until [ -e /run/gate ]; do sleep 0.05; done");
  for (int turn = 1; turn <= 3; ++turn) {
    const Member& holder = await_turn("second");
    EXPECT_EQ(count_begun("second"), turn);
    EXPECT_THAT(lease(),
                includes(yaml(concat(
                    "{spec: {leaseDurationSeconds: 600}, metadata: {ownerReferences: [{kind: Secret, name: ",
                    secret, "}]}}"))));
    holder.machine.write("/run/gate", "");
    must(eventually([&] { return checksum_of(cluster, holder.name); }, "second"));
  }
  EXPECT_TRUE(eventually([&] { return lease()["spec"]; }, Json::object()));
}

TEST_F(SerialPool, TheOthersWaitWhileTheHolderFailsAndGoOnAtExpiryOnceItHasDied) {
  submit("second", "[ -e /run/gate ]");
  Member& holder = await_turn("second");
  holder.host->start();
  for (int renewals = 0; renewals < 2; ++renewals) {
    const Json before = lease()["spec"];
    must(eventually([&] { return lease()["spec"]["renewTime"]; }, testing::Ne(before["renewTime"])));
    EXPECT_THAT(lease()["spec"],
                includes({{"holderIdentity", holder.name}, {"acquireTime", before["acquireTime"]}}));
  }
  EXPECT_EQ(count_begun("second"), 1);

  holder.host->stop(SIGKILL);
  for (const Member& member : members) member.machine.write("/run/gate", "");
  give_serial_lease(cluster, secret, holder.name, 598s);
  const Time expiry = parse_time(lease()["spec"]["renewTime"].as_string()) + 600s;
  must(eventually([&] { return count_begun("second"); }, testing::Gt(1)));
  EXPECT_GE(now(), expiry);
  EXPECT_TRUE(eventually([&] { return count_with("second"); }, 2));
}

class SerialNode : public NodeAgent {
 protected:
  void submit_serial(const std::string& checksum, const Json& document) {
    write_config_secret(cluster, name, checksum, document, true);
  }
  Json lease() { return cluster.get(serial_lease_path(name))["spec"]; }
};

TEST_F(SerialNode, TheSuccessorOfAHolderThatWasKilledJustAfterAnnotatingFreesTheLease) {
  start("jobs: [serial]");
  submit_serial("first", Osc{.files = {file("/etc/a", "")}}.document());
  await("first");
  host->stop(SIGKILL);
  give_serial_lease(cluster, name, name);
  host->start();
  EXPECT_TRUE(eventually([&] { return lease(); }, Json::object()));
}

TEST_F(SerialNode, KeepsTheLeaseThroughARollbackAndFreesItForTheCorrection) {
  start("{jobs: [serial], rollback: true, settleTime: 0s}");
  apply({});
  submit_serial("bad", Osc{.units = {failing_service("bad")}}.document());
  await_event("OSCRolledBack", "bad.service");
  host->start();
  await_first_run("nodeagent");
  EXPECT_EQ(lease()["holderIdentity"], name);
  submit_serial("good", Osc{.units = {service("good")}}.document());
  await("good");
  EXPECT_TRUE(eventually([&] { return lease(); }, Json::object()));
}

TEST_F(SerialNode, AppliesWithoutTheLeaseWhileThereIsNoNode) {
  cluster.remove(node_path());
  give_serial_lease(cluster, name, "other");
  start("{jobs: [serial], syncPeriod: 1s}");
  submit_serial("first", Osc{.files = {file("/etc/a", "first")}}.document());
  ASSERT_TRUE(eventually([&] { return machine.read("/etc/a"); }, "first"));
  add_node(name);
  await("first");
  EXPECT_EQ(lease()["holderIdentity"], "other");
}

TEST_F(SerialNode, DoesNotHoldTheLeaseWhileItAwaitsADrainButDoesUntilItHasRebooted) {
  const KubeletHealth kubelet;
  boot_into(machine, "1.0");
  start(concat("{jobs: [serial, inPlace], settleTime: 0s, ", kubelet.setting(), "}"));
  submit_serial("first", InPlaceOsc().document());
  await("first");
  submit_serial("second", InPlaceOsc{.os = "2.0"}.document());
  await_event("OSCWaiting", "to be drained");
  EXPECT_EQ(lease(), Json::object());

  set_drained(cluster, name);
  await_event("OSCWaiting", "reboot");
  EXPECT_EQ(lease()["holderIdentity"], name);
  boot_into(machine, "2.0");
  host->start();
  await("second");
  EXPECT_TRUE(eventually([&] { return lease(); }, Json::object()));
}

TEST_F(SerialNode, FreesTheLeaseIfTheDrainIsWithdrawnBeforeTheOsUpdate) {
  KubeletHealth kubelet;
  boot_into(machine, "1.0");
  start(concat("{jobs: [serial, inPlace], settleTime: 0s, syncPeriod: 1s, ", kubelet.setting(), "}"));
  submit_serial("first", InPlaceOsc().document());
  await("first");
  kubelet.status = 500;
  set_drained(cluster, name);
  submit_serial("second", InPlaceOsc{.kubelet = "1.34.0", .os = "2.0"}.document());
  await_event("OSCWaiting", "not healthy");
  EXPECT_EQ(lease()["holderIdentity"], name);
  set_drained(cluster, name, false);
  kubelet.status = 200;
  EXPECT_TRUE(eventually([&] { return lease(); }, Json::object()));
  EXPECT_THAT(machine.starts("os"), IsEmpty());
}

}  // namespace
}  // namespace davit::test
