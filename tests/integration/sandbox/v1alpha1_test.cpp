// Tests the conversion of templates and claims between v1alpha1 and v1beta1.

#include "extensions_fixture.hpp"

#include <utility>

namespace davit::test {
namespace {

class V1alpha1 : public ExtensionsTest {
 protected:
  V1alpha1()
      : ExtensionsTest({.config = yaml("plugins: {sandbox: {config: {v1alpha1: true}}}")
                                      .set("admission", admission_on(free_port()))}) {}

  [[nodiscard]] std::string v1alpha1_path(std::string_view rest) const {
    return concat("/apis/extensions.agents.x-k8s.io/v1alpha1/namespaces/", ns, "/", rest);
  }
};

// This test must run last in its program, because the CRDs that it leaves behind need its conversion webhook.
TEST_F(V1alpha1, LosesNothingInEitherDirection) {
  for (const char* resource : {"sandboxtemplates", "sandboxwarmpools", "sandboxclaims"}) {
    ASSERT_TRUE(eventually([&] { return cluster.get(v1alpha1_path(resource))["items"]; }, Json::array()));
  }
  create_template("volumeClaimTemplatesPolicy: Overrides");
  create_claim("a", pvc_template("data"));
  // CRDs that the host did not install are converted only once the host has registered its webhook in them.
  ASSERT_TRUE(eventually(
      [&] { return cluster.get(v1alpha1_path("sandboxtemplates/shell"))["metadata"]["annotations"]; },
      includes(yaml("api.agents.x-k8s.io/v1beta1-volume-claim-templates-policy: Overrides"))));
  ASSERT_TRUE(
      eventually([&] { return cluster.get(v1alpha1_path("sandboxclaims/a"))["spec"]["warmpool"]; }, "warm"));
  for (const auto& [resource, name] : {std::pair{"sandboxtemplates", "shell"}, {"sandboxclaims", "a"}}) {
    const Json before = cluster.get(path(resource, name))["spec"];
    const std::string old = v1alpha1_path(concat(resource, "/", name));
    ASSERT_TRUE(eventually([&] { return cluster.replace(old, cluster.get(old)).is_object(); }));
    EXPECT_EQ(cluster.get(path(resource, name))["spec"], before);
  }

  const Json spec = yaml("{sandboxTemplateRef: {name: shell}, warmpool: none}");
  cluster.create(
      v1alpha1_path("sandboxclaims"),
      yaml("{apiVersion: extensions.agents.x-k8s.io/v1alpha1, kind: SandboxClaim, metadata: {name: b}}")
          .set("spec", spec));
  EXPECT_EQ(cluster.get(path("sandboxclaims", "b"))["spec"]["warmPoolRef"]["name"], "shadow-pool-shell");
  EXPECT_THAT(cluster.get(v1alpha1_path("sandboxclaims/b"))["spec"], includes(spec));
}

}  // namespace
}  // namespace davit::test
