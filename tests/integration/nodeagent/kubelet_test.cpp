// The jobs that depend on what the real kubelet does: the rotation of the CAs, and staticPods.

#include "os/file.hpp"
#include "real_kubelet.hpp"
#include "rollout_parts.hpp"

namespace davit::test {
namespace {

TEST_F(NodeWithKubelet, IsAnnotatedOnlyOnceTheMirrorPodOfItsStaticPodIsReady) {
  start("{jobs: [staticPods], syncPeriod: 1s, settleTime: 0s}");
  machine.sh("mkdir /run/gate");
  const std::string checksum = submit({.files = {file("/etc/kubernetes/manifests/etcd.yaml", R"(
apiVersion: v1
kind: Pod
metadata:
  {name: etcd, namespace: default, labels: {static-pod: "true"}, annotations: {gardener.cloud/config.mirror: a}}
spec:
  hostNetwork: true
  volumes: [{name: gate, hostPath: {path: /run/gate}}]
  containers:
    - name: etcd
      image: registry.example/busybox:1
      volumeMounts: [{name: gate, mountPath: /gate}]
      readinessProbe: {exec: {command: [/bin/busybox, ls, /gate/open]}, periodSeconds: 1}
)")}});
  const auto mirror = [&] { return cluster.get("/api/v1/namespaces/default/pods/etcd-" + name); };
  await_event("OSCWaiting", "is not Ready");
  EXPECT_EQ(applied(), "");
  machine.write("/run/gate/open", "");
  ASSERT_TRUE(eventually([&] { return applied(); }, checksum)) << mirror()["status"].dump();
  EXPECT_EQ(condition(mirror(), "Ready")["status"], "True");
}

class CaRotation : public NodeWithKubelet {
 protected:
  /// Starts the host with its own kubeconfig, and applies a config from before any rotation.
  void start_agent(std::string_view timeout, Validity validity = {}) {
    agent.enroll_agent(machine, name, validity);
    write_agent_config(machine, {{"apiServer", {{"server", cluster.server()}, {"caFile", "/var/ca.crt"}}}});
    std::vector<std::string> variables = injector_variables();
    std::ranges::copy(with_own_kubeconfig(cluster, machine, agent_user(name)), std::back_inserter(variables));
    start(concat("{jobs: [certificate, inPlace], settleTime: 0s, agentConfigDir: ", state_directory,
                 ", inPlaceTimeout: ", timeout, ", kubeletHealthURL: '", kubelet().health_url(), "'}"),
          variables);
    await(submit_text(config().dump()));
  }

  /// Each rotation has a bundle of its own.
  [[nodiscard]] std::string bundle() const {
    return concat("# Rotation ", rotations_, "\n", agent.ca_bundle());
  }

  /// Submits the next rotation, and returns its checksum. It begins once the node is drained.
  std::string submit_rotation() {
    set_drained(cluster, name, false);
    ++rotations_;
    return submit_text(config().dump());
  }

  std::string result() {
    return std::string(node_metadata(cluster, name)["labels"][result_label].as_string());
  }

  std::string failure() {
    return std::string(node_metadata(cluster, name)["annotations"][reason_annotation].as_string());
  }

  /// Starts the host whenever it has ended, as systemd would, until `is_done`. After a kill it also restarts
  /// the kubelet, which then makes files of its own from whatever the agent left.
  void supervise(const std::function<bool()>& is_done) {
    const auto step = [&] {
      agent.approve_pending();
      if (is_done()) return true;
      const std::optional<int> status = host->process().wait({});
      if (status == 128 + SIGKILL) {
        ++kills;
        kubelet().restart();
      }
      EXPECT_THAT(status, testing::AnyOf(std::nullopt, 0, 128 + SIGKILL));
      if (status) host->start();
      return false;
    };
    must(eventually(step, true, 2min));
  }

  /// Rotates the CAs, and checks the credentials of the agent and of the kubelet.
  void rotate() {
    const std::string old_agent = embedded(yaml(machine.read(agent_kubeconfig)), "client-certificate-data");
    const std::string old_kubelet = embedded(kubelet().kubeconfig(), "client-certificate-data");
    const std::string checksum = submit_rotation();
    set_drained(cluster, name);
    supervise([&] {
      kubelet().signer().approve_pending();
      return applied() == checksum;
    });
    EXPECT_EQ(result(), "successful");
    expect_rotated(yaml(machine.read(agent_kubeconfig)), old_agent, agent_user(name));
    expect_rotated(kubelet().kubeconfig(), old_kubelet, kubelet().user());
    EXPECT_EQ(leftovers(), "");
    kubelet().await_healthy();
  }

  void expect_rotated(const Json& kubeconfig, const std::string& old, const std::string& user) const {
    const std::string certificate = embedded(kubeconfig, "client-certificate-data");
    EXPECT_NE(openssl("x509", certificate), openssl("x509", old));
    EXPECT_THAT(openssl("x509 -noout -issuer", certificate), HasSubstr("davit-control-plane-next"));
    EXPECT_EQ(embedded(kubeconfig, "certificate-authority-data"), bundle());
    EXPECT_EQ(Signer::user_of(kubeconfig.dump()), user);
  }

  [[nodiscard]] std::string leftovers() const {
    return machine.sh("find /var/lib/kubelet -name '*davit*' -o -name kubeconfig-bootstrap");
  }

  const Signer agent{cluster, agent_user(name)};
  std::size_t kills = 0;

 private:
  [[nodiscard]] Json config() const {
    Json document = Osc{.files = {file("/var/ca.crt", bundle())}}.document();
    const Json rotation{{"lastInitiationTime", format_time(Time(std::chrono::days(20'000 + rotations_)))}};
    document.edit("spec").set("inPlaceUpdates",
                              {{"credentialsRotation", {{"certificateAuthorities", rotation}}}});
    return document;
  }

  int rotations_ = 0;
};

TEST_F(CaRotation, AKillAtAnyPointEndsWithNewCredentialsThatWorkForTheAgentAndTheKubelet) {
  start_agent("30s");
  await_idle();
  const std::size_t points = count_crash_points([&] { rotate(); });
  for (const std::int64_t point : choose_points(points, 2)) {
    SCOPED_TRACE(concat("killed at point ", point));
    const std::size_t earlier_kills = kills;
    set_countdown(point);
    rotate();
    ASSERT_EQ(kills, earlier_kills + 1);
    if (HasFailure()) return;
  }
}

TEST_F(CaRotation, TheKubeletGetsItsOldCredentialsBackIfItsRequestIsNeverApprovedEvenAfterAKill) {
  const auto credentials = [&] {
    return machine.sh("cd /var/lib/kubelet; md5sum kubeconfig-real pki/*; readlink pki/*-current.pem");
  };
  const std::string old = credentials();
  // The agent tries again soon after it has reported a failure. It is stopped in that pause, and is given
  // another round if the test was too slow for that.
  const auto fail_once = [&] {
    cluster.patch(node_path(), {{"metadata", {{"labels", {{result_label, nullptr}}}}}});
    supervise([&] { return result() == "failed"; });
    host->stop();
    return leftovers().empty();
  };
  const auto expect_undone = [&] {
    must(eventually(fail_once, true, 2min));
    EXPECT_EQ(credentials(), old);
    kubelet().await_healthy();
  };
  start_agent("1s");
  submit_rotation();
  set_drained(cluster, name);
  expect_undone();
  EXPECT_THAT(failure(), HasSubstr("no new client certificate"));
  EXPECT_EQ(Signer::user_of(kubelet().kubeconfig().dump()), kubelet().user());

  const std::size_t points = count_crash_points(expect_undone);
  for (const std::int64_t point : choose_points(points, 1)) {
    SCOPED_TRACE(concat("killed at point ", point));
    set_countdown(point);
    expect_undone();
    if (HasFailure()) return;
  }
  EXPECT_GT(kills, 0);
}

TEST_F(CaRotation, TheAgentExitsForItsNewCertificateAlthoughThePluginWasReloaded) {
  start_agent("30s");
  submit_rotation();
  set_drained(cluster, name);
  agent.approve(agent.await_pending());
  await_event("OSCWaiting", "has not bootstrapped");
  const Json changed = apply_merge_patch(yaml(os::read_file(host->config_file())),
                                         yaml("plugins: {nodeagent: {config: {settleTime: 1ms}}}"));
  std::ofstream(host->config_file()) << changed.dump();
  must(eventually([&] { return host->log(); }, HasSubstr("reloaded")));
  must(eventually(
      [&] {
        kubelet().signer().approve_pending();
        return host->process().wait({});
      },
      0));
  EXPECT_EQ(result(), "successful");
}

TEST_F(CaRotation, AKubeletWhoseCertificateFileIsMissingIsLeftAlone) {
  machine.sh(R"(rm "$1")", {std::string(kubelet_client)});
  const auto state = [&] {
    return machine.sh(
        "cd /var/lib/kubelet; md5sum kubeconfig-real pki/*; systemctl show -P InvocationID kubelet");
  };
  const std::string before = state();
  start_agent("1s");
  submit_rotation();
  set_drained(cluster, name);
  supervise([&] { return result() == "failed"; });
  EXPECT_THAT(failure(), HasSubstr("kubelet-client-current.pem\" does not exist"));
  EXPECT_EQ(state(), before);
  EXPECT_EQ(leftovers(), "");
}

TEST_F(CaRotation, ARenewalThatBeganEarlierDoesNotReplaceTheCertificateOfTheRotation) {
  start_agent("30s", nearly_expired);
  const Json earlier = agent.await_pending();
  const std::string old = machine.read(agent_kubeconfig);
  submit_rotation();
  set_drained(cluster, name);
  ASSERT_TRUE(eventually([&] { return agent.pending().size(); }, 2));
  for (const Json& csr : agent.pending()) {
    if (csr["spec"] != earlier["spec"]) agent.approve(csr);
  }
  ASSERT_TRUE(eventually([&] { return machine.read(agent_kubeconfig) != old; }));
  const std::string rotated = machine.read(agent_kubeconfig);
  agent.answer(earlier, agent.sign(earlier, agent_subject(name)));
  ASSERT_EQ(host->process().wait(), 0);
  EXPECT_EQ(machine.read(agent_kubeconfig), rotated);
}

}  // namespace
}  // namespace davit::test
