#include "sandbox/extensions/claim/claim_rules.hpp"

#include <davit/testing/checks.hpp>

namespace sandbox {
namespace {

using testing::HasSubstr;
using testing::Optional;

TEST(MetadataRules, RejectEveryKeyThatAPluginActsOnUnlessItIsListed) {
  for (const char* key :
       {"sandbox.cocoonstack.io/runtime", "vm.cocoonstack.io/name", "agents.x-k8s.io/adoptable",
        "davit/binding", "sidecar.davit.dev/templates", "broker.atomix.io/inject",
        "storage.atomix.io/profile", "pvc-autoscaler-operator.kubernetes.io/enabled", "core.kuberik.io/play",
        "node-agent.gardener.cloud/reconciliation-delay"}) {
    MetadataRules rules{.label_domains = {"io", "dev", "cloud", "davit"}};
    for (const char* map : {"labels", "annotations"})
      EXPECT_THAT(rules.violation(map, key, "x"), Optional(HasSubstr(key)));
    rules.allowed_keys.insert(key);
    for (const char* map : {"labels", "annotations"}) EXPECT_EQ(rules.violation(map, key, "x"), std::nullopt);
  }
  for (const char* key : {"raft.example/inject", "v1.raft.example/port", "v1.raft.example/status"})
    EXPECT_THAT(MetadataRules().violation("annotations", key, "x"), Optional(HasSubstr("reserved")));
}

TEST(MetadataRules, AllowOtherKeys) {
  const MetadataRules rules{.label_domains = {"app.kubernetes.io"}};
  for (const char* key : {"note", "prometheus.io/port", "podsnapshot.gke.io/ps-name", "notdavit/x"})
    EXPECT_EQ(rules.violation("annotations", key, "x"), std::nullopt);
  EXPECT_EQ(rules.violation("labels", "app.kubernetes.io/name", "x"), std::nullopt);
}

}  // namespace
}  // namespace sandbox
