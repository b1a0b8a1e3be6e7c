#include "helpers.hpp"
#include "nodeagent/rollout/labels.hpp"
#include "nodeagent/rollout/secret_name.hpp"
#include "nodeagent/rollout/serial.hpp"
#include "nodeagent/rollout/static_pods.hpp"

#include <davit/patch.hpp>

namespace nodeagent {
namespace {

TEST(SerialLease, IsTakenIfAbsentFreeOrExpiredAndRenewedByItsHolder) {
  const davit::Time now = davit::parse_time("2027-01-01T00:10:00Z");
  const Json taken =
      yaml(R"({holderIdentity: me, leaseDurationSeconds: 600, acquireTime: "2027-01-01T00:10:00.000000Z",
                              renewTime: "2027-01-01T00:10:00.000000Z"})");
  for (const std::string_view spec :
       {"null", "{}", R"({holderIdentity: "", renewTime: "2027-01-01T00:10:00Z"})", "{holderIdentity: other}",
        R"({holderIdentity: other, leaseDurationSeconds: 600, renewTime: "2027-01-01T00:00:00Z"})"})
    EXPECT_EQ(claim_lease(yaml(spec), "me", now), taken) << spec;
  for (const std::string_view spec :
       {R"({holderIdentity: other, leaseDurationSeconds: 600, renewTime: "2027-01-01T00:00:01Z"})",
        R"({holderIdentity: other, leaseDurationSeconds: 1, renewTime: "2027-01-01T01:00:00Z"})",
        R"({holderIdentity: other, acquireTime: "2027-01-01T00:05:00Z"})"})
    EXPECT_EQ(claim_lease(yaml(spec), "me", now), std::nullopt) << spec;

  const Json own =
      yaml(R"({holderIdentity: me, acquireTime: "2020-01-01T00:00:00Z", renewTime: "2020-01-01T00:00:00Z"})");
  EXPECT_EQ(claim_lease(own, "me", now), Json(taken).set("acquireTime", own["acquireTime"]));
}

TEST(SecretName, OnlyAnotherValidNameCausesASwitch) {
  EXPECT_EQ(judge_secret_name("", "a"), NameChange::None);
  EXPECT_EQ(judge_secret_name("a", "a"), NameChange::None);
  EXPECT_EQ(judge_secret_name("b", "a"), NameChange::Switch);
  EXPECT_EQ(judge_secret_name("B_b", "a"), NameChange::Invalid);
}

TEST(NodeLabels, FollowTheApiServersManifestAndTheZoneFile) {
  const Json worker = yaml("spec: {files: [{path: /etc/kubernetes/manifests/etcd.yaml}]}");
  const Json master = yaml("spec: {files: [{path: /etc/kubernetes/manifests/kube-apiserver.yaml}]}");
  EXPECT_EQ(missing_labels({}, worker, " \n"), yaml("node-role.kubernetes.io/worker: ''"));
  const Json both = yaml("{node-role.kubernetes.io/control-plane: '', topology.kubernetes.io/zone: a}");
  EXPECT_EQ(missing_labels(yaml("node-role.kubernetes.io/worker: ''"), master, "a\r\n"), both);
  EXPECT_EQ(missing_labels(both, master, "a"), Json::object());
  EXPECT_EQ(missing_labels(both, {}, "b"), yaml("topology.kubernetes.io/zone: b"));
}

TEST(StaticPods, MustBeExactlyThoseOfTheManifestsAndReady) {
  const Json manifest = yaml("metadata: {name: etcd, annotations: {gardener.cloud/config.mirror: new}}");
  const Json mirror =
      yaml(R"({metadata: {namespace: default, name: etcd-n, annotations: {gardener.cloud/config.mirror: new}},
                               status: {conditions: [{type: Ready, status: "True"}]}})");
  const auto with = [&](std::string_view patch) { return davit::apply_merge_patch(mirror, yaml(patch)); };
  EXPECT_EQ(compare_static_pods({manifest}, {mirror}, "n"), "");
  EXPECT_EQ(compare_static_pods({manifest}, {mirror, with("metadata: {name: old-n}")}, "n"),
            "default/old-n is not in the config");
  for (const auto& [patch, difference] :
       Cases{{"metadata: {namespace: other}", "does not exist"},
             {"metadata: {annotations: {gardener.cloud/config.mirror: old}}", "is from another manifest"},
             {"metadata: {deletionTimestamp: '2027-01-01T00:00:00Z'}", "is not Ready"},
             {"status: null", "is not Ready"}})
    EXPECT_EQ(compare_static_pods({manifest}, {with(patch)}, "n"), "default/etcd-n " + difference);
}

}  // namespace
}  // namespace nodeagent
