// Tests pools and claims under contention, and while the host is killed and restarted.

#include "extensions_fixture.hpp"

#include <davit/text.hpp>

#include <csignal>
#include <random>

namespace davit::test {
namespace {

class Races : public ExtensionsTest {};

TEST_F(Races, EachClaimEndsWithItsOwnSandboxThroughResizesAndCrashes) {
  constexpr std::size_t claims = 300;
  constexpr std::size_t clients = 4;
  create_template();
  fill_pool(10);
  const std::jthread kubelet = run_pods();
  {
    std::vector<std::jthread> threads;
    threads.reserve(clients);
    for (std::size_t client = 0; client < clients; ++client) {
      threads.emplace_back([&, client] {
        for (std::size_t i = client; i < claims; i += clients) create_claim(concat("c", i));
      });
    }
    std::mt19937 random(20261225);  // NOLINT(cert-msc32-c,cert-msc51-cpp)
    for (int round = 0; round < 8; ++round) {
      edit_spec("sandboxwarmpools", "warm", concat("replicas: ", random() % 30));
      const std::size_t moment = writes().size() + 1 + random() % 60;
      // The host may finish its work before it has sent that many writes. It is then killed anyway.
      (void)eventually([&] { return writes().size(); }, testing::Ge(moment), std::chrono::seconds(2));
      host.stop(SIGKILL);
      host.start();
    }
  }
  ASSERT_TRUE(each_claim_has_own_sandbox(claims));

  std::vector<std::string> claimed;
  for (const Json& claim : cluster.list(path("sandboxclaims"))) {
    claimed.emplace_back(claim["status"]["sandbox"]["name"].as_string());
  }
  EXPECT_THAT(claimed, testing::Contains(testing::StartsWith("warm-")));
  for (const Audited& write : writes("delete sandboxes")) {
    if (write.code == 200) {
      EXPECT_THAT(claimed, testing::Not(testing::Contains(write.name)));
    }
  }
}

TEST_F(Races, RecreatingAndShrinkingAPoolTakeNoSandboxFromAClaim) {
  constexpr std::size_t claims = 40;
  create_template();
  fill_pool(10, "updateStrategy: {type: Recreate}");
  const std::jthread kubelet = run_pods();
  for (std::size_t i = 0; i < claims; ++i) {
    create_claim(concat("c", i));
    if (i % 4 == 1) edit_spec("sandboxwarmpools", "warm", concat("replicas: ", 2 + (i % 12)));
    if (i % 8 == 3) {
      edit_spec("sandboxtemplates", "shell",
                concat("podTemplate: {spec: {containers: [{name: main, image: v", i, "}]}}"));
    }
  }
  ASSERT_TRUE(each_claim_has_own_sandbox(claims));
  // A claim that lost its Sandbox would have been bound again, and counted twice.
  EXPECT_EQ(host.metric("agent_sandbox_claim_creation_total"), claims);
}

}  // namespace
}  // namespace davit::test
