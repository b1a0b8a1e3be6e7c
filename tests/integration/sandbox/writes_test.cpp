// Tests how many writes the Sandbox controller sends to the API server.

#include "integration/sandbox/fixture.hpp"

namespace davit::test {
namespace {

using testing::Each;
using testing::Field;
using testing::Lt;
using testing::SizeIs;
using namespace std::chrono_literals;

using Writes = SandboxTest;

TEST_F(Writes, ThreeMakeASandboxReady) {
  const Time start = now();
  create_ready("a");
  // If the Pod takes more than a second, the plugin may also write a DependenciesNotReady status.
  const std::size_t budget = now() - start < 1s ? 3 : 4;
  EXPECT_TRUE(makes_no_writes());
  EXPECT_THAT(writes(), SizeIs(testing::Le(budget)));
  EXPECT_THAT(writes(), Each(Field(&Audited::code, Lt(300))));
}

TEST_F(Writes, NoneFollowsARestart) {
  create_ready("ready",
               concat("{service: true, podTemplate: {metadata: {labels: {a: b}}, spec: {containers: [",
                      "{name: a, image: i, ports: [{containerPort: 80}]}]}}, ", pvc_template("data"), "}"));
  create("pending");
  create("suspended", "operatingMode: Suspended");
  create("expired", long_past);
  ASSERT_TRUE(reports("pending", "Ready=False/DependenciesNotReady"));
  ASSERT_TRUE(reports("suspended", "Suspended=True/PodTerminated"));
  ASSERT_TRUE(reports("expired", "Ready=False/SandboxExpired"));
  ASSERT_TRUE(makes_no_writes());
  const std::size_t before = writes().size();

  ASSERT_EQ(host.stop(), 0);
  host.start();
  const auto sandboxes = static_cast<double>(cluster.list("/apis/agents.x-k8s.io/v1beta1/sandboxes").size());
  const auto reconciles = [&] {
    return host.metric("controller_runtime_reconcile_total", {{"controller", "sandbox"}});
  };
  ASSERT_TRUE(eventually(reconciles, testing::Optional(testing::Ge(sandboxes))));
  EXPECT_TRUE(makes_no_writes());
  EXPECT_THAT(writes(), SizeIs(before));
}

}  // namespace
}  // namespace davit::test
