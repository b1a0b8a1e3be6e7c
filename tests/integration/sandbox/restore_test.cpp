// Tests restores from backup, which bring objects back in any order, with new UIDs, no owner references and
// no status.

#include "extensions_fixture.hpp"

#include <davit/metadata.hpp>

#include <array>
#include <map>
#include <ranges>

namespace davit::test {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;

// Owners come before their dependents in this list.
constexpr auto resources = std::to_array<std::string_view>({"sandboxtemplates", "networkpolicies",
                                                            "sandboxwarmpools", "sandboxclaims", "sandboxes",
                                                            "persistentvolumeclaims", "services", "pods"});

/// Runs a pool of one Sandbox and the claims "warm" and "cold". It then backs up all the objects and deletes
/// them.
class Restore : public ExtensionsTest {
 protected:
  void SetUp() override {
    create_template(concat("{service: true, envVarsInjectionPolicy: Allowed, ", pvc_template("work"), "}"));
    sandbox_of_claim["warm"] = fill_pool(1).front();
    sandbox_of_claim["cold"] = "cold";
    kubelet = run_pods();
    create_claim("warm");
    create_claim("cold", "env: [{name: A, value: b}]");
    for (const auto& [name, sandbox] : sandbox_of_claim) {
      must(claim_reports(name, ready));
      must(eventually(
          [&] {
            return annotation(cluster.get(path("sandboxclaims", name)),
                              "agents.x-k8s.io/claim-first-ready-at")
                .empty();
          },
          false));
    }
    must(eventually(
        [&] { return cluster.list(concat(path("pods"), "?fieldSelector=status.phase=Running")).size(); },
        3U));
    kubelet = {};

    host.stop();
    for (const std::string_view resource : resources) {
      for (const Json& object : cluster.list(path(resource))) {
        const std::string where = path(resource, name_of(object));
        backup[resource].push_back(as_restored(cluster.get(where)));
        cluster.patch(where, yaml("metadata: {finalizers: null}"));
        cluster.remove(where, {{"gracePeriodSeconds", 0}});
      }
    }
    kubelet = run_pods();
  }

  static Json as_restored(Json object) {
    object.erase("status");
    for (const char* field :
         {"uid", "resourceVersion", "ownerReferences", "creationTimestamp", "managedFields"})
      object.edit("metadata").erase(field);
    return object;
  }

  /// Restores the objects of one resource. Like a backup tool, it skips those that already exist.
  void restore(std::string_view resource) {
    for (const Json& object : backup[resource]) {
      try {
        const Json made = cluster.create(path(resource), object);
        if (resource == "persistentvolumeclaims") volumes[std::string(name_of(made))] = uid(made);
      } catch (const Error& error) {
        if (!error.is_already_exists()) throw;
      }
    }
  }
  void restore_all_but(std::string_view left_out) {
    for (const std::string_view resource : resources) {
      if (resource != left_out) restore(resource);
    }
  }

  void expect_each_claim_to_have_own_sandbox() {
    for (const auto& [name, own] : sandbox_of_claim) {
      SCOPED_TRACE(name);
      ASSERT_TRUE(claim_reports(name, ready));
      EXPECT_EQ(bound_sandbox(name), own);
      const Json owned{{"metadata", {{"ownerReferences", controlled_by(sandbox(own))}}}};
      const std::string volume = concat("work-", own);
      EXPECT_EQ(uid(pvc(volume)), volumes[volume]);
      EXPECT_TRUE(becomes("persistentvolumeclaims", volume, owned));
      EXPECT_TRUE(becomes("services", own, owned));
      EXPECT_TRUE(becomes("pods", own, owned));
      EXPECT_TRUE(pod(own)["metadata"]["labels"].contains(template_label));
    }
    const Json owners = controlled_by(cluster.get(path("sandboxtemplates", "shell")));
    EXPECT_TRUE(
        becomes("networkpolicies", "shell-network-policy", {{"metadata", {{"ownerReferences", owners}}}}));
    EXPECT_TRUE(becomes("sandboxwarmpools", "warm", yaml("status: {replicas: 1, readyReplicas: 1}")));
  }

  /// Restores a backup that davit 1.0 made, and pairs each claim with its Sandbox as the docs describe. While
  /// only one of the two has the `davit/binding` annotation, the claim must still wait.
  void restore_old_backup_and_pair(bool claim_first) {
    for (auto& [resource, objects] : backup) {
      for (Json& object : objects) {
        for (const char* key : {"davit/binding", "davit/volumes-created", "davit/network-policy-hash"})
          object.edit("metadata").edit("annotations").erase(key);
      }
    }
    restore_all_but({});
    host.start();
    for (const auto& [name, own] : sandbox_of_claim) {
      const std::string claim_path = path("sandboxclaims", name);
      const std::string sandbox_path = path("sandboxes", own);
      must(claim_reports(name, "Ready=False/SandboxMissing"));
      EXPECT_THAT(condition(cluster.get(claim_path), "Ready").dump(), HasSubstr(binding_annotation));
      const Json paired{{"metadata", {{"annotations", {{binding_annotation, concat(name, "/chosen")}}}}}};
      cluster.patch(claim_first ? claim_path : sandbox_path, paired);
      EXPECT_TRUE(consistently([&] { return summary(cluster.get(claim_path), "Ready"); },
                               "Ready=False/SandboxMissing", settling_time));
      cluster.patch(claim_first ? sandbox_path : claim_path, paired);
    }
  }

  std::map<std::string_view, std::vector<Json>> backup;
  /// These map each claim to its Sandbox's name, and each restored PVC to its UID.
  std::map<std::string, std::string> sandbox_of_claim;
  std::map<std::string, std::string> volumes;
  std::jthread kubelet;
};

TEST_F(Restore, EachClaimHasItsSandboxAndVolumeAgain) {
  restore_all_but({});
  const std::size_t before = writes("create sandboxes").size();
  host.start();
  expect_each_claim_to_have_own_sandbox();
  EXPECT_EQ(writes("create sandboxes").size(), before);
  EXPECT_THAT(writes("delete sandboxes"), IsEmpty());
}

TEST_F(Restore, OwnersWaitForWhatComesBackAfterThem) {
  host.start();
  for (const std::string_view resource : resources) {
    restore(resource);
    for (const auto& [name, own] : sandbox_of_claim) {
      if (resource == "sandboxclaims") must(claim_reports(name, "Ready=False/SandboxMissing"));
      if (resource == "sandboxes") must(reports(own, "Ready=False/ReconcilerError"));
    }
  }
  expect_each_claim_to_have_own_sandbox();
}

TEST_F(Restore, ChildrenWaitForTheirOwnersAndStayIsolated) {
  host.start();
  for (const std::string_view resource : std::views::reverse(resources)) {
    restore(resource);
    if (resource != "sandboxes") continue;
    for (const auto& [name, own] : sandbox_of_claim) {
      ASSERT_TRUE(reports(own, ready));
      EXPECT_TRUE(pod(own)["metadata"]["labels"].contains(template_label));
    }
  }
  expect_each_claim_to_have_own_sandbox();
}

TEST_F(Restore, NoPodStartsBeforeItsNetworkPolicyIsBack) {
  restore("persistentvolumeclaims");
  restore("sandboxes");
  host.start();
  ASSERT_TRUE(reports("cold", "Ready=False/ReconcilerError"));
  EXPECT_THAT(cluster.list(path("pods")), IsEmpty());
  restore("sandboxtemplates");
  EXPECT_TRUE(reports("cold", ready));
}

TEST_F(Restore, ClaimsOfTheSameNameOrWithForgedAnnotationsAdoptNothing) {
  restore_all_but("sandboxclaims");
  const Json genuine = backup["sandboxclaims"].back()["metadata"]["annotations"];
  ASSERT_EQ(genuine["agents.x-k8s.io/sandbox-name"], sandbox_of_claim["warm"]);
  create_claim("copy", "{}", concat("annotations: ", genuine.dump()));
  create_claim("warm", "{}",
               concat("annotations: ", Json(genuine).set(binding_annotation, "warm/guessed").dump()));
  create_claim("cold");
  host.start();
  EXPECT_NE(bound_sandbox("copy"), sandbox_of_claim["warm"]);
  EXPECT_NE(bound_sandbox("warm"), sandbox_of_claim["warm"]);
  EXPECT_TRUE(claim_reports("cold", "Ready=False/ReconcilerError"));
  for (const auto& [name, own] : sandbox_of_claim)
    EXPECT_EQ(sandbox(own)["metadata"]["ownerReferences"], Json());
}

TEST_F(Restore, AClaimNamedAfterASandboxDoesNotGetItsVolume) {
  for (const char* resource : {"sandboxtemplates", "sandboxwarmpools", "persistentvolumeclaims"})
    restore(resource);
  host.start();
  for (const auto& [name, own] : sandbox_of_claim) {
    create_claim(own, "env: [{name: A, value: b}]");
    ASSERT_TRUE(reports(own, "Ready=False/ReconcilerError"));
    EXPECT_EQ(pvc(concat("work-", own))["metadata"]["ownerReferences"], Json());
    EXPECT_EQ(pod(own), Json());
  }
}

TEST_F(Restore, ABackupOfTheFirstReleaseWaitsUntilTheClaimAndThenTheSandboxAreAnnotated) {
  restore_old_backup_and_pair(/*claim_first=*/true);
  expect_each_claim_to_have_own_sandbox();
}

TEST_F(Restore, ABackupOfTheFirstReleaseWaitsUntilTheSandboxAndThenTheClaimAreAnnotated) {
  restore_old_backup_and_pair(/*claim_first=*/false);
  expect_each_claim_to_have_own_sandbox();
}

TEST_F(Restore, ARestoredClaimBindsAgainWhenItsSandboxIsDeleted) {
  restore_all_but({});
  host.start();
  ASSERT_TRUE(claim_reports("warm", ready));
  cluster.remove(path("sandboxes", sandbox_of_claim["warm"]));
  EXPECT_TRUE(eventually([&] { return bound_sandbox("warm"); }, testing::Ne(sandbox_of_claim["warm"])));
}

}  // namespace
}  // namespace davit::test
