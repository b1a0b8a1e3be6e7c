#include "crashes.hpp"
#include "signer.hpp"
#include "support/certificates.hpp"

#include <davit/base64.hpp>

namespace davit::test {
namespace {

class AgentCertificate : public Crashes {
 protected:
  void SetUp() override { DAVIT_REQUIRE(Signer::start(cluster), "kube-controller-manager is not installed"); }

  void start_job(const std::vector<std::string>& variables = {}) {
    write_agent_config(machine, agent_config);
    start(concat("{jobs: [certificate], agentConfigDir: ", state_directory, "}"), variables);
  }

  std::string enroll(Validity validity = nearly_expired) {
    return signer.enroll_agent(machine, name, validity);
  }
  [[nodiscard]] std::string kubeconfig() const { return machine.read(agent_kubeconfig); }

  void approve_and_await_exit() {
    signer.approve(signer.await_pending());
    must(satisfies(host->process().wait(), testing::Optional(0)));
  }

  /// Answers the first CSR with `answer`, and expects that to fail for `cause`, with a retry that succeeds.
  void expect_retry_after(const std::function<void(const Json&)>& answer, const std::string& cause) {
    const std::string old = enroll();
    start_job();
    answer(signer.await_pending());
    await_event("JobFailed", cause);
    const Json second = signer.await_pending();
    EXPECT_EQ(kubeconfig(), old);
    approve_and_await_exit();
    EXPECT_EQ(openssl("pkey -pubout", embedded(yaml(kubeconfig()), "client-key-data")),
              openssl("req -noout -pubkey", decode_base64(second["spec"]["request"].as_string())));
  }

  const Signer signer{cluster, agent_user(name)};
  Json agent_config = Json::object();
};

TEST_F(AgentCertificate, ACertificateThatIsDueCausesOneRequestAndOneExitAndTheHostConnectsWithItsSuccessor) {
  enroll();
  machine.write("/var/ca.crt", signer.ca_bundle());
  agent_config = yaml("apiServer: {caFile: /var/ca.crt}");
  start_job(with_own_kubeconfig(cluster, machine, agent_user(name)));
  approve_and_await_exit();
  const Json renewed = yaml(kubeconfig());
  EXPECT_EQ(machine.mode(agent_kubeconfig), "600");
  EXPECT_EQ(embedded(renewed, "certificate-authority-data"), signer.ca_bundle());
  EXPECT_THAT(openssl("x509 -noout -text", embedded(renewed, "client-certificate-data")),
              AllOf(HasSubstr("Issuer: CN = davit-control-plane-next"), HasSubstr("P-256"),
                    HasSubstr(concat("O = ", agent_group, ", CN = ", agent_user(name)))));
  EXPECT_THAT(host->log(), Not(testing::ContainsRegex("PRIVATE KEY|LS0tLS1")));

  host->start();
  apply({.files = {file("/etc/a", "a")}});
  await_first_run("nodeagent-certificate");
  EXPECT_THAT(host->requests(), IsEmpty()) << "the host must not use its ServiceAccount";
  EXPECT_TRUE(host->process().running());
  ASSERT_THAT(signer.requests(), ElementsAre(includes(yaml(R"(spec:
      {signerName: kubernetes.io/kube-apiserver-client, expirationSeconds: 2592000,
       usages: [digital signature, key encipherment, client auth]})"))));
  EXPECT_THAT(std::string(signer.requests()[0]["metadata"]["name"].as_string()),
              testing::StartsWith("node-agent-csr-"));
}

TEST_F(AgentCertificate, ACertificateThatIsNotDueIsLeftAlone) {
  const std::string old = enroll({.age = 79h, .left = 21h});
  start_job();
  await_first_run("nodeagent-certificate");
  EXPECT_THAT(signer.requests(), IsEmpty());
  EXPECT_EQ(kubeconfig(), old);
}

TEST_F(AgentCertificate, ADeniedRequestKeepsTheKubeconfigAndIsRetried) {
  expect_retry_after([&](const Json& csr) { signer.deny(csr); }, "it was denied");
}

TEST_F(AgentCertificate, ACertificateForAnotherKeyKeepsTheKubeconfigAndIsRetried) {
  expect_retry_after(
      [&](const Json& csr) { signer.answer(csr, signer.issue(agent_subject(name)).certificate); },
      "for another key");
}

TEST_F(AgentCertificate, ACertificateThatTheServerDoesNotTrustKeepsTheKubeconfig) {
  const Scratch directory;
  const Certificate stranger = Certificate::root("stranger");
  directory.write("ca.crt", stranger.pem);
  directory.write("ca.key", stranger.key);
  const std::string old = enroll();
  start_job();
  const Json csr = signer.await_pending();
  signer.answer(csr, signer.sign(csr, agent_subject(name), {}, directory.path("ca")));
  await_event("JobFailed", "does not authenticate");
  EXPECT_EQ(kubeconfig(), old);
}

TEST_F(AgentCertificate, ACaBundleThatDoesNotVerifyTheServerCausesNoRequest) {
  const std::string old = enroll();
  machine.write("/var/ca.crt", Certificate::root("stranger").pem);
  agent_config = yaml("apiServer: {caFile: /var/ca.crt}");
  start_job();
  await_event("JobFailed", "failed verification");
  EXPECT_THAT(signer.requests(), IsEmpty());
  EXPECT_EQ(kubeconfig(), old);
}

TEST_F(AgentCertificate, ASuccessorThatIsAlreadyDueCausesNoSecondExit) {
  enroll();
  start_job();
  const Json csr = signer.await_pending();
  signer.answer(csr, signer.sign(csr, agent_subject(name), nearly_expired));
  ASSERT_EQ(host->process().wait(), 0);
  host->start();
  await_first_run("nodeagent-certificate");
  EXPECT_EQ(signer.requests().size(), 1);
  EXPECT_TRUE(host->process().running());
}

TEST_F(AgentCertificate, AYamlKubeconfigThatNamesFilesIsRenewedForALongMachineName) {
  // With this name, the common name is longer than the 64 characters that OpenSSL allows by default.
  const std::string machine_name = concat("shoot--project--cluster-worker-z1-6f7d8c9b5-", name);
  const ClientIdentity client = signer.issue(agent_subject(name), nearly_expired);
  machine.write(concat(state_directory, "/machine-name"), machine_name + "\r\nsecond line\n");
  machine.write(concat(state_directory, "/pki/client.crt"), client.certificate);
  machine.write("/etc/client.key", client.key);
  machine.write("/etc/ca.crt", signer.ca_bundle());
  machine.write(agent_kubeconfig, concat(R"(# Written by hand.
current-context: own
contexts: [{name: own, context: {cluster: own, user: own}}]
users: [{name: own, user: {client-certificate: ../pki/client.crt, client-key: /etc/client.key}}]
clusters:
  - name: own
    cluster:
      certificate-authority: /etc/ca.crt
      server: )",
                                         cluster.server()));
  start_job();
  const Signer long_named(cluster, agent_user(machine_name));
  long_named.approve(long_named.await_pending());
  ASSERT_EQ(host->process().wait(), 0);

  Json renewed = yaml(kubeconfig());
  Json& ca = renewed.edit("clusters").edit_items().at(0).edit("cluster").edit("certificate-authority");
  ASSERT_EQ(ca, "/etc/ca.crt");
  ca = machine.root() + "/etc/ca.crt";
  EXPECT_EQ(Signer::user_of(renewed.dump()), agent_user(machine_name));
}

TEST_F(AgentCertificate, TheHostRefusesToStartWithoutTheKubeconfig) {
  std::string log;
  try {
    start_job();
    EXPECT_THAT(host->process().wait(), testing::Optional(testing::Ne(0)));
    log = host->log();
  } catch (const Error& error) {
    log = error.what();
  }
  EXPECT_THAT(log, HasSubstr("the job certificate needs kubeconfigFile"));
}

TEST_F(AgentCertificate, AKillAtAnyPointOfARenewalLeavesAKubeconfigThatWorks) {
  const std::string old = enroll();
  start_job(injector_variables());
  std::ignore = signer.await_pending();
  const std::size_t points = count_crash_points([&] { approve_and_await_exit(); });
  ASSERT_GT(points, 0);

  for (const std::int64_t point : choose_points(points, 4)) {
    SCOPED_TRACE(concat("killed at point ", point));
    machine.write(agent_kubeconfig, old);
    host->start();
    const Json csr = signer.await_pending();
    set_countdown(point);
    signer.approve(csr);
    ASSERT_EQ(host->process().wait(), 128 + SIGKILL);
    if (kubeconfig() == old) {
      host->start();
      approve_and_await_exit();
    }
    ASSERT_NE(kubeconfig(), old);
    ASSERT_EQ(Signer::user_of(kubeconfig()), agent_user(name));
    ASSERT_EQ(machine.sh("find /var -name '.davit*'"), "");
  }
}

}  // namespace
}  // namespace davit::test
