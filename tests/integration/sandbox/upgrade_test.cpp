// Tests that the plugin takes over objects that lack its annotations or owner references.

#include "extensions_fixture.hpp"

namespace davit::test {
namespace {

class Upgrade : public ExtensionsTest {};

TEST_F(Upgrade, AClaimThatTheFirstReleaseBoundGetsItsBinding) {
  create_template();
  const std::string pooled = fill_pool(1).front();
  create_claim("a");
  ASSERT_TRUE(claim_reports("a", ready));
  host.stop();
  const Json unmarked{{"metadata", {{"annotations", {{binding_annotation, nullptr}}}}}};
  cluster.patch(path("sandboxes", pooled), unmarked);
  const Json claim = cluster.patch(path("sandboxclaims", "a"), unmarked);
  host.start();
  const Json marked{{"metadata", {{"annotations", {{binding_annotation, concat("a/", uid(claim))}}}}}};
  EXPECT_TRUE(becomes("sandboxes", pooled, marked));
  EXPECT_TRUE(becomes("sandboxclaims", "a", marked));
}

TEST_F(Upgrade, ARestoredSandboxTakesBackAServiceThatItOnlyKept) {
  create_ready("a", "service: true");
  edit("a", "service: null");
  host.stop();
  cluster.patch(path("services", "a"), yaml("metadata: {ownerReferences: null}"));
  cluster.patch(path("sandboxes", "a/status"), yaml("status: null"));
  host.start();
  EXPECT_TRUE(becomes("sandboxes", "a", yaml("status: {service: a}")));
}

}  // namespace
}  // namespace davit::test
