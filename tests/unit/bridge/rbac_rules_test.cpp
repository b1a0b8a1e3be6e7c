#include "bridge/rbac_rules.hpp"

#include "bridge/convert.hpp"

#include <davit/abi.h>
#include <davit/testing/checks.hpp>

namespace davit::bridge {
namespace {

using test::refusal;
using testing::FieldsAre;
using testing::HasSubstr;

std::string missing(const RbacRules& rbac, const RequestAttributes& attributes) {
  return refusal([&] { rbac.check(attributes); }, Code::Undeclared);
}

TEST(RbacRules, AllowOnlyWhatWasDeclaredAndNameWhatIsMissing) {
  RbacRules rbac;
  rbac.declare({"apps", "deployments"}, "patch");
  rbac.declare({"", "secrets", false, "own"}, "get");
  rbac.check({"patch", "apps", "deployments", "any", "a"});
  rbac.check({"get", "", "secrets", "own", "a"});
  EXPECT_THAT(missing(rbac, {"patch", "apps", "deployments/status"}),
              HasSubstr("{apiGroups: [\"apps\"], resources: [deployments/status], verbs: [patch]}"));
  missing(rbac, {"delete", "apps", "deployments"});
  missing(rbac, {"patch", "", "deployments"});
  missing(rbac, {"get", "", "secrets", "other", "a"});
}

TEST(RbacRules, FromTheConfigMatchAsRbacRulesDo) {
  const RbacRules rbac(test::yaml(R"(
    - {apiGroups: ["*"], resources: ["*/scale"], verbs: ["*"]}
    - {apiGroups: [""], resources: [secrets], verbs: [get], resourceNames: [one]}
    - {nonResourceURLs: [/openapi/*], verbs: [get]})"));
  rbac.check({"update", "apps", "deployments/scale"});
  rbac.check({"get", "", "secrets", "n", "one"});
  rbac.check(RequestAttributes::of_path("/openapi/v3"));
  missing(rbac, {"update", "apps", "deployments"});
  missing(rbac, {"get", "", "secrets", "n", "two"});
  EXPECT_THAT(missing(rbac, RequestAttributes::of_path("/metrics")),
              HasSubstr("nonResourceURLs: [/metrics]"));
}

TEST(RequestAttributes, ReadsAPathAsTheServerDoes) {
  EXPECT_THAT(RequestAttributes::of_path("/api/v1/nodes/a/proxy/stats/summary"),
              FieldsAre("get", "", "nodes/proxy", "", "a", ""));
  EXPECT_THAT(RequestAttributes::of_path("/apis/apps/v1/namespaces/n/deployments"),
              FieldsAre("list", "apps", "deployments", "n", "", ""));
  EXPECT_THAT(RequestAttributes::of_path("/api/v1/namespaces/n/status"),
              FieldsAre("get", "", "namespaces/status", "", "n", ""));
  EXPECT_THAT(RequestAttributes::of_path("/apis/apps/v1"), FieldsAre("get", "", "", "", "", "/apis/apps/v1"));
  for (const std::string_view path : {"", "api", "/a/../b", "/a//b", "/a?b", "/a%2Fb", "/a b"}) {
    EXPECT_THAT(refusal([&] { RequestAttributes::of_path(path); }), HasSubstr("not a plain path"));
  }
}

TEST(Structs, FromAnOlderPluginReadAsZeroPastTheirSize) {
  davit_request request{.struct_size = offsetof(davit_request, priority), .dry_run = 1, .priority = 7};
  EXPECT_EQ(read_sized(&request).dry_run, 1U);
  EXPECT_EQ(read_sized(&request).priority, 0);
  request.struct_size = 0;
  EXPECT_THAT(refusal([&] { read_sized(&request); }), HasSubstr("struct_size"));
}

}  // namespace
}  // namespace davit::bridge
