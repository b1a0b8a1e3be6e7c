// Tests the image and the chart on a real node. Installing is slow, so one test follows a Helm release
// through its life cycle.

#include "os/file.hpp"
#include "support/node.hpp"
#include "support/paths.hpp"
#include "support/shell.hpp"

#include <davit/patch.hpp>
#include <davit/testing/checks.hpp>
#include <davit/testing/host.hpp>
#include <davit/text.hpp>

#include <filesystem>
#include <iostream>
#include <set>
#include <thread>

namespace davit::test {
namespace {

using namespace std::chrono_literals;
using testing::Contains;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

// Starting a Pod on a busy machine can take longer than the default timeout.
constexpr auto slow = 2min;
constexpr std::string_view crd =
    "/apis/apiextensions.k8s.io/v1/customresourcedefinitions/sandboxes.agents.x-k8s.io";

std::string sandboxes(std::string_view ns, std::string_view version = "v1beta1") {
  return concat("/apis/agents.x-k8s.io/", version, "/namespaces/", ns, "/sandboxes");
}

// A Helm release, which is installed in the namespace of the same name.
struct Release {
  std::string name;
  Json values;
};

class Deploy : public testing::Test {
 protected:
  void TearDown() override {
    if (!HasFailure()) return;
    std::cerr << node.run({"bash", "-c", R"(
        kubectl get pods,events --all-namespaces
        for ns in first second; do kubectl logs -n $ns -l app.kubernetes.io/name --prefix --tail 50; done
        true)"});
  }

  void build_images() {
    const Scratch directory(node.folder());
    node.build_davit_images({"1", "2"});
    directory.write("owner/Dockerfile",
                    "FROM docker.io/library/davit:1\nCOPY owner.so crashing.so /usr/lib/davit/plugins/\n");
    std::filesystem::copy(build_path("sdk/examples/owner.so"), directory.path("owner"));
    std::filesystem::copy(build_path("tests/plugins/crashing.so"), directory.path("owner"));
    node.build_image("owner:1", {directory.path("owner")});
  }

  void make_namespace(std::string_view name, std::string_view pod_security) {
    node.create(
        "/api/v1/namespaces",
        {{"metadata", {{"name", name}, {"labels", {{"pod-security.kubernetes.io/enforce", pod_security}}}}}});
  }

  Finished attempt_upgrade(const Release& release, std::string_view changes) {
    const Scratch directory(node.folder());
    const std::string values =
        directory.write("values.json", apply_merge_patch(release.values, yaml(changes)).dump());
    return node.attempt({"helm", "upgrade", "--install", release.name, source_path("deploy/chart"),
                         "--namespace", release.name, "--values", values, "--wait", "--timeout", "3m"});
  }

  // Upgrades the release, and returns once its old Pods are gone.
  void upgrade(Release& release, std::string_view changes) {
    must(satisfies(attempt_upgrade(release, changes), testing::Field(&Finished::status, 0)));
    release.values = apply_merge_patch(release.values, yaml(changes));
    const auto replicas = static_cast<std::size_t>(release.values["replicas"].as_int(2));
    must(eventually([&] { return pods(release.name); }, testing::SizeIs(replicas), slow));
  }

  std::set<std::string> pods(std::string_view ns) {
    std::set<std::string> names;
    for (const Json& pod : node.list(concat("/api/v1/namespaces/", ns, "/pods")))
      names.emplace(pod["metadata"]["name"].as_string());
    return names;
  }

  // Waits until an existing Pod holds the Lease, and returns its name.
  std::string leader() {
    std::string pod;
    const auto holder_exists = [&] {
      const Json lease = node.get("/apis/coordination.k8s.io/v1/namespaces/first/leases/first");
      const std::string_view holder = lease["spec"]["holderIdentity"].as_string();
      pod = holder.substr(0, holder.find('_'));
      return pods("first").contains(pod);
    };
    must(eventually(holder_exists, true, slow) << "\nthe Lease is held by " << pod);
    return pod;
  }

  void run_sandbox(std::string_view ns, std::string_view example) {
    const std::string text = os::read_file(source_path(concat("examples/sandbox/", example, ".yaml")));
    // A Service becomes reachable a moment after its Pods are ready.
    must(eventually([&] { return node.apply_yaml(text, ns).size(); }, 1U));
    wait_for_ready(ns, example, "True");
  }

  void wait_for_ready(std::string_view ns, std::string_view name, std::string_view status) {
    node.wait_for_condition(concat(sandboxes(ns), "/", name), "Ready", status, slow);
  }

  // Makes one conversion request and one admission request. Throws unless both had their effect.
  void call_webhooks() {
    must(satisfies(
        node.get(sandboxes("agents", "v1alpha1") + "/notes"),
        includes(yaml("{apiVersion: agents.x-k8s.io/v1alpha1, spec: {replicas: 1, operatingMode: null}}"))));
    must(satisfies(
        node.create("/api/v1/namespaces/agents/configmaps?dryRun=All", {{"metadata", {{"name", "probe"}}}}),
        includes(yaml("metadata: {annotations: {example.com/owner: admin}}"))));
  }

  void wait_for_webhooks() {
    must(eventually(
        [&] {
          call_webhooks();
          return true;
        },
        true, slow));
  }

  // Reads the API server's metric, because only it counts the conversions that it made for itself or that a
  // client retried.
  double failed_conversions() {
    const std::string metrics = node.run({"kubectl", "get", "--raw", "/metrics"});
    const std::string_view name = "apiserver_conversion_webhook_request_total{";
    must(satisfies(metrics.find(name), Not(std::string::npos)) << name);
    double sum = 0;
    for (const std::string_view line : split(metrics, '\n')) {
      if (line.starts_with(name) && line.find(R"(result="success")") == std::string_view::npos) {
        sum += std::stod(std::string(line.substr(line.rfind(' '))));
      }
    }
    return sum;
  }

  // Lists all objects of the releases, of every kind that can be listed. Events are left out, since they
  // expire.
  std::string remains() {
    return node.run({"bash", "-o", "pipefail", "-ec", R"sh(
        kinds() { kubectl api-resources --verbs list --namespaced="$1" -o name | grep -v ^events | paste -sd ,; }
        {
          for ns in first second; do kubectl get "$(kinds true)" --namespace $ns -o name; done
          kubectl get "$(kinds false),roles,rolebindings" --all-namespaces -o name | grep -E '/(first|second)$'
        } | sed -E '/^(namespace\/.*|serviceaccount\/default|configmap\/kube-root-ca.crt)$/d')sh"});
  }

  void a_sandbox_keeps_a_file_across_suspension() {
    node.add_volume("notes");
    run_sandbox("agents", "notes");
    node.exec("agents", "notes", "echo kept >/data/file; touch /tmp/lost");
    node.patch(sandboxes("agents") + "/notes", yaml("spec: {operatingMode: Suspended}"));
    must(eventually([&] { return pods("agents"); }, IsEmpty(), slow));
    wait_for_ready("agents", "notes", "False");
    node.patch(sandboxes("agents") + "/notes", yaml("spec: {operatingMode: Running}"));
    wait_for_ready("agents", "notes", "True");
    EXPECT_EQ(node.exec("agents", "notes", "cat /data/file; ls /tmp"), "kept\n");
  }

  void webhooks_are_called_through_the_service() {
    EXPECT_THAT(node.get(crd)["spec"]["conversion"]["webhook"]["clientConfig"],
                includes(yaml("{url: null, service: {namespace: first, name: first}}")));
    wait_for_webhooks();
  }

  void the_image_has_no_shell() {
    const auto exec = [&](const char* program, const char* argument) {
      return node.attempt({"kubectl", "exec", "--namespace", "first", leader(), "--", program, argument});
    };
    EXPECT_EQ(exec("davit", "version").status, 0);
    EXPECT_THAT(exec("/bin/sh", "-s").err, HasSubstr("no such file"));
  }

  void a_rolling_upgrade_fails_no_webhook_call() {
    const std::set<std::string> before = pods("first");
    const double failed_before = failed_conversions();
    std::vector<std::string> failures;
    int calls = 0;
    {
      const std::jthread caller([&](const std::stop_token& stop) {
        for (; !stop.stop_requested(); ++calls) {
          try {
            call_webhooks();
          } catch (const std::exception& error) {
            failures.emplace_back(error.what());
          }
          std::this_thread::sleep_for(20ms);
        }
      });
      upgrade(first, "image: {tag: '2'}");
    }
    std::cout << "Each webhook was called " << calls << " times during the upgrade.\n";
    EXPECT_GT(calls, 0);
    EXPECT_THAT(failures, IsEmpty());
    EXPECT_EQ(failed_conversions(), failed_before);
    for (const std::string& pod : pods("first")) EXPECT_THAT(before, Not(Contains(pod)));
  }

  // The killed leader cannot release the Lease, which therefore has to expire.
  void killing_the_leader_hands_over() {
    const std::string killed = leader();
    const std::string path = "/api/v1/namespaces/first/pods/" + killed;
    const std::string id(node.get(path)["status"]["containerStatuses"].item(0)["containerID"].as_string());
    node.run_on_node(
        {"ctr", "--namespace", "k8s.io", "tasks", "kill", "--signal", "KILL", id.substr(id.rfind('/') + 1)});
    // The Pod is deleted, because otherwise the kubelet would restart it and it might acquire the Lease
    // again.
    node.remove(path);
    must(eventually([&] { return leader(); }, Not(killed), slow));
    node.run({"kubectl", "rollout", "status", "--namespace", "first", "deployment/first"});
    // The API server may still hold a connection to the Pod that died.
    wait_for_webhooks();
    run_sandbox("agents", "hello");
  }

  void v1alpha1_is_turned_off_only_once_nothing_is_stored_in_it() {
    // The release is also made namespace-scoped, so that it does not overlap with the second.
    const std::string_view off =
        "{plugins: {sandbox: {config: {v1alpha1: false}}}, cluster: {namespaces: [agents]}}";
    node.patch(concat(crd, "/status"), yaml("status: {storedVersions: [v1alpha1, v1beta1]}"));
    EXPECT_THAT(attempt_upgrade(first, off).err, HasSubstr("may still have objects stored as v1alpha1"));
    node.patch(concat(crd, "/status"), yaml("status: {storedVersions: [v1beta1]}"));
    upgrade(first, off);
    EXPECT_TRUE(node.get(sandboxes("agents", "v1alpha1")).is_null());
  }

  void a_confined_release_shares_the_cluster() {
    make_namespace("others", "baseline");
    make_namespace("second", "restricted");
    upgrade(second, "{}");
    run_sandbox("others", "hello");
    EXPECT_THAT(node.requests_of("system:serviceaccount:second:second"),
                Contains(testing::AllOf(testing::Field(&Audited::verb, "create"),
                                        testing::Field(&Audited::resource, "pods"))));
    EXPECT_TRUE(node.get("/apis/rbac.authorization.k8s.io/v1/clusterroles/second").is_null());
    EXPECT_EQ(node.get(crd)["metadata"]["annotations"]["meta.helm.sh/release-name"], "first");
  }

  Json second_pod() { return node.list("/api/v1/namespaces/second/pods").at(0); }

  std::string ask_second(std::vector<std::string> words) {
    words.insert(words.begin(), {"kubectl", "exec", "--namespace", "second", "deployment/second",
                                 "--container", "davit", "--", "davit"});
    return node.run(words);
  }

  void an_upgrade_enables_a_plugin_with_no_restart() {
    const Json before = second_pod();
    upgrade(
        second,
        "plugins: {sidecar: {enabled: true, config: {atomix: false, templates: {t: {env: [{name: A}]}}}}}");
    // The kubelet would refresh the ConfigMap within a minute, but does so at once when the Pod changes.
    int nudges = 0;
    must(eventually(
        [&] {
          node.patch(concat("/api/v1/namespaces/second/pods/", before["metadata"]["name"].as_string()),
                     {{"metadata", {{"annotations", {{"nudge", concat(++nudges)}}}}}});
          return ask_second({"status"});
        },
        testing::ContainsRegex("\nsidecar +[0-9.]+ +running"), slow));
    const Json asking = yaml(
        "{metadata: {name: a, annotations: {sidecar.davit.dev/templates: t}}, spec: {containers: [{name: a, "
        "image: a}]}}");
    EXPECT_TRUE(
        eventually([&] { return node.create("/api/v1/namespaces/others/pods?dryRun=All", asking)["spec"]; },
                   includes(yaml("containers: [{env: [{name: A}]}]"))));
    EXPECT_EQ(second_pod()["metadata"]["uid"], before["metadata"]["uid"]);
    EXPECT_EQ(second_pod()["status"]["containerStatuses"].item(0)["restartCount"], Json(0));
    EXPECT_THAT(ask_second({"why", "sandbox/hello", "-n", "others"}),
                HasSubstr("patch Sandbox others/hello status"));
  }

  void names_are_not_served_across_the_network() {
    const auto get = [&](std::string_view target) {
      return node.run({"curl", "--silent", "--noproxy", "*",
                       concat(second_pod()["status"]["podIP"].as_string(), ":8080", target)});
    };
    EXPECT_THAT(get("/status"), testing::AllOf(HasSubstr(R"("name":"sandbox")"), Not(HasSubstr("others"))));
    EXPECT_THAT(get("/why?kind=sandbox&namespace=others&name=hello"), HasSubstr("only to loopback"));
  }

  void a_crashing_plugin_is_quarantined_while_sandboxes_work() {
    upgrade(second,
            R"({leaderElection: {enabled: false}, plugins: {crashing: {image: "owner:1", webhooks: true,
                        rights: [{apiGroups: [""], resources: [configmaps], verbs: [get, list, watch, patch]}]}}})");
    // Two objects are needed, because a single key would be quarantined after two crashes.
    for (const char* name : {"one", "two"}) {
      node.create("/api/v1/namespaces/others/configmaps",
                  {{"metadata", {{"name", name}}}, {"data", {{"do", "segfault"}}}});
    }
    must(eventually([&] { return ask_second({"status"}); },
                    testing::ContainsRegex("\ncrashing +edition-000 +quarantined"), 3min));
    Json container;
    EXPECT_TRUE(eventually([&] { return container = second_pod()["status"]["containerStatuses"].item(0); },
                           includes(yaml("{restartCount: 3, ready: true}"))));
    EXPECT_THAT(std::string(container["lastState"]["terminated"]["message"].as_string()),
                testing::StartsWith("a plugin crashed the host plugin=\"crashing\""));
    node.patch(sandboxes("others") + "/hello",
               yaml("spec: {podTemplate: {metadata: {labels: {still: working}}}}"));
    must(eventually(
        [&] { return node.get("/api/v1/namespaces/others/pods/hello")["metadata"]["labels"]["still"]; },
        "working"));
  }

  // Starts a server that logs each request and responds with 200, and returns its URL.
  std::string start_catalog() {
    node.apply_yaml(R"(
        apiVersion: v1
        kind: Pod
        metadata: {name: catalog}
        spec:
          containers:
            - name: catalog
              image: busybox:1.36
              command: [sh, -c, 'while :; do printf "HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n" | nc -l -p 8080; done'])");
    const Json pod =
        node.wait_for_condition("/api/v1/namespaces/default/pods/catalog", "Ready", "True", slow);
    return concat("http://", pod["status"]["podIP"].as_string(), ":8080");
  }

  // This follows the steps in the README of a generated project.
  void a_new_plugin_is_added_from_an_image_of_its_own() {
    const Scratch directory(node.folder());
    shell(concat(use_ccache,
                 R"(cd "$1" && "$2" new greeter && cd greeter && cmake -B build && cmake --build build)"),
          {directory.path(), build_path("bin/davit")});
    // The image gets the WebApp example too, which has webhooks and a secret setting.
    std::filesystem::copy(build_path("sdk/examples/webapp.so"), directory.path("greeter/build"));
    shell(R"(cd "$1"
             echo '!build/webapp.so' >>.dockerignore
             echo 'COPY build/webapp.so /usr/lib/davit/plugins/' >>Dockerfile
             echo "  webapp: {config: {catalog: '$2', token: {valueFrom: {env: TOKEN}}}}" >>config.yaml)",
          {directory.path("greeter"), start_catalog()});
    node.build_image("greeter:0.1.0",
                     {"--build-arg", "DAVIT_IMAGE=docker.io/library/davit:2", directory.path("greeter")});
    node.apply_yaml(
        R"({apiVersion: v1, kind: Secret, metadata: {name: tokens}, stringData: {token: "open-sesame\n"}})",
        "second");
    upgrade(second, run_davit({"manifests", "--only", "values", "--image", "greeter:0.1.0", "--secret",
                               "tokens", "--config", directory.path("greeter/config.yaml")})
                        .out);

    // The chart has no schema for this plugin, so its hook has to find the mistake.
    const auto config = [&] { return node.get("/api/v1/namespaces/second/configmaps/second")["data"]; };
    const Json before = config();
    const Finished misspelt = attempt_upgrade(second, "plugins: {greeter: {config: {greting: Hi}}}");
    EXPECT_NE(misspelt.status, 0);
    EXPECT_THAT(misspelt.out + misspelt.err, HasSubstr("greting: unknown key"));
    EXPECT_EQ(config(), before);
    // Helm keeps a hook that has failed, until the next upgrade that runs it.
    node.run({"kubectl", "delete", "job", "second-check", "--namespace", "second", "--cascade=foreground"});

    node.apply_yaml(os::read_file(directory.path("greeter/example.yaml")), "others");
    must(
        eventually([&] { return node.get("/apis/greeter.example.com/v1/namespaces/others/greetings/hello"); },
                   includes(yaml("status: {message: 'Hello, world!'}")), slow));
    EXPECT_EQ(node.get("/api/v1/namespaces/others/configmaps/hello")["data"]["message"], "Hello, world!");
  }

  void the_webapp_example_runs_an_application_and_calls_its_catalog() {
    const std::string web_apps = "/apis/example.com/v1/namespaces/others/webapps";
    const Json shop = yaml(
        "{apiVersion: example.com/v1, kind: WebApp, metadata: {name: shop}, spec: {image: 'busybox:1.36'}}");
    must(eventually([&] { return node.create(web_apps + "?dryRun=All", shop)["spec"]["secretName"]; }, "shop",
                    slow));
    node.apply_yaml("{apiVersion: v1, kind: Secret, metadata: {name: shop}}", "others");
    node.create(web_apps, shop);
    EXPECT_EQ(node.wait_for_condition(web_apps + "/shop", "Ready", "True", slow)["status"]["readyReplicas"],
              1);

    node.remove(web_apps + "/shop");
    must(eventually([&] { return node.get(web_apps + "/shop"); }, Json()));
    EXPECT_TRUE(eventually([&] { return node.run({"kubectl", "logs", "catalog", "--namespace", "default"}); },
                           testing::AllOf(HasSubstr("POST /apps "), HasSubstr("DELETE /apps/others.shop "),
                                          HasSubstr("Bearer open-sesame\nContent-Type: "))));
  }

  void uninstalling_leaves_only_the_crd_and_the_users_objects() {
    EXPECT_THAT(
        remains(),
        testing::AllOf(HasSubstr("secret/first-webhook-tls"), HasSubstr("lease.coordination.k8s.io/second"),
                       HasSubstr("mutatingwebhookconfiguration.admissionregistration.k8s.io/first")));
    for (const char* name : {"first", "second"}) node.run({"helm", "uninstall", name, "--namespace", name});
    node.run({"kubectl", "delete", "secret", "tokens", "--namespace", "second"});
    must(eventually([&] { return pods("first").size() + pods("second").size(); }, 0U, slow));
    EXPECT_TRUE(eventually([&] { return remains(); }, "", slow));

    EXPECT_EQ(node.exec("agents", "notes", "cat /data/file"), "kept\n");
    EXPECT_EQ(node.list("/apis/agents.x-k8s.io/v1beta1/sandboxes").size(), 3U);
    EXPECT_NO_THROW(
        node.patch(sandboxes("agents") + "/notes", yaml("metadata: {labels: {still: writable}}")));
  }

  // The Sandboxes now have no controller, as after agent-sandbox's is stopped. Their CRD is made to look like
  // that project's.
  void a_release_takes_over_another_installers_sandboxes() {
    Json theirs = yaml(os::read_file(source_path("deploy/chart/manifests/sandbox-v1alpha1.yaml")));
    theirs.edit("spec")
        .edit("conversion")
        .edit("webhook")
        .set("clientConfig", yaml("service: {namespace: agent-sandbox-system, name: "
                                  "agent-sandbox-webhook-service, path: /convert}"));
    theirs.edit("metadata")
        .set("resourceVersion", node.get(crd)["metadata"]["resourceVersion"])
        .erase("labels");
    node.replace(crd, theirs);
    const auto containers = [&] {
      return node.get("/api/v1/namespaces/agents/pods/notes")["status"]["containerStatuses"];
    };
    const Json before = containers();

    upgrade(first, "{cluster: null, plugins: {sandbox: {config: {v1alpha1: true}}}}");
    wait_for_webhooks();
    node.patch(sandboxes("agents") + "/notes",
               yaml("spec: {podTemplate: {metadata: {labels: {tier: taken}}}}"));
    must(eventually(
        [&] { return node.get("/api/v1/namespaces/agents/pods/notes")["metadata"]["labels"]["tier"]; },
        "taken", slow));
    EXPECT_EQ(containers(), before);
    EXPECT_FALSE(node.get(crd)["metadata"]["annotations"].contains("meta.helm.sh/release-name"));
  }

  Node& node = Node::shared();
  Release first{"first", yaml(R"(
      image: {tag: "1"}
      admission: {port: 10250}
      securityContext: {runAsUser: 1000680000, runAsGroup: 0}
      plugins:
        sandbox: {config: {v1alpha1: true}}
        owner: {image: "owner:1", webhooks: true})")};
  Release second{"second", yaml("{image: {tag: '2'}, replicas: 1, cluster: {namespaces: [others]}}")};
};

TEST_F(Deploy, AReleaseFromInstallToUninstall) {
  build_images();
  make_namespace("agents", "baseline");
  make_namespace("first", "restricted");
  upgrade(first, "{}");

  a_sandbox_keeps_a_file_across_suspension();
  webhooks_are_called_through_the_service();
  the_image_has_no_shell();
  a_rolling_upgrade_fails_no_webhook_call();
  killing_the_leader_hands_over();
  v1alpha1_is_turned_off_only_once_nothing_is_stored_in_it();
  a_confined_release_shares_the_cluster();
  an_upgrade_enables_a_plugin_with_no_restart();
  names_are_not_served_across_the_network();
  a_new_plugin_is_added_from_an_image_of_its_own();
  the_webapp_example_runs_an_application_and_calls_its_catalog();
  a_crashing_plugin_is_quarantined_while_sandboxes_work();
  uninstalling_leaves_only_the_crd_and_the_users_objects();
  a_release_takes_over_another_installers_sandboxes();
}

}  // namespace
}  // namespace davit::test
