// Runs the nodeagent plugin under every fault while it renews its client certificate.

#include "integration/nodeagent/rollout_parts.hpp"
#include "integration/nodeagent/signer.hpp"

#include <davit/testing.hpp>

#include <set>

namespace davit::test {
namespace {

void renew_a_certificate(Trial& trial) {
  const std::string& name = trial.ns();
  const Machine machine;
  const Signer signer(trial.cluster(), agent_user(name));
  const std::string old = signer.enroll_agent(machine, name, nearly_expired);
  trial.restart_on_exit();
  trial.start_host(agent_on(machine, name, name, "jobs: [certificate]"));
  trial.simulate([&] { signer.approve_pending(); });
  std::set<std::string> kubeconfigs{old};
  trial.invariant("the kubeconfig is replaced only once", [&] {
    kubeconfigs.insert(machine.read(agent_kubeconfig));
    return kubeconfigs.size() <= 2;
  });
  trial.settle("the kubeconfig is renewed", [&] { return machine.read(agent_kubeconfig) != old; });
  must(satisfies(Signer::user_of(machine.read(agent_kubeconfig)), testing::Eq(agent_user(name))));
}

TEST(NodeAgentSweep, ACertificateIsRenewedOnceAndItsSuccessorWorks) {
  DAVIT_REQUIRE(Signer::start(ControlPlane::shared()), "kube-controller-manager is not installed");
  EXPECT_TRUE(sweep(ControlPlane::shared(), renew_a_certificate, {.parallel = 4}));
}

}  // namespace
}  // namespace davit::test
