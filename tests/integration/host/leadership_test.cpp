#include "fixture.hpp"
#include "leaderelection/leader_elector.hpp"
#include "support/admin_client.hpp"
#include "support/faulty_http_proxy.hpp"

#include <davit/text.hpp>
#include <davit/time.hpp>

#include <algorithm>

namespace davit::test {
namespace {

using namespace std::chrono_literals;
using testing::Ge;
using testing::HasSubstr;
using testing::Ne;
using testing::Not;

constexpr std::string_view brisk =
    "leaderElection: {leaseDuration: 5s, renewDeadline: 4s, retryPeriod: 200ms}";

class Leadership : public HostTest {
 protected:
  Json spec() { return cluster.get(lease_path())["spec"]; }

  [[nodiscard]] HostOptions through(const FaultyHttpProxy& proxy) const {
    HostOptions options = scripted_host(brisk);
    options.cluster = {{"server", proxy.url()}};
    return options;
  }

  testing::AssertionResult is_renewed() {
    const Json before = spec()["renewTime"];
    return eventually([&] { return spec()["renewTime"]; }, Ne(before));
  }
};

bool is_about_a_lease(const Received& request) {
  return request.path.find("/leases") != std::string::npos;
}

bool is_patch(const Received& request) {
  return request.method == "PATCH";
}

std::ptrdiff_t patches(const FaultyHttpProxy& proxy) {
  return std::ranges::count_if(proxy.requests(), is_patch);
}

TEST_F(Leadership, NeverTrustsTheHoldersClockAndWaitsOutItsOwnDuration) {
  const leaderelection::LeaderElector::Options defaults;
  EXPECT_EQ(std::tuple(defaults.lease_duration, defaults.renew_deadline, defaults.retry_period),
            std::tuple(15s, 10s, 2s));

  os::Instant last_renewal;
  const auto renew_as_rival = [&] {
    last_renewal = os::Clock::now();
    const Json lease = yaml(
        concat("{apiVersion: coordination.k8s.io/v1, kind: Lease, metadata: {name: ", ns,
               "}, spec: {holderIdentity: rival, leaseDurationSeconds: 3, leaseTransitions: 4, renewTime: '",
               format_micro_time(now() - 1h), "'}}"));
    cluster.apply(lease, ns);
  };
  renew_as_rival();
  api::Client client = admin_client(cluster);
  leaderelection::LeaderElector elector(client, {ns, ns, "us", 1s, 1h, 50ms},
                                        [](std::string_view why) { FAIL() << why; });
  elector.start();
  EXPECT_TRUE(consistently([&] { return renew_as_rival(), elector.leading(); }, false, 4s));

  ASSERT_TRUE(elector.wait_until_leading(os::CancelScope().within(default_patience)));
  EXPECT_GE(os::Clock::now() - last_renewal, 3s);
  Json taken = spec();
  EXPECT_THAT(taken, includes(yaml("{holderIdentity: us, leaseTransitions: 5, leaseDurationSeconds: 1}")));
  ASSERT_TRUE(is_renewed());
  taken.erase("renewTime");
  EXPECT_THAT(spec(), includes(taken));
}

TEST_F(Leadership, ExitsOnSeeingAnotherHolder) {
  const Host host(cluster, scripted_host(brisk));
  ASSERT_TRUE(logs(host, "became the leader"));
  cluster.patch(lease_path(), yaml("spec: {holderIdentity: usurper}"));
  EXPECT_EQ(host.process().wait(), 1);
  EXPECT_THAT(host.log(), HasSubstr("now held by usurper"));
  EXPECT_EQ(spec()["holderIdentity"], "usurper");
}

TEST_F(Leadership, ExitsWhenCutOffFromItsLease) {
  FaultyHttpProxy proxy(cluster);
  const Host host(cluster, through(proxy));
  trigger("write-for-ever");
  ASSERT_TRUE(eventually([&] { return patches(proxy); }, Ge(3)));
  proxy.swallow(is_about_a_lease);
  EXPECT_EQ(host.process().wait(), 1);
  EXPECT_THAT(host.log(), HasSubstr("the lease was not renewed in time"));
}

TEST_F(Leadership, RefusesWritesOnceTheDeadlineHasPassed) {
  FaultyHttpProxy proxy(cluster);
  api::Client lease_client({.server = proxy.url()});
  leaderelection::LeaderElector elector(lease_client, {ns, ns, "us", 3s, 2s, 100ms}, [](std::string_view) {});
  api::Client client({.server = proxy.url()}, {.before_write = [&] { elector.check_still_leader(); }});
  const auto write = [&] {
    client.send({.method = api::Method::Post, .path = maps(), .body = R"({"metadata":{"generateName":"a"}})"},
                {});
  };
  elector.start();
  EXPECT_TRUE(elector.wait_until_leading(os::CancelScope().within(default_patience)));
  write();

  proxy.swallow(is_about_a_lease);
  os::CancelScope().sleep(2s);  // The last renewal was sent before this sleep began.
  EXPECT_THAT(refusal(write, Code::Cancelled), HasSubstr("no longer the leader"));
  EXPECT_EQ(cluster.list(maps()).size(), 1U);
}

TEST_F(Leadership, ALeaderPausedPastItsDeadlineStartsNoNewWrite) {
  const FaultyHttpProxy proxy(cluster);
  const Host paused(cluster, through(proxy));
  trigger("write-for-ever");
  ASSERT_TRUE(eventually([&] { return patches(proxy); }, Ge(3)));
  paused.process().signal(SIGSTOP);
  const Host standby(cluster, scripted_host(brisk));
  ASSERT_TRUE(logs(standby, "became the leader"));

  const std::ptrdiff_t before = patches(proxy);
  paused.process().signal(SIGCONT);
  EXPECT_EQ(paused.process().wait(), 1);
  // The pause may have come between the check and the write.
  EXPECT_LE(patches(proxy), before + 1);
}

TEST_F(Leadership, RenewsWhileEveryWorkerAndConnectionIsBusy) {
  FaultyHttpProxy proxy(cluster);
  proxy.swallow(is_patch);
  for (int i = 0; i < 12; ++i) create_map(concat("busy-", i), yaml("data: {do: write-for-ever}"));
  const Host host(cluster, through(proxy));
  // One namespace gets 8 of the 10 workers.
  ASSERT_TRUE(eventually([&] { return host.metric("controller_runtime_active_workers"); }, 8));
  ASSERT_TRUE(eventually([&] { return patches(proxy); }, 8));
  for (int i = 0; i < 5; ++i) EXPECT_TRUE(is_renewed());
  EXPECT_EQ(patches(proxy), 8);
  EXPECT_TRUE(host.process().running());
}

TEST_F(Leadership, ReleasesOnlyAfterTheLastReconcileAndAStandbyNeedNotWaitForExpiry) {
  const Scratch directory;
  const HostOptions options = scripted_host("leaderElection: {leaseDuration: 1h, retryPeriod: 200ms}");
  const Host leader(cluster, options);
  ASSERT_TRUE(logs(leader, "became the leader"));
  const Host standby(cluster, options);
  ASSERT_TRUE(logs(standby, "another replica is the leader"));
  create_map("slow", {{"data", {{"do", "linger"}, {"until", directory.path("go")}}}});
  ASSERT_TRUE(logs(leader, "lingering"));
  const Json holder = spec()["holderIdentity"];

  leader.process().signal(SIGTERM);
  ASSERT_TRUE(logs(leader, "cancelled"));
  EXPECT_THAT(leader.fetch("/readyz").body, HasSubstr("[-]shutdown failed"));
  EXPECT_TRUE(is_renewed());
  EXPECT_TRUE(is_renewed());
  EXPECT_EQ(spec()["holderIdentity"], holder);
  EXPECT_EQ(standby.fetch("/readyz").status, 200);
  EXPECT_THAT(standby.log(), Not(HasSubstr("lingering")));

  directory.write("go", "");
  EXPECT_EQ(leader.process().wait(), 0);
  EXPECT_TRUE(logs(standby, "lingering"));
  EXPECT_THAT(spec(), includes(yaml("leaseTransitions: 1")));
}

}  // namespace
}  // namespace davit::test
