// Tests the chart's groups on a real node. Installing is slow, so one test follows one release.

#include "support/node.hpp"
#include "support/paths.hpp"

#include <davit/patch.hpp>
#include <davit/testing/checks.hpp>
#include <davit/text.hpp>

#include <algorithm>
#include <filesystem>
#include <iostream>
#include <map>
#include <set>
#include <thread>

namespace davit::test {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::IsEmpty;

constexpr auto slow = 2min;
constexpr std::string_view sandboxes = "/apis/agents.x-k8s.io/v1beta1/namespaces/agents/sandboxes";
constexpr std::string_view agent_pods = "/api/v1/namespaces/agents/pods";

// No node matches this Pod, so that many of them cost little.
const Json& pod_with_sidecar() {
  static const Json pod = yaml(R"(
      metadata: {annotations: {sidecar.davit.dev/templates: logs}}
      spec: {nodeSelector: {node: none}, containers: [{name: a, image: a}]})");
  return pod;
}

Json create_sandbox(Node& node, const Json& metadata) {
  return node.create(sandboxes, {{"apiVersion", "agents.x-k8s.io/v1beta1"},
                                 {"kind", "Sandbox"},
                                 {"metadata", metadata},
                                 {"spec", {{"podTemplate", pod_with_sidecar()}}}});
}

bool has_one_sidecar(const Json& pod) {
  return pod["spec"]["initContainers"].size() == 1;
}

bool injects(Node& node) {
  Json probe = pod_with_sidecar();
  probe.edit("metadata").set("name", "probe");
  return has_one_sidecar(node.create(concat(agent_pods, "?dryRun=All"), probe));
}

// Keeps creating Sandboxes, and calling the sidecar's webhook and the Sandbox's conversion.
class Load {
 public:
  explicit Load(Node& node) : node_(node), thread_([this](const std::stop_token& stop) { run(stop); }) {}

  // Throws unless both webhooks have their effect.
  static void call_webhooks(Node& node) {
    if (!injects(node)) throw Error(Code::Failed, "a Pod did not get exactly one sidecar");
    must(satisfies(node.get("/apis/agents.x-k8s.io/v1alpha1/namespaces/agents/sandboxes/first"),
                   includes(yaml("spec: {replicas: 1}"))));
  }

  // Stops, and returns the error of each request that failed.
  std::vector<std::string> finish() {
    thread_ = {};
    std::cout << "Each webhook was called " << calls_ << " times.\n";
    return failures_;
  }

 private:
  void run(const std::stop_token& stop) {
    for (; !stop.stop_requested(); ++calls_) {
      try {
        call_webhooks(node_);
        if (calls_ % 8 == 0) create_sandbox(node_, {{"generateName", "load-"}});
      } catch (const std::exception& error) {
        failures_.push_back(concat(format_micro_time(now()), " ", error.what()));
      }
      std::this_thread::sleep_for(30ms);
    }
  }

  Node& node_;
  int calls_ = 0;
  std::vector<std::string> failures_;
  std::jthread thread_;
};

class Groups : public testing::Test {
 protected:
  void TearDown() override {
    if (!HasFailure()) return;
    std::cerr << node.run({"bash", "-c", R"(
        kubectl get pods,events --namespace blue
        kubectl logs --namespace blue --selector app.kubernetes.io/name --prefix --tail 50
        true)"});
  }

  void install() {
    const Scratch directory(node.folder());
    node.build_davit_images({"1"});
    directory.write("crashing/Dockerfile",
                    "FROM docker.io/library/davit:1\nCOPY crashing.so /usr/lib/davit/plugins/\n");
    std::filesystem::copy(build_path("tests/plugins/crashing.so"), directory.path("crashing"));
    node.build_image("crashing:1", {directory.path("crashing")});
    for (const char* name : {"agents", "blue"})
      node.create("/api/v1/namespaces", {{"metadata", {{"name", name}}}});

    upgrade("{}");
    must(eventually([&] { return injects(node); }, true, slow));
    must(eventually([&] { return create_sandbox(node, {{"name", "first"}}).is_object(); }, true, slow));
    must(eventually([&] { return Load::call_webhooks(node), true; }, true, slow));
  }

  void upgrade(std::string_view changes) {
    const Scratch directory(node.folder());
    values = apply_merge_patch(values, yaml(changes));
    node.run({"helm", "upgrade", "--install", "blue", source_path("deploy/chart"), "--namespace", "blue",
              "--values", directory.write("values.json", values.dump())});
  }

  // Returns the names of the objects at a path.
  std::set<std::string> names_at(std::string_view path) {
    std::set<std::string> names;
    for (const Json& object : node.list(path)) names.emplace(object["metadata"]["name"].as_string());
    return names;
  }

  void wait_until_every_sandbox_has_one_pod() {
    must(eventually([&] { return names_at(agent_pods); }, names_at(sandboxes), slow));
    EXPECT_THAT(node.list(agent_pods), testing::Each(testing::Truly(has_one_sidecar)));
  }

  // Returns each permission that the API server reports for a ServiceAccount, as "VERB RESOURCE NAME".
  std::set<std::string> permissions_of(std::string_view account, std::string_view ns) {
    const Scratch directory(node.folder());
    const Json review{{"apiVersion", "authorization.k8s.io/v1"},
                      {"kind", "SelfSubjectRulesReview"},
                      {"spec", {{"namespace", ns}}}};
    const Json status =
        Json::parse(node.run({"kubectl", "--kubeconfig",
                              directory.write("kubeconfig", node.kubeconfig_for("blue", account).dump()),
                              "create", "--raw", "/apis/authorization.k8s.io/v1/selfsubjectrulesreviews",
                              "-f", directory.write("review.json", review.dump())}))["status"];
    std::set<std::string> all;
    for (const Json& rule : status["resourceRules"].items()) {
      const Json names = rule["resourceNames"].empty() ? Json::array({"*"}) : rule["resourceNames"];
      for (const Json& verb : rule["verbs"].items()) {
        for (const Json& resource : rule["resources"].items()) {
          for (const Json& name : names.items())
            all.insert(concat(verb.as_string(), " ", resource.as_string(), " ", name.as_string()));
        }
      }
    }
    return all;
  }

  void a_groups_token_has_only_its_plugins_rules_and_those_for_the_hosts_own_objects() {
    const auto granted_in = [&](std::string_view ns) {
      std::set<std::string> granted = permissions_of("blue-risky", ns);
      for (const std::string& everyones : permissions_of("default", ns)) granted.erase(everyones);
      std::erase_if(granted, [](const std::string& one) {
        return one.ends_with(" blue-risky") || one.ends_with(" blue-risky-webhook-tls");
      });
      return granted;
    };
    std::set<std::string> expected{
        "get configmaps *", "list configmaps *", "watch configmaps *", "patch configmaps *",
        // RBAC cannot limit the creation of the host's own objects to their names.
        "create mutatingwebhookconfigurations *", "create validatingwebhookconfigurations *"};
    EXPECT_EQ(granted_in("agents"), expected);
    expected.insert({"create secrets *", "create leases *", "list leases *"});
    EXPECT_EQ(granted_in("blue"), expected);
    EXPECT_THAT(permissions_of("blue", "agents"),
                testing::AllOf(testing::Contains("create pods *"),
                               testing::Not(testing::Contains("patch configmaps *"))));
  }

  void a_plugin_that_eats_memory_or_segfaults_in_its_group_disturbs_no_other() {
    const auto main_pods = [&] {
      Json states;
      for (const Json& pod :
           node.list("/api/v1/namespaces/blue/pods?labelSelector=app.kubernetes.io/name=davit"))
        states.push(pod["status"]["containerStatuses"]);
      return states;
    };
    const auto ends = [&](std::string_view how) {
      return eventually(
          [&] {
            const Json pod = node.list("/api/v1/namespaces/blue/pods?labelSelector=davit/group=risky").at(0);
            const Json& container = pod["status"]["containerStatuses"].item(0);
            return container[container["state"].contains("terminated") ? "state" : "lastState"]["terminated"];
          },
          includes(yaml(how)), slow);
    };
    must(eventually(main_pods, includes(yaml("[[{ready: true}], [{ready: true}]]")), slow));
    const Json before = main_pods();
    Load load(node);
    node.create("/api/v1/namespaces/agents/configmaps", yaml("{metadata: {name: one}, data: {do: eat}}"));
    EXPECT_TRUE(ends("exitCode: 137"));
    node.patch("/api/v1/namespaces/agents/configmaps/one", yaml("data: {do: segfault}"));
    node.create("/api/v1/namespaces/agents/configmaps",
                yaml("{metadata: {name: two}, data: {do: segfault}}"));
    EXPECT_TRUE(ends("exitCode: 139"));
    EXPECT_THAT(load.finish(), IsEmpty());
    wait_until_every_sandbox_has_one_pod();
    EXPECT_EQ(main_pods(), before);
  }

  // Waits until only that host is registered for the two plugins, and it has created a Pod since.
  void wait_until_served_by(const std::string& host) {
    must(eventually(
        [&] { return names_at("/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations"); },
        ElementsAre(host), slow));
    must(eventually(
        [&] {
          return node.get(
              "/apis/apiextensions.k8s.io/v1/customresourcedefinitions/sandboxes.agents.x-k8s.io");
        },
        includes(yaml(concat("{metadata: {annotations: {meta.helm.sh/release-name: blue}}, spec: "
                             "{conversion: {webhook: {clientConfig: {service: {name: ",
                             host, "}}}}}}"))),
        slow));
    must(eventually([&] { return writers_in_turn().back(); }, host, slow));
  }

  // Returns the hosts that have written Pods or Sandboxes, in order, with one entry for each unbroken turn.
  std::vector<std::string> writers_in_turn() {
    std::multimap<Time, std::string> writes;
    for (const std::string host : {"blue", "blue-apart"}) {
      for (const Audited& request : node.requests_of("system:serviceaccount:blue:" + host)) {
        if (request.is_write() && request.ns == "agents") writes.emplace(request.received, host);
      }
    }
    std::vector<std::string> turns;
    for (const auto& [time, host] : writes) {
      if (turns.empty() || turns.back() != host) turns.push_back(host);
    }
    return turns;
  }

  void plugins_move_into_a_group_and_back_under_load() {
    Load load(node);
    upgrade("plugins: {sandbox: {group: apart}, sidecar: {group: apart}, crashing: null}");
    wait_until_served_by("blue-apart");
    upgrade("{plugins: {sandbox: {group: null}, sidecar: {group: null}}, groups: null}");
    wait_until_served_by("blue");
    upgrade("{}");
    EXPECT_TRUE(eventually([&] { return names_at("/api/v1/namespaces/blue/pods?labelSelector=davit/group"); },
                           IsEmpty(), slow));
    EXPECT_THAT(load.finish(), IsEmpty());

    wait_until_every_sandbox_has_one_pod();
    EXPECT_THAT(writers_in_turn(), ElementsAre("blue", "blue-apart", "blue"));
    EXPECT_THAT(names_at("/apis/apps/v1/namespaces/blue/deployments"), ElementsAre("blue"));
    EXPECT_TRUE(eventually([&] { return names_at("/apis/coordination.k8s.io/v1/namespaces/blue/leases"); },
                           ElementsAre("blue"), slow));
  }

  void the_router_comes_in_its_own_group_and_resumes_an_idle_sandbox() {
    upgrade("plugins: {router: {enabled: true, config: {auth: tokenReview}}}");
    node.create(sandboxes, yaml(R"(
        apiVersion: agents.x-k8s.io/v1beta1
        kind: Sandbox
        metadata: {name: web, annotations: {davit/suspend-after-idle: 1s}}
        spec:
          podTemplate:
            spec:
              terminationGracePeriodSeconds: 0
              containers: [{name: web, image: 'busybox:1.36', command: [httpd, -f, -p, '8888', -h, /etc]}])"));
    node.wait_for_condition(concat(sandboxes, "/web"), "Suspended", "True", slow);

    const Json service = node.get("/api/v1/namespaces/blue/services/sandbox-router-svc")["spec"];
    EXPECT_EQ(service["selector"]["davit/group"], "router");
    const auto ask = [&](const std::string& token) {
      return node.run({"curl", "--silent", "--noproxy", "*", "--connect-timeout", "1", "--oauth2-bearer",
                       token, "--header", "X-Sandbox-ID: web", "--header", "X-Sandbox-Namespace: agents",
                       concat("http://", service["clusterIP"].as_string(), ":8080/hostname")});
    };
    ASSERT_TRUE(eventually([&] { return ask("made-up"); }, testing::HasSubstr("A valid bearer token"), slow));
    EXPECT_EQ(ask(std::string(trim(node.run({"kubectl", "create", "token", "default"})))), "web\n");
  }

  Node& node = Node::shared();
  Json values = yaml(R"(
      image: {tag: "1"}
      leaderElection: {leaseDuration: 10s, renewDeadline: 8s, retryPeriod: 500ms}
      config: {admission: {shutdownDelay: 3s}}
      groups:
        risky: {replicas: 1, resources: {limits: {memory: 64Mi}}}
      plugins:
        sandbox: {config: {v1alpha1: true}}
        sidecar: {enabled: true, config: {atomix: false, templates: {logs: {sidecars: [{name: tail, image: a}]}}}}
        crashing:
          group: risky
          image: "crashing:1"
          webhooks: true
          rights: [{apiGroups: [""], resources: [configmaps], verbs: [get, list, watch, patch]}])");
};

TEST_F(Groups, KeepPluginsApartAndHandThemOver) {
  install();
  a_groups_token_has_only_its_plugins_rules_and_those_for_the_hosts_own_objects();
  a_plugin_that_eats_memory_or_segfaults_in_its_group_disturbs_no_other();
  plugins_move_into_a_group_and_back_under_load();
  the_router_comes_in_its_own_group_and_resumes_an_idle_sandbox();
}

}  // namespace
}  // namespace davit::test
