// Tests that no pool can keep another from filling.

#include "proxied_fixture.hpp"

namespace davit::test {
namespace {

using testing::Contains;
using testing::Gt;
using testing::StartsWith;

class PoolFairness : public ProxiedTest {};

TEST_F(PoolFairness, APoolFillsWhileTheCreatesOfAnotherHang) {
  proxy.swallow([](const Received& request) {
    return request.method == "POST" && Json::parse(request.body)["metadata"]["generateName"] == "stuck-";
  });
  create_template();
  create_pool("stuck", 100);
  ASSERT_TRUE(eventually([&] { return count("POST", "/sandboxes"); }, Gt(0)));
  create_pool("small", 1);
  EXPECT_TRUE(eventually([&] { return pooled_sandboxes(); }, Contains(StartsWith("small-"))));
  EXPECT_EQ(count("POST", "/sandboxes"), 2);
}

class PoolsWithOneWorker : public ExtensionsTest {
 protected:
  PoolsWithOneWorker()
      : ExtensionsTest(
            {.config = yaml("plugins: {sandbox: {config: {pools: {workers: 1, maxBatch: 10000}}}}")}) {}
};

TEST_F(PoolsWithOneWorker, AHugePoolTakesTurnsWithASmallOne) {
  constexpr std::size_t huge = 10'000;
  create_template();
  create_pool("huge", huge);
  ASSERT_TRUE(eventually([&] { return writes("create sandboxes").size(); }, Gt(0U)));
  create_pool("small", 1);
  ASSERT_TRUE(becomes("sandboxwarmpools", "small", yaml("status: {replicas: 1}")));
  const std::size_t created = writes("create sandboxes").size();
  EXPECT_LT(created, huge);
  EXPECT_TRUE(eventually([&] { return writes("create sandboxes").size(); }, Gt(created)));
}

}  // namespace
}  // namespace davit::test
