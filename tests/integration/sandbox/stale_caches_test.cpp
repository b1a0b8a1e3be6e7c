// Tests that a stale cache never causes anything to be deleted, replaced or run again. Each test stops the
// watch events of one resource, and then makes the writes that a user or the previous leader would have made.

#include "proxied_fixture.hpp"

namespace davit::test {
namespace {

using testing::IsEmpty;
using testing::SizeIs;

constexpr std::string_view past_deadline = "lifecycle: {shutdownTime: '2020-01-01T00:00:00Z'}";

class StaleCaches : public ProxiedTest {
 protected:
  using ProxiedTest::ProxiedTest;

  /// Creates the claim "a", and waits until it has its cold Sandbox and all its annotations.
  void bind_cold(std::string_view spec = "{}") {
    create_template();
    create_pool("warm", 0);
    create_claim("a", spec);
    run_pod("a");
    must(claim_reports("a", "Ready=True/DependenciesReady"));
    must(eventually([&] {
      return claim_a()["metadata"]["annotations"].contains("agents.x-k8s.io/claim-first-ready-at");
    }));
  }
  [[nodiscard]] Json claim_a() const { return cluster.get(path("sandboxclaims", "a")); }

  void give_to_claim(std::string_view name) {
    create(name, "{}", Json{{"ownerReferences", controlled_by(claim_a())}}.dump());
  }
  void set_claim_status(std::string_view name) {
    cluster.patch(path("sandboxclaims", "a/status"), {{"status", {{"sandbox", {{"name", name}}}}}});
  }

  /// Waits until the host has read an object from the API server, and checks that it then deletes nothing.
  [[nodiscard]] testing::AssertionResult reads_and_deletes_nothing(std::string_view object) const {
    must(eventually([&] { return count("GET", object) + count("DELETE", ""); }, testing::Gt(0)));
    return consistently([&] { return count("DELETE", ""); }, 0, settling_time);
  }
};

TEST_F(StaleCaches, AClaimKeepsTheSandboxThatItNamesThoughTheCacheLacksIt) {
  create_template();
  create_claim("a");
  ASSERT_TRUE(claim_reports("a", "Ready=False/WarmPoolNotFound"));
  restart_with_late_watch_of("sandboxes");
  give_to_claim("held");
  set_claim_status("held");
  // Wait until the host has seen the new status. A reconcile that began before that would correctly create a
  // Sandbox if it found the pool.
  ASSERT_TRUE(eventually([&] { return count("GET", "/sandboxes/held"); }, testing::Gt(0)));
  create_pool("warm", 0);
  ASSERT_TRUE(claim_reports("a", "Ready=False/SandboxNotReady"));
  EXPECT_TRUE(consistently([&] { return bound_sandbox("a"); }, "held", settling_time));
  EXPECT_EQ(count("POST", "/sandboxes"), 0);
}

TEST_F(StaleCaches, ARestoredClaimWaitsForItsSandboxWhateverTheCacheShowsOfIt) {
  create_template();
  create_pool("warm", 0);
  create("of-orphaned", "{}", "annotations: {davit/binding: orphaned/old}");
  create("of-controlled", "{}", Json{{"ownerReferences", other_controller()}}.dump());
  restart_with_late_watch_of("sandboxes");
  for (const char* name : {"orphaned", "controlled"}) {
    const std::string own = concat("of-", name);
    cluster.remove(path("sandboxes", own));
    const Json annotations{{"davit/binding", concat(name, "/old")}, {"agents.x-k8s.io/sandbox-name", own}};
    create_claim(name, "{}", concat("annotations: ", annotations.dump()));
    EXPECT_TRUE(claim_reports(name, "Ready=False/SandboxMissing"));
  }
  EXPECT_EQ(count("POST", "/sandboxes"), 0);
}

TEST_F(StaleCaches, ARestoredClaimTakesBackASandboxThatTheCacheHasNotSeen) {
  create_template();
  create_pool("warm", 0);
  restart_with_late_watch_of("sandboxes");
  // A warm claim names its Sandbox in an annotation. A cold claim's Sandbox has the claim's name.
  create("pooled", "{}", "annotations: {davit/binding: warm/old}");
  create_claim("warm", "{}", "annotations: {davit/binding: warm/old, agents.x-k8s.io/sandbox-name: pooled}");
  create("cold", "{}", "annotations: {davit/binding: cold/old}");
  create_claim("cold", "{}", "annotations: {davit/binding: cold/old}");
  EXPECT_EQ(bound_sandbox("warm"), "pooled");
  EXPECT_EQ(bound_sandbox("cold"), "cold");
  EXPECT_EQ(count("POST", "/sandboxes"), 0);
}

TEST_F(StaleCaches, ASandboxThatANewerStatusNamesIsNotDeleted) {
  bind_cold();
  restart_with_late_watch_of("sandboxclaims");
  set_claim_status("held");
  give_to_claim("held");
  EXPECT_TRUE(reads_and_deletes_nothing("/sandboxclaims/a"));
}

TEST_F(StaleCaches, AnExtraSandboxThatNoStatusNamesIsDeleted) {
  bind_cold();
  give_to_claim("extra");
  EXPECT_TRUE(disappears("sandboxes", "extra"));
  EXPECT_EQ(bound_sandbox("a"), "a");
  EXPECT_EQ(count("DELETE", "/sandboxes/a"), 0);
}

TEST_F(StaleCaches, AClaimThatHasExpiredDoesNotRunAgain) {
  bind_cold();
  restart_with_late_watch_of("sandboxclaims");
  edit_spec("sandboxclaims", "a", past_deadline);
  cluster.remove(path("sandboxes", "a"));
  EXPECT_TRUE(consistently([&] { return count("POST", "/sandboxes"); }, 1, settling_time));
}

TEST_F(StaleCaches, AClaimWhoseDeadlineWasLiftedKeepsItsNewSandbox) {
  create_claim("a", past_deadline);
  ASSERT_TRUE(claim_reports("a", "Ready=False/ClaimExpired"));
  restart_with_late_watch_of("sandboxclaims");
  edit_spec("sandboxclaims", "a", "lifecycle: null");
  const auto before = count("PATCH", "/a/status");
  give_to_claim("held");
  ASSERT_TRUE(eventually([&] { return count("PATCH", "/a/status"); }, testing::Gt(before)));
  EXPECT_TRUE(consistently([&] { return count("DELETE", ""); }, 0, settling_time));
}

TEST_F(StaleCaches, AClaimDoesNotExpireForAPodThatRunsAgain) {
  bind_cold();
  set_pod_status("a", "{phase: Succeeded}");
  ASSERT_TRUE(claim_reports("a", "Finished=True/PodSucceeded"));
  restart_with_late_watch_of("sandboxes");
  cluster.patch(path("sandboxes", "a/status"), yaml("status: {conditions: null}"));
  edit_spec("sandboxclaims", "a", "lifecycle: {ttlSecondsAfterFinished: 0}");
  EXPECT_TRUE(reads_and_deletes_nothing("/sandboxes/a"));
  EXPECT_NE(summary(claim_a(), "Ready"), "Ready=False/ClaimExpired");
}

TEST_F(StaleCaches, APoolThatWasScaledUpDeletesNoSandbox) {
  create_template();
  Json pooled = sandbox(fill_pool(1).front());
  restart_with_late_watch_of("sandboxwarmpools");
  edit_spec("sandboxwarmpools", "warm", "replicas: 2");
  pooled.edit("metadata").set("name", "second").erase("resourceVersion");
  cluster.create(path("sandboxes"), pooled);
  EXPECT_TRUE(reads_and_deletes_nothing("/sandboxwarmpools/warm"));
}

TEST_F(StaleCaches, APoolDeletesNoSandboxOfANewerTemplate) {
  create_template();
  const std::string pooled = fill_pool(1, "updateStrategy: {type: Recreate}").front();
  restart_with_late_watch_of("sandboxtemplates");
  edit_spec("sandboxtemplates", "shell", new_image);
  cluster.patch(path("sandboxes", pooled),
                yaml("metadata: {labels: {agents.x-k8s.io/sandbox-template-hash: newer}}")
                    .set("spec", yaml(new_image)));
  EXPECT_TRUE(reads_and_deletes_nothing("/sandboxtemplates/shell"));
}

TEST_F(StaleCaches, APoolScalingDownKeepsASandboxThatWasJustClaimed) {
  create_template();
  const std::string pooled = fill_pool(1).front();
  restart_with_late_watch_of("sandboxes");
  cluster.patch(path("sandboxes", pooled), {{"metadata", {{"ownerReferences", other_controller()}}}});
  edit_spec("sandboxwarmpools", "warm", "replicas: 0");
  ASSERT_TRUE(eventually([&] { return count("DELETE", pooled); }, testing::Ge(2)));
  EXPECT_NE(sandbox(pooled), Json());
}

TEST_F(StaleCaches, ATemplateThatIsManagedAgainKeepsItsPolicy) {
  create_template("networkPolicyManagement: Unmanaged");
  ASSERT_TRUE(eventually([&] { return count("PATCH", "/sandboxtemplates/shell"); }, 1));
  restart_with_late_watch_of("sandboxtemplates");
  edit_spec("sandboxtemplates", "shell", "networkPolicyManagement: Managed");
  const Json owners = controlled_by(cluster.get(path("sandboxtemplates", "shell")));
  cluster.create(path("networkpolicies"),
                 {{"metadata", {{"name", "shell-network-policy"}, {"ownerReferences", owners}}}});
  EXPECT_TRUE(reads_and_deletes_nothing("/sandboxtemplates/shell"));
}

TEST_F(StaleCaches, ASandboxThatWasResumedOrRevivedKeepsItsPod) {
  create("suspended", "operatingMode: Suspended");
  create("expired", "shutdownTime: '2020-01-01T00:00:00Z'");
  ASSERT_TRUE(reports("suspended", "Suspended=True/PodTerminated"));
  ASSERT_TRUE(reports("expired", "Ready=False/SandboxExpired"));
  restart_with_late_watch_of("sandboxes");
  for (const char* name : {"suspended", "expired"}) {
    edit(name, "{operatingMode: Running, shutdownTime: null}");
    create_pod(name,
               {{"ownerReferences", controlled_by(sandbox(name))}, {"labels", {{tracking_label, "any"}}}});
    EXPECT_TRUE(reads_and_deletes_nothing(concat("/sandboxes/", name)));
  }
}

TEST_F(StaleCaches, ASandboxThatWasSuspendedGetsNoNewPod) {
  create_ready("a");
  restart_with_late_watch_of("sandboxes");
  edit("a", "operatingMode: Suspended");
  finish_pod("a");
  EXPECT_TRUE(consistently([&] { return count("POST", "/pods"); }, 1, settling_time));
}

TEST_F(StaleCaches, APooledSandboxThatWasDeletedGetsNoNewPod) {
  create_template();
  const std::string pooled = fill_pool(1).front();
  restart_with_late_watch_of("sandboxes");
  cluster.remove(path("sandboxes", pooled));
  finish_pod(pooled);
  ASSERT_TRUE(eventually([&] { return count("GET", concat("/sandboxes/", pooled)); }, testing::Gt(0)));
  EXPECT_EQ(count("POST", "/pods"), 1);
}

class StaleCachesWithoutPodName : public StaleCaches {
 protected:
  StaleCachesWithoutPodName() : StaleCaches("plugins: {sandbox: {config: {annotatePodName: false}}}") {}
};

TEST_F(StaleCachesWithoutPodName, ASandboxThatWasDeletedBeforeItHadAStatusGetsNoNewPod) {
  host.stop();
  create("a");
  restart_with_late_watch_of("sandboxes");
  await("pods", "a");
  cluster.remove(path("sandboxes", "a"));
  finish_pod("a");
  ASSERT_TRUE(eventually([&] { return count("GET", "/sandboxes/a"); }, testing::Gt(0)));
  EXPECT_EQ(count("POST", "/pods"), 1);
}

class StaleCachesWithShortGrace : public StaleCaches {
 protected:
  StaleCachesWithShortGrace() : StaleCaches("plugins: {sandbox: {config: {pools: {readinessGrace: 4s}}}}") {}
};

TEST_F(StaleCachesWithShortGrace, AnUnschedulableSandboxIsKept) {
  create_template();
  restart_with_late_watch_of("pods");
  create_pool("warm", 1);
  ASSERT_TRUE(eventually([&] { return pooled_sandboxes(); }, SizeIs(1)));
  const std::string pooled = pooled_sandboxes().front();
  await("pods", pooled);
  set_pod_status(pooled, "conditions: [{type: PodScheduled, status: 'False', reason: Unschedulable}]");
  EXPECT_TRUE(reads_and_deletes_nothing(concat("/pods/", pooled)));
  EXPECT_THAT(warnings("warm", "WarmPoolNotProgressing"), testing::Not(IsEmpty()));
}

}  // namespace
}  // namespace davit::test
