#include "plan/read_only_rbac.hpp"

#include <davit/testing/checks.hpp>

namespace davit::plan {
namespace {

TEST(ReadOnlyRbac, AllowsReadingWhatAPluginWritesAndNothingThatChangesOrExecutes) {
  bridge::RbacRules rbac(
      test::yaml(R"([{apiGroups: [example.com], resources: [widgets/status, '*/scale'], verbs: [patch]},
                                        {apiGroups: [example.com], resources: [gadgets], verbs: ['*']}])"));
  rbac.declare({"", "pods/exec"}, "create");
  rbac.declare({"", "events"}, "create");
  rbac.declare({"apps", "deployments"}, "*");
  rbac.declare({"authorization.k8s.io", "subjectaccessreviews", true}, "create");
  rbac.declare({.resource = "nodes/proxy", .optional_role = "kubelet"}, "get");
  const bridge::RbacRules rules = read_only_rules({.plugins = {{.rbac = rbac}}});

  using Request = bridge::RequestAttributes;
  for (const Request& request : {Request{"get", "", "pods"},
                                 {"watch", "apps", "deployments"},
                                 {"get", "example.com", "widgets"},
                                 {"list", "example.com", "gadgets"},
                                 {"create", "authorization.k8s.io", "subjectaccessreviews"}}) {
    EXPECT_TRUE(rules.allows(request)) << request.verb << " " << request.resource;
  }
  for (const Request& request : {Request{"get", "", "pods/exec"},
                                 {"create", "", "pods/exec"},
                                 {"get", "", "nodes/proxy"},
                                 {"get", "", "events"},
                                 {"delete", "apps", "deployments"},
                                 {"patch", "example.com", "widgets/status"},
                                 {"get", "example.com", "others"},
                                 {"update", "example.com", "gadgets"}}) {
    EXPECT_FALSE(rules.allows(request)) << request.verb << " " << request.resource;
  }
}

}  // namespace
}  // namespace davit::plan
