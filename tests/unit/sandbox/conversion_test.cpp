#include "sandbox/core/conversion.hpp"
#include "objects.hpp"
#include "sandbox/extensions/api/conversion.hpp"

#include <davit/testing/checks.hpp>
#include <davit/text.hpp>

namespace sandbox {
namespace {

using davit::concat;
using davit::test::yaml;

TEST(Conversion, ARoundTripFromEitherVersionChangesNothingThatAUserWrote) {
  const auto converted = [](Json sandbox, std::string_view version) {
    const std::string api_version = davit::concat("agents.x-k8s.io/", version);
    convert_sandbox(sandbox, api_version);
    return sandbox.set("apiVersion", api_version);
  };
  for (const std::string_view mode : {"Running", "Suspended"}) {
    const Json beta = hello(
        davit::concat("{metadata: {annotations: {a: b}}, spec: {future: 1, operatingMode: ", mode, "}}"));
    const Json alpha = converted(beta, "v1alpha1");
    EXPECT_EQ(alpha["spec"]["replicas"], Json(mode == "Running" ? 1 : 0));
    EXPECT_EQ(converted(alpha, "v1beta1"), beta);
    EXPECT_EQ(converted(converted(alpha, "v1beta1"), "v1alpha1"), alpha);
  }
  EXPECT_EQ(converted(hello("apiVersion: agents.x-k8s.io/v1alpha1"), "v1beta1")["spec"]["operatingMode"],
            "Running");
  EXPECT_THAT(davit::test::refusal([&] { converted(hello(), "v2"); }), testing::HasSubstr("cannot convert"));
}

TEST(ClaimConversion, FindsThePoolForV1beta1) {
  const auto pool_of = [](std::string_view warmpool, std::string_view bound) {
    Json claim = claim_with(concat("{sandboxTemplateRef: {name: shell}, warmpool: ", warmpool, "}"), alpha);
    claim.edit("status").edit("sandbox").set("name", bound);
    convert_claim(claim, beta);
    return claim["spec"]["warmPoolRef"]["name"];
  };
  EXPECT_EQ(pool_of("fast", "other-x7k2p"), "fast");
  EXPECT_EQ(pool_of("default", "my-pool-x7k2p"), "my-pool");
  EXPECT_EQ(pool_of("default", "a"), "shadow-pool-shell");
}

TEST(ClaimConversion, FindsTheTemplateForV1alpha1) {
  const auto to_v1alpha1 = [](std::string_view pool) {
    Json claim = claim_with(concat("warmPoolRef: {name: ", pool, "}"));
    convert_claim(claim, alpha);
    return claim["spec"];
  };
  EXPECT_EQ(to_v1alpha1("shadow-pool-shell"), yaml("{sandboxTemplateRef: {name: shell}, warmpool: default}"));
  EXPECT_EQ(to_v1alpha1("fast"), yaml("{sandboxTemplateRef: {name: fast}, warmpool: fast}"));
}

}  // namespace
}  // namespace sandbox
