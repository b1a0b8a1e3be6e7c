#include "certs/cert_rotator.hpp"

#include <davit/testing/checks.hpp>

namespace davit::certs {
namespace {

using test::includes;
using test::yaml;

TEST(RotatorRbacRules, AreOnlyThoseThatTheOptionsNeed) {
  const webhook::WebhookSet webhook_set{.host = "h",
                                        .webhooks = {{"a.example.com", "/a", true, Json::object()}}};
  EXPECT_EQ(rotator_rbac_rules(webhook_set, {}).in_own_namespace, yaml(R"(
    - {apiGroups: [""], resources: [secrets], verbs: [create]}
    - {apiGroups: [""], resources: [secrets], verbs: [get, list, watch, update], resourceNames: [h-webhook-tls]})"));
  EXPECT_THAT(rotator_rbac_rules(webhook_set, {}).in_cluster, includes(yaml(R"(
    - {resources: [mutatingwebhookconfigurations], verbs: [create]}
    - {resources: [mutatingwebhookconfigurations], verbs: [list, watch, update], resourceNames: [h]}
    - {resources: [validatingwebhookconfigurations], verbs: [list, watch, update, delete], resourceNames: [h]})")));
  EXPECT_EQ(rotator_rbac_rules(webhook_set, {.cert_dir = "/tls"}).in_own_namespace, Json::array());
  EXPECT_EQ(rotator_rbac_rules(webhook_set, {.registers = false}).in_cluster, Json::array());
  EXPECT_EQ(rotator_rbac_rules({.host = "h"}, {}).in_own_namespace, Json::array());
  EXPECT_EQ(rotator_rbac_rules({.host = "h"}, {}).in_cluster, Json::array());
}

}  // namespace
}  // namespace davit::certs
