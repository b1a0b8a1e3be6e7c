// Runs the sandbox plugin's main scenarios under every fault: a Sandbox's lifecycle, its sleep when idle, a
// warm claim, a cold claim and a pool update.

#include "integration/sandbox/extensions_fixture.hpp"

#include <davit/metadata.hpp>
#include <davit/testing.hpp>
#include <davit/text.hpp>

#include <algorithm>
#include <memory>

namespace davit::test {
namespace {

constexpr std::string_view core = "agents.x-k8s.io/v1beta1";
constexpr std::string_view extensions = "extensions.agents.x-k8s.io/v1beta1";
constexpr std::string_view networking = "networking.k8s.io/v1";
constexpr std::string_view shell_policy = "networkpolicies/shell-network-policy";
constexpr std::string_view pooled_sandboxes = "sandboxes?labelSelector=agents.x-k8s.io/warm-pool-sandbox";
constexpr std::string_view volumes =
    "[{metadata: {name: work}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]";

bool is_ready(const Json& object) {
  return is_condition_true(object["status"], "Ready");
}

Json pod_template(std::string_view image) {
  return yaml(concat("spec: {containers: [{name: main, image: ", image, "}]}"));
}

void create(Trial& trial, std::string_view kind, std::string_view name, const Json& spec) {
  const Json object{{"apiVersion", kind == "Sandbox" ? core : extensions},
                    {"kind", kind},
                    {"metadata", {{"name", name}}},
                    {"spec", spec}};
  trial.apply_yaml(object.dump());
}

void edit(Trial& trial, std::string_view api_version, std::string_view object, const Json& spec) {
  trial.cluster().patch(trial.path(api_version, object), {{"spec", spec}});
}

void set_annotations(Trial& trial, std::string_view api_version, std::string_view object,
                     const Json& changes) {
  trial.cluster().patch(trial.path(api_version, object), {{"metadata", {{"annotations", changes}}}});
}

// Acts as the kubelet, and as the garbage collector for Pods.
void run_pods(const Trial& trial) {
  for (const Json& pod : trial.list("v1", "pods")) {
    const std::string path = trial.path("v1", concat("pods/", name_of(pod)));
    if (trial.get(core, concat("sandboxes/", name_of(pod))).is_null()) {
      trial.cluster().remove(path);
    } else if (pod["status"]["phase"] == "Pending") {
      trial.cluster().patch(concat(path, "/status"), yaml(R"(
        status: {phase: Running, podIP: 192.0.2.1, podIPs: [{ip: 192.0.2.1}], conditions: [{type: Ready, status: 'True'}]})"));
    }
  }
}

void start(Trial& trial, bool with_extensions) {
  trial.start_host({.config = {{"plugins", {{"sandbox", {{"config", {{"extensions", with_extensions}}}}}}}}});
  trial.simulate([&trial] { run_pods(trial); });
  // The label and the selector hold the hash of a name that may be generated, so they differ between runs.
  trial.normalize([](Json& object) {
    object.edit("metadata").edit("labels").erase(tracking_label);
    if (object["kind"] == "Sandbox") object.edit("status").erase("selector");
  });
}

// Returns whether the pool "pool" has and reports `replicas` Ready Sandboxes, all with `image`.
bool is_filled(const Trial& trial, int replicas, std::string_view image) {
  const Json::Array sandboxes = trial.list(core, pooled_sandboxes);
  const auto is_up_to_date = [&](const Json& pooled) {
    return is_ready(pooled) && pooled["spec"]["podTemplate"]["spec"]["containers"].item(0)["image"] == image;
  };
  const Json status = trial.get(extensions, "sandboxwarmpools/pool")["status"];
  return std::ssize(sandboxes) == replicas && std::ranges::all_of(sandboxes, is_up_to_date) &&
         status["replicas"] == Json(replicas) && status["readyReplicas"] == Json(replicas);
}

void start_with_pool(Trial& trial, Json template_spec, Json pool_spec) {
  start(trial, true);
  trial.invariant("no Pod runs without a NetworkPolicy", [&trial] {
    return trial.list("v1", "pods").empty() || !trial.list(networking, "networkpolicies").empty();
  });
  create(trial, "SandboxTemplate", "shell", template_spec.set("podTemplate", pod_template("old")));
  create(trial, "SandboxWarmPool", "pool", pool_spec.set("sandboxTemplateRef", {{"name", "shell"}}));
  const auto replicas = static_cast<int>(pool_spec["replicas"].as_int());
  trial.settle("the pool is full", [&] { return is_filled(trial, replicas, "old"); });
}

Json claim_of(const Trial& trial) {
  return trial.get(extensions, "sandboxclaims/mine");
}

void create_claim(Trial& trial) {
  trial.invariant("the claim never names a second Sandbox", [&trial, first = std::string()]() mutable {
    const std::string name(claim_of(trial)["status"]["sandbox"]["name"].as_string());
    if (first.empty()) first = name;
    return name.empty() || name == first;
  });
  trial.invariant("a Ready claim has its annotations", [&trial] {
    const Json claim = claim_of(trial);
    return !is_ready(claim) || !annotation(claim, "agents.x-k8s.io/controller-first-observed-at").empty();
  });
  create(trial, "SandboxClaim", "mine", yaml("warmPoolRef: {name: pool}"));
}

// If the host is killed just after a claim becomes Ready, the next one does not know when that was.
void ignore_first_ready_time(Trial& trial) {
  trial.normalize([](Json& object) {
    if (object["kind"] == "SandboxClaim") annotate(object, "agents.x-k8s.io/claim-first-ready-at", "");
  });
}

Json box_of(const Trial& trial) {
  return trial.get(core, "sandboxes/box");
}

void let_box_sleep_and_wake(Trial& trial) {
  set_annotations(trial, core, "sandboxes/box", {{"davit/suspend-after-idle", "1ms"}});
  trial.settle("it sleeps", [&] { return is_condition_true(box_of(trial)["status"], "Suspended"); });
  set_annotations(trial, core, "sandboxes/box",
                  {{"davit/last-activity", format_time(now() + std::chrono::hours(1))}});
  trial.settle("it is awake", [&] { return is_ready(box_of(trial)); });
}

void fail_pod_of_box(Trial& trial) {
  const auto last_failure = [&] { return yaml(annotation(box_of(trial), "davit/last-pod-failure")); };
  set_annotations(trial, core, "sandboxes/box", {{"davit/pod-failure-policy", "Recreate"}});
  trial.cluster().patch(trial.path("v1", "pods/box/status"), yaml("status: {phase: Failed}"));
  trial.wait_until("the failure is recorded", [&] { return !last_failure().is_null(); });
  // The test cuts the delay short, so that no trial has to wait for it.
  set_annotations(trial, core, "sandboxes/box",
                  {{"davit/last-pod-failure", last_failure().set("replaceAt", format_time(now())).dump()}});
  trial.settle("its Pod is replaced", [&] {
    return trial.get("v1", "pods/box")["status"]["phase"] == "Running" && is_ready(box_of(trial));
  });
}

class SandboxSweep : public testing::Test {
 protected:
  // The API server caches the kinds that an ownerReference may name, and refreshes that cache every 30 s. The
  // first scenario fills the cache, so a host that stops at once installs all the CRDs before it.
  static void SetUpTestSuite() { start_extensions_host(); }
};

TEST_F(SandboxSweep, ASandboxRunsIsSuspendedSleepsLosesItsPodAndExpires) {
  EXPECT_TRUE(sweep(ControlPlane::shared(), [](Trial& trial) {
    const auto reason = [&](std::string_view type) { return condition(box_of(trial), type)["reason"]; };
    start(trial, false);
    create(
        trial, "Sandbox", "box",
        {{"podTemplate", pod_template("old")}, {"service", true}, {"volumeClaimTemplates", yaml(volumes)}});
    trial.settle("it is Ready", [&] { return reason("Ready") == "DependenciesReady"; });
    edit(trial, core, "sandboxes/box", yaml("operatingMode: Suspended"));
    trial.settle("it is suspended", [&] { return reason("Suspended") == "PodTerminated"; });
    edit(trial, core, "sandboxes/box", yaml("operatingMode: Running"));
    trial.settle("it is Ready again", [&] { return reason("Ready") == "DependenciesReady"; });
    let_box_sleep_and_wake(trial);
    fail_pod_of_box(trial);
    edit(trial, core, "sandboxes/box",
         yaml("{shutdownTime: '2020-01-01T00:00:00Z', shutdownPolicy: Delete}"));
    trial.settle("it is deleted", [&] { return box_of(trial).is_null(); });
  }));
}

TEST_F(SandboxSweep, AClaimExpiresOnceItsSandboxHasSleptForTooLong) {
  EXPECT_TRUE(sweep(ControlPlane::shared(), [](Trial& trial) {
    ignore_first_ready_time(trial);
    start_with_pool(trial, Json::object(), {{"replicas", 0}});
    create_claim(trial);
    trial.wait_until("the claim is Ready", [&] { return is_ready(claim_of(trial)); });
    trial.invariant("the Sandbox is not created again",
                    [&trial, first = uid(trial.get(core, "sandboxes/mine"))] {
                      const Json sandbox = trial.get(core, "sandboxes/mine");
                      return sandbox.is_null() || uid(sandbox) == first;
                    });
    set_annotations(trial, extensions, "sandboxclaims/mine",
                    {{"davit/suspend-after-idle", "1ms"}, {"davit/delete-after-suspended", "1ms"}});
    trial.settle("its Sandbox is gone", [&] { return claim_of(trial)["status"]["sandbox"].is_null(); });
  }));
}

TEST_F(SandboxSweep, AWarmClaimAdoptsASandboxAndThePoolRefills) {
  EXPECT_TRUE(sweep(ControlPlane::shared(), [](Trial& trial) {
    ignore_first_ready_time(trial);
    start_with_pool(trial, Json::object(), {{"replicas", 1}});
    create_claim(trial);
    trial.settle("the claim is Ready",
                 [&] { return is_ready(claim_of(trial)) && is_filled(trial, 1, "old"); });
  }));
}

TEST_F(SandboxSweep, AColdClaimStartsAndExpires) {
  EXPECT_TRUE(sweep(ControlPlane::shared(), [](Trial& trial) {
    ignore_first_ready_time(trial);
    start_with_pool(trial, {{"volumeClaimTemplates", yaml(volumes)}}, {{"replicas", 0}});
    create_claim(trial);
    trial.settle("the claim is Ready", [&] { return is_ready(claim_of(trial)); });
    edit(trial, extensions, "sandboxclaims/mine", yaml("lifecycle: {shutdownTime: '2020-01-01T00:00:00Z'}"));
    trial.settle("its Sandbox is gone", [&] { return claim_of(trial)["status"]["sandbox"].is_null(); });
  }));
}

TEST_F(SandboxSweep, AnExpiredClaimDeletesItself) {
  EXPECT_TRUE(sweep(ControlPlane::shared(), [](Trial& trial) {
    start(trial, true);
    create(trial, "SandboxClaim", "mine",
           yaml("{warmPoolRef: {name: pool}, lifecycle: {shutdownTime: '2020-01-01T00:00:00Z', "
                "shutdownPolicy: Delete}}"));
    trial.settle("the claim is deleted", [&] { return claim_of(trial).is_null(); });
  }));
}

TEST_F(SandboxSweep, APoolReplacesASandboxWhosePodHasFinished) {
  EXPECT_TRUE(sweep(ControlPlane::shared(), [](Trial& trial) {
    start_with_pool(trial, Json::object(), {{"replicas", 1}});
    const std::string finished(name_of(trial.list(core, pooled_sandboxes).at(0)));
    trial.cluster().patch(trial.path("v1", concat("pods/", finished, "/status")),
                          yaml("status: {phase: Failed}"));
    trial.settle("it is replaced", [&] {
      return trial.get("v1", concat("pods/", finished)).is_null() && is_filled(trial, 1, "old");
    });
  }));
}

TEST_F(SandboxSweep, APoolIsUpdatedRolledAndScaledDown) {
  EXPECT_TRUE(sweep(ControlPlane::shared(), [](Trial& trial) {
    start_with_pool(trial, Json::object(), yaml("{replicas: 2, updateStrategy: {type: Recreate}}"));
    edit(trial, extensions, "sandboxtemplates/shell",
         {{"podTemplate", pod_template("new")}, {"networkPolicy", Json::object()}});
    trial.settle("the pooled Sandboxes are replaced", [&] { return is_filled(trial, 2, "new"); });

    const auto is_rolling = std::make_shared<bool>(true);
    trial.invariant("a rolling pool has a Ready Sandbox", [&trial, is_rolling] {
      return !*is_rolling || std::ranges::any_of(trial.list(core, pooled_sandboxes), is_ready);
    });
    set_annotations(trial, extensions, "sandboxwarmpools/pool", {{"davit/rolling-update", "1"}});
    edit(trial, extensions, "sandboxtemplates/shell", {{"podTemplate", pod_template("newer")}});
    trial.settle("the roll has ended", [&] { return is_filled(trial, 2, "newer"); });
    *is_rolling = false;

    edit(trial, extensions, "sandboxwarmpools/pool", {{"replicas", 0}});
    trial.settle("the pool is empty", [&] { return is_filled(trial, 0, "newer"); });
  }));
}

TEST_F(SandboxSweep, APolicyIsRecreatedWhenDeletedAndDeletedWhenUnmanaged) {
  EXPECT_TRUE(sweep(ControlPlane::shared(), [](Trial& trial) {
    const auto policy = [&] { return trial.get(networking, shell_policy); };
    start(trial, true);
    create(trial, "SandboxTemplate", "shell", {{"podTemplate", pod_template("old")}});
    trial.settle("the policy exists", [&] { return !policy().is_null(); });
    trial.cluster().remove(trial.path(networking, shell_policy));
    trial.settle("the policy is recreated", [&] {
      const Json current = policy();
      return !current.is_null() && !is_deleting(current);
    });
    edit(trial, extensions, "sandboxtemplates/shell", {{"networkPolicyManagement", "Unmanaged"}});
    trial.settle("the policy is deleted", [&] { return policy().is_null(); });
  }));
}

TEST_F(SandboxSweep, APolicyOutlivesItsTemplateUntilTheLastPodIsGone) {
  EXPECT_TRUE(sweep(ControlPlane::shared(), [](Trial& trial) {
    start_with_pool(trial, Json::object(), {{"replicas", 1}});
    // The test deletes the dependents, as the garbage collector would.
    trial.cluster().remove(trial.path(extensions, "sandboxtemplates/shell"));
    trial.cluster().remove(trial.path(networking, shell_policy));
    trial.settle("the policy is terminating",
                 [&] { return is_deleting(trial.get(networking, shell_policy)); });
    const Json::Array pooled = trial.list(core, pooled_sandboxes);
    trial.cluster().remove(trial.path(extensions, "sandboxwarmpools/pool"));
    for (const Json& sandbox : pooled)
      trial.cluster().remove(trial.path(core, concat("sandboxes/", name_of(sandbox))));
    trial.settle("the policy is gone", [&] { return trial.get(networking, shell_policy).is_null(); });
  }));
}

}  // namespace
}  // namespace davit::test
