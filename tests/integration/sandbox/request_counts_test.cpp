// Tests which requests a Sandbox, a pooled Sandbox and a claim cost.

#include "extensions_fixture.hpp"

#include <functional>
#include <map>
#include <span>

namespace davit::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::SizeIs;
using testing::UnorderedElementsAre;

class RequestCounts : public ExtensionsTest {
 protected:
  explicit RequestCounts(std::string_view settings = "{}")
      : ExtensionsTest({.config = {{"plugins", {{"sandbox", {{"config", yaml(settings)}}}}}}}) {}

  /// Returns the host's requests in the namespace while `action` runs and until it is quiet, each as
  /// "VERB RESOURCE". A slow machine adds status writes that only report progress, so those of pools are left
  /// out, and so is the second of each Sandbox.
  std::vector<std::string> requests_for(const std::function<void()>& action) {
    const auto settle = [&] { must(retry([&] { return makes_no_writes(); }, default_patience)); };
    settle();
    const std::size_t before = host.requests().size();
    action();
    settle();
    const std::vector<Audited> requests = host.requests();
    std::vector<std::string> names;
    std::map<std::string, int> status_writes;
    for (const Audited& request : std::span(requests).subspan(before)) {
      if (request.ns != ns || request.resource == "sandboxwarmpools/status") continue;
      if (request.resource == "sandboxes/status" && ++status_writes[request.name] == 2) continue;
      names.push_back(concat(request.verb, " ", request.resource));
    }
    return names;
  }

  std::vector<std::string> requests_for_claim_and_refill() {
    create_template();
    const std::string pooled = fill_pool(1).front();
    return requests_for([&] {
      create_claim("a");
      must(claim_reports("a", ready));
      must(eventually([&] { return pooled_sandboxes(); }, ElementsAre(testing::Ne(pooled))));
      const std::string refill = pooled_sandboxes().front();
      run_pod(refill);
      must(reports(refill, ready));
      EXPECT_EQ(sandbox(refill)["metadata"]["annotations"][pod_name_annotation], refill);
    });
  }
};

TEST_F(RequestCounts, AClaimAndItsRefillCostNineWritesAndNoReads) {
  EXPECT_THAT(requests_for_claim_and_refill(),
              UnorderedElementsAre("patch sandboxes", "patch sandboxclaims", "patch sandboxclaims/status",
                                   "patch pods", "patch sandboxes/status", "create events",
                                   "create sandboxes", "create pods", "patch sandboxes/status"));
}

class FewestRequests : public RequestCounts {
 protected:
  FewestRequests() : RequestCounts("{annotatePodName: false, claims: {events: false}}") {}
};

TEST_F(FewestRequests, AClaimAndItsRefillCostEightWrites) {
  EXPECT_THAT(requests_for_claim_and_refill(), SizeIs(8));
}

TEST_F(FewestRequests, ASandboxCostsTwoWrites) {
  const auto make_ready = [&] {
    create("a");
    run_pod("a");
    must(reports("a", ready));
  };
  EXPECT_THAT(requests_for(make_ready), ElementsAre("create pods", "patch sandboxes/status"));
  EXPECT_THAT(sandbox("a")["metadata"]["annotations"].members(), IsEmpty());
}

TEST_F(FewestRequests, ThePodNameAnnotationIsStillWrittenWhereClientsNeedIt) {
  create("wrong", "{}", "annotations: {agents.x-k8s.io/pod-name: no-such-pod}");
  EXPECT_TRUE(
      becomes("sandboxes", "wrong", {{"metadata", {{"annotations", {{pod_name_annotation, "wrong"}}}}}}));

  host.stop();
  const Json owner = create("renamed");
  create_pod("legacy", {{"ownerReferences", controlled_by(owner)}, {"labels", {{tracking_label, "any"}}}});
  host.start();
  EXPECT_TRUE(
      becomes("sandboxes", "renamed", {{"metadata", {{"annotations", {{pod_name_annotation, "legacy"}}}}}}));
}

}  // namespace
}  // namespace davit::test
