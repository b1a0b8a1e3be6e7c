#include "bridge/rights.hpp"

#include "bridge/convert.hpp"

#include <davit/abi.h>
#include <davit/testing/checks.hpp>

namespace davit::bridge {
namespace {

using test::refusal;
using testing::FieldsAre;
using testing::HasSubstr;

std::string missing(const Rights& rights, const Access& access) {
  return refusal([&] { rights.check(access); }, Code::Undeclared);
}

TEST(Rights, AllowOnlyWhatWasDeclaredAndNameWhatIsMissing) {
  Rights rights;
  rights.declare({"apps", "deployments"}, "patch");
  rights.declare({"", "secrets", false, "own"}, "get");
  rights.check({"patch", "apps", "deployments", "any", "a"});
  rights.check({"get", "", "secrets", "own", "a"});
  EXPECT_THAT(missing(rights, {"patch", "apps", "deployments/status"}),
              HasSubstr("{apiGroups: [\"apps\"], resources: [deployments/status], verbs: [patch]}"));
  missing(rights, {"delete", "apps", "deployments"});
  missing(rights, {"patch", "", "deployments"});
  missing(rights, {"get", "", "secrets", "other", "a"});
}

TEST(Rights, FromTheConfigMatchAsRbacRulesDo) {
  const Rights rights(test::yaml(R"(
    - {apiGroups: ["*"], resources: ["*/scale"], verbs: ["*"]}
    - {apiGroups: [""], resources: [secrets], verbs: [get], resourceNames: [one]}
    - {nonResourceURLs: [/openapi/*], verbs: [get]})"));
  rights.check({"update", "apps", "deployments/scale"});
  rights.check({"get", "", "secrets", "n", "one"});
  rights.check(Access::of_path("/openapi/v3"));
  missing(rights, {"update", "apps", "deployments"});
  missing(rights, {"get", "", "secrets", "n", "two"});
  EXPECT_THAT(missing(rights, Access::of_path("/metrics")), HasSubstr("nonResourceURLs: [/metrics]"));
}

TEST(Access, ReadsAPathAsTheServerDoes) {
  EXPECT_THAT(Access::of_path("/api/v1/nodes/a/proxy/stats/summary"),
              FieldsAre("get", "", "nodes/proxy", "", "a", ""));
  EXPECT_THAT(Access::of_path("/apis/apps/v1/namespaces/n/deployments"),
              FieldsAre("list", "apps", "deployments", "n", "", ""));
  EXPECT_THAT(Access::of_path("/api/v1/namespaces/n/status"),
              FieldsAre("get", "", "namespaces/status", "", "n", ""));
  EXPECT_THAT(Access::of_path("/apis/apps/v1"), FieldsAre("get", "", "", "", "", "/apis/apps/v1"));
  for (const std::string_view path : {"", "api", "/a/../b", "/a//b", "/a?b", "/a%2Fb", "/a b"}) {
    EXPECT_THAT(refusal([&] { Access::of_path(path); }), HasSubstr("no plain path"));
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
