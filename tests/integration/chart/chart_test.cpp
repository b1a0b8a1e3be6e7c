// Compares what helm renders from the chart with what `davit manifests` says that the host needs. These tests
// use no cluster.

#include "config/yaml.hpp"
#include "fixture.hpp"
#include "support/paths.hpp"

#include <davit/testing/checks.hpp>
#include <davit/testing/host.hpp>
#include <davit/text.hpp>

#include <algorithm>
#include <set>

namespace davit::test {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

// Returns what a rule applies to, each as "GROUP/RESOURCE NAME" or a URL, with * for any name.
std::vector<std::string> targets(const Json& rule) {
  const Json names = rule["resourceNames"].empty() ? Json::array({"*"}) : rule["resourceNames"];
  std::vector<std::string> all;
  for (const Json& url : rule["nonResourceURLs"].items()) all.emplace_back(url.as_string());
  for (const Json& group : rule["apiGroups"].items()) {
    for (const Json& resource : rule["resources"].items()) {
      for (const Json& name : names.items()) {
        all.push_back(concat(group.as_string(), "/", resource.as_string(), " ", name.as_string()));
      }
    }
  }
  return all;
}

// Returns each permission of the roles as "NAMESPACE VERB TARGET", with * for any namespace.
std::set<std::string> grants(const Objects& objects) {
  std::set<std::string> all;
  for (const Json& role : objects) {
    const std::string_view ns = role["metadata"]["namespace"].as_string("*");
    for (const Json& rule : role["rules"].items()) {
      for (const Json& verb : rule["verbs"].items()) {
        for (const std::string& target : targets(rule))
          all.insert(concat(ns, " ", verb.as_string(), " ", target));
      }
    }
  }
  return all;
}

std::set<std::string> beyond(std::set<std::string> these, const std::set<std::string>& those) {
  std::erase_if(these, [&](const std::string& grant) { return those.contains(grant); });
  return these;
}

TEST_F(Chart, GeneratedManifestsAreCurrent) {
  const Finished generated = run({.words = {source_path("scripts/generate-chart"), directory.path()},
                                  .environment = {{"DAVIT_BUILD", build_path("")}}});
  ASSERT_EQ(generated.status, 0) << generated;
  for (const std::string name : {"manifests", "values.schema.json"}) {
    const Finished compared =
        run({{"/usr/bin/env", "diff", "-ru", concat(chart, "/", name), directory.path(name)}});
    EXPECT_EQ(compared.status, 0) << "run scripts/generate-chart\n" << compared;
  }
}

TEST_F(Chart, HasTheVersionOfTheProject) {
  EXPECT_THAT(yaml(run({{helm, "show", "chart", chart}}).out),
              includes({{"version", PROJECT_VERSION}, {"appVersion", PROJECT_VERSION}}));
}

TEST_F(Chart, PassesHelmLint) {
  const Finished done = run({{helm, "lint", "--strict", chart}});
  EXPECT_EQ(done.status, 0) << done;
}

TEST_F(Chart, RefusesWrongValuesByName) {
  for (const auto& [values, cause] : std::map<std::string, std::string>{
           {"replica: 3", "replica"},
           {"image: {tga: x}", "tga"},
           {"cluster: {namespace: [a]}", "namespace"},
           {"cluster: {namespaces: ['']}", "namespaces"},
           {"cluster: {namespaces: [a], namespaceSelector: b}", "not both"},
           {"plugins: {sandbox: {confg: {}}}", "confg"},
           {"plugins: {sandbocks: {}}", "plugins.sandbocks: davit's image has no such plugin"},
           {"plugins: {nodeagent: {}}", "set nodeAgent.enabled instead"},
           {"plugins: {router: {enabled: true}}", "plugins.router.config.auth is required"},
           {"plugins: {router: {enabled: true, config: {auth: scopedToken}}}", "plugins.router.secret"},
           {"plugins: {router: {enabled: true, config: {auth: none, listen: ':8080'}}}",
            "has the port 8080, which admin.port also uses"},
           {"nodeAgent: {enabled: true}", "nodeAgent.config.secretName is required"},
           {"nodeAgent: {enabled: true, config: {agentConfigDir: /a}}",
            "nodeAgent.secrets: name the Secrets"},
           {"nodeAgent: {enabled: true, secrets: [a], config: {agentConfigDir: /a, jobs: [hartbeat]}}",
            "jobs"},
           {"nodeAgent: {enabled: true, config: {secretName: a, kubernetesVersion: 1.30}}", "quote it"},
           {"optionalRoles: [kubelet-stats]", "no enabled plugin has the role"},
           {"admission: {port: 8080}", "must differ"},
           {"image: {digest: latest}", "digest"},
           {"tracing: {endpiont: x}", "endpiont"},
           {"config: {shutdownTimeout: soon}", "shutdownTimeout"},
           {"config: {admission: {listen: ':1'}}", "set admission.port instead"},
           {"config: {plugins: {sandbox: {}}}", "set plugins instead"},
           {"plugins: {sandbox: {lease: {name: a}}}", "namespace"},
           {"plugins: {sandbox: {group: Not_A_Label}}", "group"},
           {"plugins: {sandbox: {group: nodeagent}}", "uses the name blue-nodeagent"},
           {"plugins: {sandbox: {group: " + std::string(50, 'a') + "}}", "longer than 53"},
           {"groups: {a: {replica: 1}}", "replica"},
           {"plugins: {sandbox: {group: a, lease: {namespace: a, name: b}}, operator: {enabled: true, lease: "
            "{namespace: a, name: b}}}",
            "same group"},
           {"{replicas: 1, leaderElection: {enabled: false}, plugins: {sandbox: {previousGroup: a}}}",
            "two hosts would reconcile it"},
           {"leaderElection: {enabled: false}", "set replicas to 1"}}) {
    const Finished done = attempt(values);
    EXPECT_NE(done.status, 0) << values;
    EXPECT_THAT(done.err, HasSubstr(cause));
  }
}

TEST_F(Chart, ANamespaceScopedReleaseHasNothingClusterWide) {
  const Objects rendered = render("{cluster: {namespaces: [a, b]}, crds: {install: false}}");
  ASSERT_THAT(rendered, Not(IsEmpty()));
  for (const Json& object : rendered)
    EXPECT_TRUE(object["metadata"].contains("namespace")) << object["kind"].dump();
}

TEST_F(Chart, AnOptionalRoleIsBoundOnlyOnRequest) {
  const auto binding = testing::Contains(includes(yaml("roleRef: {name: blue-kubelet-stats}")));
  EXPECT_THAT(render("plugins: {pvcscaling: {enabled: true}}"), Not(binding));
  EXPECT_THAT(render("{plugins: {pvcscaling: {enabled: true}}, optionalRoles: [kubelet-stats]}"), binding);
}

TEST_F(Chart, TheServiceMonitorFindsTheMetricsPort) {
  EXPECT_TRUE(first_of(render("{}"), "ServiceMonitor").is_null());
  const Objects rendered = render("serviceMonitor: {enabled: true, labels: {team: infra}}");
  const Json monitor = first_of(rendered, "ServiceMonitor");
  const Json service = first_of(rendered, "Service");
  ASSERT_THAT(monitor,
              includes(yaml("{metadata: {labels: {team: infra}}, spec: {endpoints: [{path: /metrics}]}}")));
  EXPECT_THAT(service["metadata"]["labels"], includes(monitor["spec"]["selector"]["matchLabels"]));
  const auto ports = service["spec"]["ports"].items();
  EXPECT_THAT(
      Objects(ports.begin(), ports.end()),
      testing::Contains(includes({{"name", monitor["spec"]["endpoints"].item(0)["port"]}, {"port", 8080}})));
}

TEST_F(Chart, TheNodeAgentHasAnAccountOfItsOwnThatReadsOnlyNamedSecrets) {
  Objects agent = render(
      "nodeAgent: {enabled: true, secrets: [token], config: {secretName: osc, kubernetesVersion: '1.30'}}");
  const Json selected = first_of(agent, "Service")["spec"]["selector"];
  for (const Json& others : render("{}")) ASSERT_EQ(std::erase(agent, others), 1) << others["kind"].dump();

  const Finished checked = run_davit({"check", "--config", config_of(agent)});
  EXPECT_EQ(checked.status, 0) << checked;
  const Json pod = first_of(agent, "DaemonSet")["spec"]["template"];
  EXPECT_EQ(pod["spec"]["serviceAccountName"], first_of(agent, "ServiceAccount")["metadata"]["name"]);
  EXPECT_THAT(pod["metadata"]["labels"], Not(includes(selected)));
  EXPECT_THAT(
      grants(agent),
      testing::Each(testing::MatchesRegex(
          R"(\* (get|list|watch|patch) /nodes \*|default (create|patch) /events \*|kube-system (get|list|watch) /secrets (osc|token))")));
  EXPECT_EQ(grants(agent).size(), 12);
}

TEST_F(Chart, TheNodeAgentHasExactlyTheRbacRulesOfItsJobs) {
  const Json all = yaml(run_davit({"schema", "nodeagent"}).out)["properties"]["jobs"]["items"]["enum"];
  ASSERT_EQ(all.size(), 12);
  std::vector<Json> choices{all};
  for (const Json& job : all.items()) choices.push_back(Json::array({job}));
  for (const Json& jobs : choices) {
    const Objects agent = render(
        concat("nodeAgent: {enabled: true, secrets: [osc], config: {agentConfigDir: /a, jobs: ", jobs.dump(),
               "}}"),
        {"--show-only", "templates/node-agent.yaml", "--show-only", "templates/node-agent-rbac.yaml"});
    const Finished printed = run_davit({"manifests", "--config", config_of(agent), "--only", "rbac"});
    ASSERT_EQ(printed.status, 0) << printed;
    // The chart narrows two rules: Secrets by name, and Events to the namespace that those of a Node are in.
    std::set<std::string> needed;
    for (std::string grant : grants(config::read_yaml(printed.out, "davit manifests"))) {
      if (grant.ends_with(" /secrets *")) grant.replace(grant.size() - 1, 1, "osc");
      if (grant.ends_with(" /events *")) grant.replace(0, 1, "default");
      needed.insert(grant);
    }
    EXPECT_EQ(grants(agent), needed) << jobs.dump();
  }
}

// Returns the objects of one group, or with no name those of the main host.
Objects of_group(Objects objects, std::string_view group) {
  std::erase_if(objects, [&](const Json& object) {
    return object["metadata"]["labels"]["davit/group"].as_string() != group;
  });
  return objects;
}

TEST_F(Chart, AGroupHasObjectsOfItsOwnAndLeavesTheMainHostAsItWouldBeWithoutItsPlugin) {
  constexpr std::string_view shared =
      "networkPolicy: {enabled: true}\nadmission: {certSecret: tls}\nnodeSelector: {a: b}\n";
  const Objects rendered = render(concat(shared, R"(
plugins: {sidecar: {enabled: true, group: apart, config: {atomix: false}}}
groups: {apart: {replicas: 3, resources: {limits: {memory: 1Gi}}, admin: {port: 81}}})"));
  Objects main = of_group(rendered, "");
  for (Json& object : main) {
    if (object["kind"] == "ConfigMap") object.edit("metadata").erase("annotations");
  }
  EXPECT_TRUE(main == render(shared));

  const Objects group = of_group(rendered, "apart");
  EXPECT_THAT(group, testing::Each(includes(yaml("metadata: {name: blue-apart}"))));
  const Json deployment = first_of(group, "Deployment");
  EXPECT_THAT(deployment["metadata"]["labels"], includes(first_of(main, "Deployment")["metadata"]["labels"]));
  EXPECT_THAT(deployment["spec"], includes(yaml(R"(
      replicas: 3
      template:
        metadata: {labels: {davit/group: apart, app.kubernetes.io/instance: blue}}
        spec:
          serviceAccountName: blue-apart
          nodeSelector: {a: b}
          volumes: [{configMap: {name: blue-apart}}, {name: state}]
          containers: [{name: davit, resources: {limits: {memory: 1Gi}, requests: null}, ports: [{containerPort: 81}, {}]}])")));

  const auto selectors = [](const Objects& objects) {
    return Objects{first_of(objects, "Deployment")["spec"]["selector"]["matchLabels"],
                   first_of(objects, "Service")["spec"]["selector"],
                   first_of(objects, "PodDisruptionBudget")["spec"]["selector"]["matchLabels"],
                   first_of(objects, "NetworkPolicy")["spec"]["podSelector"]["matchLabels"]};
  };
  const auto pod_labels = [](const Objects& objects) {
    return first_of(objects, "Deployment")["spec"]["template"]["metadata"]["labels"];
  };
  for (const Json& selector : selectors(main)) EXPECT_THAT(pod_labels(group), Not(includes(selector)));
  for (const Json& selector : selectors(group)) {
    EXPECT_THAT(pod_labels(group), includes(selector));
    EXPECT_THAT(pod_labels(main), Not(includes(selector)));
  }
}

TEST_F(Chart, ADisabledPluginKeepsOnlyTheRulesToReleaseItsLeaseAndRestoreItsConversion) {
  const Objects rendered = render(
      "plugins: {sandbox: {enabled: false, group: a, config: {v1alpha1: true}, lease: {namespace: old, name: "
      "lock}}}");
  const Objects group = of_group(rendered, "a");
  std::set<std::string> granted = grants(group);
  std::erase_if(granted,
                [](const std::string& grant) { return grant.ends_with("webhookconfigurations blue-a"); });
  EXPECT_THAT(granted,
              testing::ElementsAre(
                  "* get apiextensions.k8s.io/customresourcedefinitions sandboxes.agents.x-k8s.io",
                  "* list apiextensions.k8s.io/customresourcedefinitions *",
                  "* patch apiextensions.k8s.io/customresourcedefinitions sandboxes.agents.x-k8s.io",
                  "old get coordination.k8s.io/leases lock", "old update coordination.k8s.io/leases lock"));
  EXPECT_THAT(yaml(first_of(group, "ConfigMap")["data"]["config.yaml"].as_string()),
              includes(yaml("plugins: {sandbox: {enabled: false, lease: {name: lock}}}")));
}

class PrintedValues : public Chart {
 protected:
  [[nodiscard]] Finished print(std::string_view plugins, std::vector<std::string> flags) const {
    const std::string config =
        directory.write("own.yaml", concat("{version: 1, pluginPath: [", quote(build_path("tests/plugins")),
                                           "], plugins: ", plugins, "}"));
    flags.insert(flags.begin(), {"manifests", "--only", "values", "--config", config});
    return run_davit(std::move(flags));
  }
};

// These two plugins have namespaced, cluster-wide and optional rules, CRDs, a conversion and a webhook.
TEST_F(PrintedValues, GiveAPluginFromAnotherImageWhatItWouldGetInDavitsOwn) {
  constexpr std::string_view plugins =
      R"({sandbox: {config: {extensions: true, v1alpha1: true}, lease: {namespace: a, name: b}},
      pvcscaling: {enabled: true, rights: [{verbs: [get], nonResourceURLs: [/version]}]}})";
  const Finished printed =
      print(plugins, {"--image", "mine", "--plugin", "sandbox", "--plugin", "pvcscaling"});
  ASSERT_EQ(printed.status, 0) << printed.err;
  const auto crds_of = [](const Objects& objects) {
    Json crds;
    for (const Json& object : objects) {
      if (object["kind"] == "CustomResourceDefinition")
        crds.set(object["metadata"]["name"].as_string(), object);
    }
    return crds;
  };
  for (const std::string scope : {"optionalRoles={kubelet-stats}", "cluster.namespaces={c}"}) {
    const Objects own = render(concat("plugins: ", plugins), {"--set", scope});
    const Objects imported = render(printed.out, {"--set", scope});
    EXPECT_THAT(beyond(grants(own), grants(imported)), IsEmpty());
    EXPECT_THAT(beyond(grants(imported), grants(own)), testing::Each(HasSubstr("webhookconfigurations ")));
    EXPECT_EQ(crds_of(imported).size(), 5);
    EXPECT_TRUE(crds_of(imported) == crds_of(own));
  }
}

TEST_F(PrintedValues, ReadASecretSettingFromTheNamedSecretAndNeverShowIt) {
  constexpr std::string_view plugins =
      "{sandbox: {}, newer: {config: {token: open-sesame, onLeading: 1.30}}}";
  const std::string printed = print(plugins, {"--image", "mine", "--secret", "tokens"}).out;
  EXPECT_THAT(printed, testing::AllOf(HasSubstr("these keys: token\n"), Not(HasSubstr("sesame")),
                                      Not(HasSubstr("sandbox"))));
  const Objects rendered = render(printed);
  EXPECT_EQ(
      yaml(first_of(rendered, "ConfigMap")["data"]["config.yaml"].as_string())["plugins"]["newer"]["config"],
      yaml("{onLeading: '1.30', token: {valueFrom: {file: /etc/davit-secrets/newer/token}}}"));
  EXPECT_THAT(first_of(rendered, "Deployment")["spec"]["template"]["spec"], includes(yaml(R"(
      volumes: [{}, {}, {}, {name: secret-newer, secret: {secretName: tokens}}]
      containers: [{volumeMounts: [{}, {}, {}, {name: secret-newer, mountPath: /etc/davit-secrets/newer}]}])")));

  EXPECT_THAT(attempt(print(plugins, {"--image", "mine"}).out).err,
              HasSubstr("plugins.newer.secret: name the Secret"));
  EXPECT_THAT(attempt(print(plugins, {}).out).err, HasSubstr("name the image"));
}

TEST_F(PrintedValues, KeepARuleForOneNamespaceInThatNamespace) {
  const Finished printed =
      print("{nodeagent: {config: {secretName: a, kubernetesVersion: '1.30', hostName: a}}}",
            {"--image", "mine", "--plugin", "nodeagent"});
  EXPECT_THAT(grants(render(printed.out)), testing::AllOf(testing::Contains("kube-system list /secrets *"),
                                                          Not(testing::Contains("* list /secrets *"))));
}

TEST_F(PrintedValues, AreRefusedForWrongUsage) {
  EXPECT_THAT(print("{sandbox: {}}", {}).err, HasSubstr("name one with --plugin"));
  EXPECT_THAT(print("{newer: {}}", {"--plugin", "older"}).err,
              HasSubstr(R"(does not enable the plugin "older")"));
  EXPECT_THAT(print("{newer: {}}", {"--secret", "A B"}).err, HasSubstr("not a valid name for a Secret"));
  EXPECT_THAT(print("{newer: {}}", {"--only", "crds"}).err, HasSubstr("takes no other part"));
  EXPECT_THAT(run_davit({"manifests", "--image", "mine"}).err, HasSubstr("need --only values"));
}

struct Install {
  std::string name;
  std::string values;
  /// The group whose host is checked. If it is empty, the main host is.
  std::string group;
};

std::ostream& operator<<(std::ostream& stream, const Install& install) {
  return stream << install.name;
}

class Installs : public Chart, public testing::WithParamInterface<Install> {};

TEST_P(Installs, HaveAValidConfigAndTheRbacRulesAndCrdsThatItNeeds) {
  const Objects all = render(GetParam().values);
  const Objects rendered = of_group(all, GetParam().group);
  const std::string config = config_of(rendered);
  const Finished checked = run_davit({"check", "--config", config});
  ASSERT_EQ(checked.status, 0) << checked;

  const Objects needed =
      config::read_yaml(run_davit({"manifests", "--config", config}).out, "davit manifests");
  ASSERT_THAT(grants(needed), Not(IsEmpty()));
  EXPECT_THAT(beyond(grants(needed), grants(rendered)), IsEmpty());
  // The chart may add only rules that are needed after a plugin is disabled, or that it cannot know for a
  // plugin from another image.
  EXPECT_THAT(beyond(grants(rendered), grants(needed)),
              testing::Each(testing::ContainsRegex(
                  "webhookconfigurations |get .*/customresourcedefinitions |/leases ")));
  EXPECT_TRUE(first_of(all, "CustomResourceDefinition")["spec"] ==
              first_of(needed, "CustomResourceDefinition")["spec"]);
}

INSTANTIATE_TEST_SUITE_P(
    Chart, Installs,
    testing::Values(
        Install{"Default", "{}"}, Install{"V1alpha1", "plugins: {sandbox: {config: {v1alpha1: true}}}"},
        Install{"Extensions", "plugins: {sandbox: {config: {extensions: true}}}"},
        Install{"ExtensionsWithV1alpha1", "plugins: {sandbox: {config: {extensions: true, v1alpha1: true}}}"},
        Install{"Pvcscaling", "plugins: {sandbox: {enabled: false}, pvcscaling: {enabled: true}}"},
        Install{"Templates", "plugins: {sidecar: {enabled: true, config: {atomix: false}}}"},
        Install{"Atomix", "plugins: {sandbox: {enabled: false}, sidecar: {enabled: true}}"},
        Install{"Operator", "plugins: {sandbox: {enabled: false}, operator: {enabled: true}}"},
        Install{"OperatorThatDefinesKinds",
                "plugins: {operator: {enabled: true, config: {crdNamespaces: [a]}}}"},
        Install{"Router",
                "plugins: {sandbox: {enabled: false}, router: {enabled: true, config: {auth: rbac}}}",
                "router"},
        Install{"RouterInTheMainHost",
                "plugins: {router: {enabled: true, group: '', config: {auth: tokenReview}}}"},
        Install{"Confined", "cluster: {namespaces: [a, ops]}"},
        Install{"Selected", "cluster: {namespaceSelector: team=a}"},
        Install{"ConfinedWithV1alpha1",
                "{cluster: {namespaces: [a]}, plugins: {sandbox: {config: {v1alpha1: true}}}}"},
        Install{"OwnCertificate",
                "{admission: {certSecret: tls}, plugins: {sandbox: {config: {v1alpha1: true}}}}"},
        Install{"Leased",
                "plugins: {sandbox: {config: {v1alpha1: true}, lease: {namespace: old, name: lock}}, "
                "operator: {enabled: true}}"},
        Install{"MovingIn", "plugins: {sandbox: {config: {v1alpha1: true}, group: a, previousGroup: ''}}",
                "a"},
        Install{"MovingOut",
                "plugins: {sandbox: {enabled: false}, pvcscaling: {enabled: true, previousGroup: a}}", "a"},
        Install{"EverySetting", R"(
            cluster: {maxWritesInFlight: 1000}
            log: {level: debug, format: json}
            leaderElection: {leaseDuration: 1m, renewDeadline: 30s, retryPeriod: 1.5s}
            plugins:
              sandbox:
                config: {clusterDomain: corp.example, workers: 7}
                rights: [{verbs: [get], nonResourceURLs: [/version]}])"},
        Install{"AnotherImagesWebhook",
                "plugins: {sandbox: {enabled: false}, owner: {image: mine, webhooks: true}}"},
        Install{"AnotherImagesController", R"(
            plugins:
              stamp:
                image: mine
                rights: [{apiGroups: [""], resources: [configmaps], verbs: [get, list, watch, patch]}])"}),
    testing::PrintToStringParamName());

}  // namespace
}  // namespace davit::test
