// Tests two hosts of one release whose configs both have a plugin, as when a ConfigMap reaches one of them
// late.

#include "fixture.hpp"

namespace davit::test {
namespace {

using namespace std::chrono_literals;
using testing::AllOf;
using testing::Field;
using testing::HasSubstr;
using testing::Not;

class Siblings : public HostTest {
 protected:
  // Returns the options of a host with no plugin but those in `plugins`. Without a group, it is the main one.
  [[nodiscard]] HostOptions host_of(std::string_view group, std::string_view plugins) const {
    HostOptions options =
        scripted_host("leaderElection: {leaseDuration: 1h, renewDeadline: 30m, retryPeriod: 100ms}");
    options.config.set("plugins", yaml(plugins));
    if (!group.empty()) options.config.set("name", concat(ns, "-", group)).set("release", ns);
    return options;
  }

  [[nodiscard]] static testing::AssertionResult runs(const Host& host, std::string_view controller) {
    return eventually([&] { return awaited_by(host, controller); }, Json());
  }

  [[nodiscard]] static testing::AssertionResult waits_for(const Host& host, std::string_view sibling) {
    return eventually([&] { return awaited_by(host, "scripted"); },
                      concat("the host ", sibling, " to stop reconciling the plugin"));
  }
};

TEST_F(Siblings, APluginStartsOnlyAfterTheLastReconcileOfItsEarlierHostInEitherDirection) {
  const Scratch directory;
  const Host main(cluster, host_of("", "{scripted: {}, stamp: {}}"));
  create_map("slow", {{"data", {{"do", "linger"}, {"until", directory.path("go")}}}});
  ASSERT_TRUE(logs(main, "lingering"));
  Host group(cluster, host_of("a", "scripted: {}"));
  EXPECT_TRUE(waits_for(group, ns));
  EXPECT_EQ(group.metric("davit_controller_blocked", {{"reason", "lease"}}), 1);

  edit_config(main, "plugins: {scripted: null}");
  ASSERT_TRUE(logs(main, "cancelled"));
  EXPECT_TRUE(consistently([&] { return group.log(); }, Not(HasSubstr("lingering")), 1s));
  directory.write("go", "");
  EXPECT_TRUE(logs(group, "lingering"));

  reload(main, "plugins: {scripted: {}}");
  EXPECT_TRUE(waits_for(main, group.name()));
  EXPECT_TRUE(runs(main, "stamp"));
  EXPECT_EQ(group.stop(), 0);
  EXPECT_TRUE(runs(main, "scripted"));
}

TEST_F(Siblings, ALeaderThatAnnouncesNothingIsWaitedForUntilItsLeaseExpiresButAnotherReleaseIsNot) {
  HostOptions other = host_of("other", "scripted: {}");
  other.config.erase("release");
  const Host other_release(cluster, other);
  ASSERT_TRUE(runs(other_release, "scripted"));
  // Release 1.0 has taken the Lease over from a later one, and has kept its annotation.
  cluster.apply(yaml(concat("{apiVersion: coordination.k8s.io/v1, kind: Lease, metadata: {name: ", ns,
                            ", labels: {davit/host: ", ns, "}, annotations: {davit/reconciles: ", ns,
                            " earlier stamp}}, spec: {holderIdentity: old, leaseDurationSeconds: 3600}}")),
                ns);
  const Host group(cluster, host_of("a", "scripted: {}"));
  EXPECT_TRUE(waits_for(group, ns));
  cluster.patch(lease_path(), yaml("spec: {leaseDurationSeconds: 1}"));
  EXPECT_TRUE(runs(group, "scripted"));
}

TEST_F(Siblings, AreNotWaitedForByAMainHostWhoseRoleIsThatOfTheFirstRelease) {
  Host main(cluster, host_of("", "scripted: {}"));
  ASSERT_EQ(main.stop(), 0);
  const std::string role_path = concat("/apis/rbac.authorization.k8s.io/v1/namespaces/", ns, "/roles/", ns);
  Json role = cluster.get(role_path);
  const auto lists_leases = includes(yaml("{resources: [leases], verbs: [list]}"));
  ASSERT_EQ(std::erase_if(role.edit("rules").edit_items(), testing::Matches(lists_leases)), 1);
  cluster.replace(role_path, role);

  // The authorizer sees the change only through a cache, so an early start may still be allowed the list.
  const auto refused_list =
      AllOf(Field(&Audited::verb, "list"), Field(&Audited::resource, "leases"), Field(&Audited::code, 403));
  ASSERT_TRUE(eventually(
      [&] {
        main.stop();
        main.start();
        must(runs(main, "scripted"));
        return main.requests();
      },
      testing::Contains(refused_list)));
  EXPECT_TRUE(runs(main, "scripted"));
  EXPECT_THAT(main.log(), Not(HasSubstr("cannot list the leases")));
}

// A Deployment of the group's name stands for its Pods. No controller runs here, so the test writes its
// status.
TEST_F(Siblings, TheOldHostServesAWebhookUntilTheNewOneHasRolledOutAndRegisteredIt) {
  const std::string name = ns + "-a";
  const auto is_registered_by = [&](const std::string& host) {
    return cluster.get("/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations/" + host)
        .is_object();
  };
  const auto start = [&](std::string_view group, std::string_view plugins) {
    HostOptions options = host_of(group, plugins);
    options.config.set("admission", admission_on(free_port()).set("shutdownDelay", "0s"));
    return Host(cluster, options);
  };
  cluster.apply(yaml(concat("{apiVersion: apps/v1, kind: Deployment, metadata: {name: ", name,
                            R"(}, spec: {selector: {matchLabels: {a: b}},
      template: {metadata: {labels: {a: b}}, spec: {containers: [{name: a, image: a}]}}}})")),
                ns);
  const auto set_updated_replicas = [&](int updated) {
    cluster.patch(
        concat("/apis/apps/v1/namespaces/", ns, "/deployments/", name, "/status"),
        {{"status", yaml("{observedGeneration: 1, replicas: 2, readyReplicas: 2, availableReplicas: 2}")
                        .set("updatedReplicas", updated)}});
  };
  set_updated_replicas(1);
  const Host main = start("", concat("crashing: {movingTo: ", name, "}"));
  const Host group = start("a", "crashing: {movingIn: true}");
  ASSERT_TRUE(eventually([&] { return is_registered_by(ns) && group.fetch("/readyz").status == 200; }));
  EXPECT_TRUE(runs(group, "crashing"));
  EXPECT_EQ(awaited_by(main, "crashing"), "the end of the plugin's move to the host " + name);
  EXPECT_TRUE(consistently([&] { return is_registered_by(ns) && !is_registered_by(name); }, true, 4s));

  set_updated_replicas(2);
  EXPECT_TRUE(eventually([&] { return is_registered_by(ns); }, false));
  EXPECT_TRUE(is_registered_by(name));
  EXPECT_TRUE(eventually([&] { return status_of(main)["plugins"]; }, Json::array()));
  EXPECT_FALSE(is_registered_by(ns));
}

// This is how a rollback moves a plugin, since it removes the group at once.
TEST_F(Siblings, TheHostWithTheLaterConfigTakesAConversionOverAndKeepsIt) {
  constexpr std::string_view plugins = "sandbox: {config: {v1alpha1: true}}";
  const auto converter = [&] {
    return cluster.get(sandbox_crd)["metadata"]["annotations"]["davit/converter"];
  };
  cluster.apply(foreign_sandbox_crd());
  {
    const Host group(cluster, host_of("a", plugins));
    ASSERT_TRUE(eventually(converter, group.name()));
    const Host main(cluster, host_of("", plugins));
    EXPECT_TRUE(eventually(converter, ns));
    EXPECT_TRUE(logs(group, "its plugin has moved"));
    EXPECT_TRUE(consistently(converter, ns, 500ms));
  }
  EXPECT_TRUE(delete_sandbox_crd(cluster));
}

}  // namespace
}  // namespace davit::test
