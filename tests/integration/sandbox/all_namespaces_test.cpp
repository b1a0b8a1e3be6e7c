// Tests warm pools under a host that watches every namespace.

#include "extensions_fixture.hpp"

#include <utility>

namespace davit::test {
namespace {

class AllNamespaces : public ExtensionsTest {
 protected:
  AllNamespaces() : ExtensionsTest({.config = yaml("cluster: {namespaces: null}")}) {}
};

TEST_F(AllNamespaces, AClaimNeverAdoptsFromAnotherNamespace) {
  create_template();
  const std::vector<std::string> warm = fill_pool(1);
  const std::string first = std::exchange(ns, cluster.fresh_namespace());
  create_template();
  create_pool("warm", 0);
  create_claim("a");
  EXPECT_EQ(bound_sandbox("a"), "a");
  ns = first;
  EXPECT_EQ(pooled_sandboxes(), warm);
}

}  // namespace
}  // namespace davit::test
