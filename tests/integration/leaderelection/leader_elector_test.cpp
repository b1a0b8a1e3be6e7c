#include "leaderelection/leader_elector.hpp"

#include "support/admin_client.hpp"

#include <davit/testing.hpp>
#include <davit/text.hpp>

#include <atomic>
#include <thread>

namespace davit::test {
namespace {

using namespace std::chrono_literals;
using leaderelection::LeaderElector;

class Electors : public testing::Test {
 protected:
  // The Lease outlasts the test, so it changes hands only when it is released or overwritten.
  [[nodiscard]] LeaderElector::Options options(std::string identity) const {
    return {ns, "lease", std::move(identity), 1h, 30min, 20ms};
  }

  Json lease() { return cluster.get(path()); }
  [[nodiscard]] std::string path() const {
    return concat("/apis/coordination.k8s.io/v1/namespaces/", ns, "/leases/lease");
  }

  ControlPlane& cluster = ControlPlane::shared();
  const std::string ns = cluster.fresh_namespace();
};

TEST_F(Electors, LeadOneAtATimeAndEachGetsTheLeaseWhenItIsReleased) {
  constexpr int candidates = 5;
  std::atomic<int> leaders = 0;
  std::vector<std::jthread> threads;
  threads.reserve(candidates);
  for (int i = 0; i < candidates; ++i) {
    threads.emplace_back([&, i] {
      api::Client client = admin_client(cluster);
      LeaderElector elector(client, options(concat(i)), [](std::string_view why) { FAIL() << why; });
      elector.start();
      ASSERT_TRUE(elector.wait_until_leading(os::CancelScope().within(default_patience)));
      EXPECT_EQ(++leaders, 1);
      // Workers check their leadership before each write, while the elector's thread renews the Lease.
      const Json renewed = lease()["spec"]["renewTime"];
      EXPECT_TRUE(eventually([&] {
        elector.check_still_leader();
        return elector.leading() && elector.vacant_since() <= os::Clock::now() &&
               lease()["spec"]["renewTime"] != renewed;
      }));
      --leaders;
      elector.release({});
      EXPECT_FALSE(elector.leading());
    });
  }
  threads.clear();
  EXPECT_THAT(lease()["spec"], includes({{"holderIdentity", ""}, {"leaseTransitions", candidates - 1}}));
}

TEST_F(Electors, StopEveryWriterBeforeReportingTheLossOfTheLease) {
  api::Client client = admin_client(cluster);
  std::atomic<int> losses = 0;
  LeaderElector elector(client, options("us"), [&](std::string_view why) {
    EXPECT_THAT(why, testing::HasSubstr("held by other"));
    EXPECT_THROW(elector.check_still_leader(), Error);
    ++losses;
  });
  elector.start();
  ASSERT_TRUE(elector.wait_until_leading(os::CancelScope().within(default_patience)));

  std::vector<std::jthread> writers(3);
  for (std::jthread& writer : writers) {
    writer = std::jthread([&] {
      EXPECT_TRUE(eventually([&] { return elector.leading(); }, false));
      EXPECT_THROW(elector.check_still_leader(), Error);
    });
  }
  cluster.patch(path(), yaml("spec: {holderIdentity: other}"));
  writers.clear();
  elector.release({});
  EXPECT_EQ(losses, 1);
  EXPECT_EQ(lease()["spec"]["holderIdentity"], "other");
}

}  // namespace
}  // namespace davit::test
