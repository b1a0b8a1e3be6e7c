// Compares the plan of each example with what a running host then does.

#include "fixture.hpp"
#include "os/file.hpp"
#include "plan/builtin_kinds.hpp"

#include <map>
#include <regex>

namespace davit::test {
namespace {

using Changes = std::multiset<std::string>;

// This hides the end of a random name, and of one that is derived from the UID of a new object.
std::string describe(std::string_view verb, std::string_view resource, std::string_view name) {
  return std::regex_replace(concat(verb, " ", resource, " ", name),
                            std::regex("(shell-)[a-z0-9]{5}$|[0-9a-f]{16}$"), "$1*");
}

// What a webhook changes in a file is no request of the host.
Changes planned_requests(const Json& plan) {
  Changes changes;
  for (const Json& write : plan["writes"].items()) {
    const bool is_by_webhook = write["controller"].as_string().find('.') != std::string_view::npos;
    if (is_by_webhook && write["verb"] == "update") continue;
    std::string resource =
        plan::guess_resource(write["apiVersion"].as_string(), write["kind"].as_string()).plural;
    if (write["subresource"] == "status") resource += "/status";
    changes.insert(describe(write["verb"].as_string(), resource, write["name"].as_string()));
  }
  return changes;
}

// The API server caches the kinds that an ownerReference may name, and refreshes that cache every 30 s. On a
// shared control plane, it would refuse the children of each test's new kinds for up to that long.
struct OwnControlPlane {
  ControlPlane control_plane;
};

class PlanOfExamples : private OwnControlPlane, public PlanTest {
 protected:
  PlanOfExamples() : PlanTest(control_plane) {}

  void start(Json config) {
    host.emplace(cluster,
                 HostOptions{.config = config.set("leaderElection", {{"enabled", false}}), .ns = ns});
    for (const Json& crd :
         yaml_documents(run_davit({"manifests", "--config", host->config_file(), "--only", "crds"}).out))
      cluster.wait_for_crd(crd["metadata"]["name"].as_string());
    must(eventually([&] { return host->fetch("/readyz").status; }, 200));
    user.emplace(cluster, host->config_file(), ns);
  }

  void apply(std::string_view name, bool only_rbac = false) {
    const std::string text = std::regex_replace(os::read_file(example(name)),
                                                std::regex("namespace: default"), "namespace: " + ns);
    for (const Json& object : yaml_documents(text)) {
      const bool is_rbac =
          object["apiVersion"].as_string().starts_with("rbac.") || object["kind"] == "ServiceAccount";
      // A webhook that has just been registered may not be reachable yet.
      if (is_rbac || !only_rbac) must(eventually([&] { return !cluster.apply(object, ns).is_null(); }));
    }
  }

  /// Sums up the host's successful writes after the first `skipped` requests, as a plan does.
  [[nodiscard]] Changes sent_requests(std::size_t skipped) const {
    const std::vector<Audited> all = host->requests();
    std::map<std::pair<std::string, std::string>, std::string> verbs;
    for (const Audited& request : std::span(all).subspan(skipped)) {
      const bool is_of_host =
          request.resource == "secrets" || request.resource.ends_with("webhookconfigurations") ||
          (request.resource == "customresourcedefinitions" && !request.name.starts_with("greetings"));
      if (!request.is_write() || request.code >= 300 || is_of_host || request.resource == "events" ||
          request.resource == "subjectaccessreviews") {
        continue;
      }
      const std::string verb = request.verb == "patch" ? "update" : request.verb;
      std::string& sum = verbs.try_emplace({request.resource, request.name}, verb).first->second;
      if (verb == "delete") sum = verb;
    }
    Changes changes;
    for (const auto& [object, verb] : verbs) changes.insert(describe(verb, object.first, object.second));
    return changes;
  }

  /// Checks that `act` makes the host send what the plan lists, and that nothing is left to plan afterwards.
  void expect_as_planned(const Changes& planned, const std::function<void()>& act) {
    ASSERT_THAT(planned, Not(IsEmpty()));
    const std::size_t earlier = host->requests().size();
    act();
    EXPECT_TRUE(
        eventually([&] { return user->plan().out; }, "Plan: 0 to create, 0 to update, 0 to delete.\n"));
    EXPECT_TRUE(eventually([&] { return sent_requests(earlier); }, planned));
  }

  /// Plans the example as a file, and then applies it while the host runs.
  void check_as_file(std::string_view name, const Changes& hidden = {}) {
    SCOPED_TRACE(name);
    apply(name, true);
    Changes planned = planned_requests(user->plan_as_json(3, {"-f", example(name)}));
    planned.insert(hidden.begin(), hidden.end());
    expect_as_planned(planned, [&] { apply(name); });
  }

  /// Stops the host, plans the cluster after `change`, and then starts the host again.
  void check_in_cluster(const std::function<void()>& change) {
    ASSERT_EQ(host->stop(), 0);
    change();
    expect_as_planned(planned_requests(user->plan_as_json(3)), [&] { host->start(); });
  }

  std::optional<Host> host;
};

TEST_F(PlanOfExamples, IsWhatSandboxThenDoes) {
  start(scoped_config(with_pools));
  check_in_cluster([&] {
    for (const std::string_view name : {"sandbox/hello", "sandbox/notes", "sandbox/pool"}) apply(name);
  });
  check_as_file("sandbox/claim");
  check_in_cluster([&] {
    cluster.patch(
        concat("/apis/extensions.agents.x-k8s.io/v1beta1/namespaces/", ns, "/sandboxwarmpools/shell"),
        yaml("spec: {replicas: 0}"));
    cluster.patch(concat("/apis/agents.x-k8s.io/v1beta1/namespaces/", ns, "/sandboxes/hello"),
                  yaml("spec: {operatingMode: Suspended}"));
  });

  // The same objects, as `kubectl get` prints them, need no change either.
  Json dump{{"apiVersion", "v1"}, {"kind", "List"}};
  for (const std::string& path :
       {core_path("pods"), core_path("services"), core_path("persistentvolumeclaims"),
        concat("/apis/agents.x-k8s.io/v1beta1/namespaces/", ns, "/sandboxes")}) {
    dump.edit("items").push(cluster.get(path));
  }
  const std::string config =
      folder.write("core.yaml", config_with("sandbox: {config: {extensions: false}}").dump());
  const Finished offline =
      run_davit({"plan", "--config", config, "--offline", "-f", folder.write("dump.json", dump.dump())});
  EXPECT_EQ(offline.status, 0) << offline;
}

TEST_F(PlanOfExamples, IsWhatPvcscalingThenDoes) {
  start(scoped_config("pvcscaling: {}"));
  check_as_file("pvcscaling/by-label");
  check_in_cluster([&] { apply("pvcscaling/journal"); });
}

TEST_F(PlanOfExamples, IsWhatSidecarThenDoes) {
  start(
      scoped_config("sidecar: {config: {atomix: true}, rights: [{apiGroups: [storage.example.com], "
                    "resources: ['*'], verbs: [list, watch, "
                    "create]}]}"));
  check_in_cluster([&] {
    apply("sidecar/atomix-protocol");
    apply("sidecar/atomix-app");
  });
}

TEST_F(PlanOfExamples, IsWhatOperatorThenDoes) {
  start(config_with("operator: {config: {crdNamespaces: ['*']}}"));
  // A plan has one entry for the mark that the webhook adds and the finalizer that the controller adds.
  check_as_file("operator/greeter", {"update movies greeter"});

  check_in_cluster([&] { apply("operator/greeting"); });
  check_as_file("operator/tally");
}

}  // namespace
}  // namespace davit::test
