#include "admission/registration.hpp"
#include "admission/claim.hpp"
#include "admission/steward.hpp"

#include <davit/testing/checks.hpp>
#include <davit/text.hpp>

namespace davit::admission {
namespace {

using namespace std::chrono_literals;
using test::includes;
using test::yaml;

Registration with_hook(std::string_view settings, bool mutating = true) {
  return {.host = "h",
          .own_namespace = "own",
          .service_namespace = "ns",
          .service_name = "svc",
          .webhooks = {{"a.example.com", "/a", mutating, yaml(settings)}}};
}

Json selector_of(const Registration& registration) {
  return webhook_configuration(registration, true, "")["webhooks"].item(0)["namespaceSelector"];
}

constexpr std::string_view on_pods = R"(rules: [{apiGroups: [""], resources: [pods]}])";

TEST(Configuration, SpellsOutTheDefaultsAndLeavesOutWhatIsEmpty) {
  const Registration registration = with_hook(R"(
    rules: [{apiGroups: [apps], resources: [deployments]}]
    timeoutSeconds: 3
    matchPolicy: null
    matchConditions: []
    reinvocationPolicy: IfNeeded
    objectSelector: {matchLabels: {}, matchExpressions: [{key: k, operator: Exists, values: []}]})",
                                              false);
  EXPECT_EQ(webhook_configuration(registration, false, "pem"), yaml(R"(
    apiVersion: admissionregistration.k8s.io/v1
    kind: ValidatingWebhookConfiguration
    metadata: {name: h, labels: {davit/host: h}}
    webhooks:
      - name: a.example.com
        admissionReviewVersions: [v1]
        clientConfig: {caBundle: cGVt, service: {namespace: ns, name: svc, path: /a, port: 443}}
        rules: [{apiGroups: [apps], resources: [deployments], scope: "*"}]
        failurePolicy: Fail
        matchPolicy: Equivalent
        sideEffects: None
        timeoutSeconds: 3
        namespaceSelector: {}
        objectSelector: {matchExpressions: [{key: k, operator: Exists}]})"));
  EXPECT_TRUE(webhook_configuration(registration, true, "pem").is_null());
}

TEST(Configuration, KeepsTheDeclaredOrder) {
  Registration registration = with_hook(on_pods);
  registration.webhooks.insert(registration.webhooks.begin(), {"z.example.com", "/z", true, {}});
  EXPECT_THAT(webhook_configuration(registration, true, ""),
              includes(yaml("webhooks: [{name: z.example.com}, {name: a.example.com}]")));
}

TEST(Configuration, SparesNamespacesOnlyFromHooksThatCouldStopTheHostFromStarting) {
  const auto spares = [](std::string_view rule) {
    return !selector_of(with_hook(concat("rules: [{", rule, "}]"))).empty();
  };
  for (const char* rule :
       {R"(apiGroups: [""], resources: [configmaps, pods])", R"(apiGroups: [""], resources: [secrets])",
        R"(apiGroups: [""], resources: [pods/binding])", R"(apiGroups: [""], resources: ["pods/*"])",
        R"(apiGroups: [coordination.k8s.io], resources: ["*"])", R"(apiGroups: ["*"], resources: [leases])",
        R"(apiGroups: ["*"], resources: ["*/*"])"}) {
    EXPECT_TRUE(spares(rule)) << rule;
  }
  for (const char* rule :
       {R"(apiGroups: [""], resources: [configmaps, ""])", R"(apiGroups: [""], resources: [pods/exec])",
        R"(apiGroups: [metrics.k8s.io], resources: [pods])", R"(apiGroups: [apps], resources: ["*"])",
        R"(apiGroups: ["*"], resources: ["*"], scope: Cluster)"}) {
    EXPECT_FALSE(spares(rule)) << rule;
  }
}

TEST(Configuration, AddsToThePluginsOwnNamespaceSelector) {
  Registration registration = with_hook(concat(on_pods, R"(
namespaceSelector: {matchLabels: {a: b}, matchExpressions: [{key: k, operator: Exists}]})"));
  registration.namespaces = {"two", "one"};
  EXPECT_EQ(selector_of(registration), yaml(R"(
    matchLabels: {a: b}
    matchExpressions:
      - {key: k, operator: Exists}
      - {key: kubernetes.io/metadata.name, operator: NotIn, values: [kube-system, own]}
      - {key: kubernetes.io/metadata.name, operator: In, values: [one, two]})"));
}

TEST(Configuration, WithAUrlTheHostsOwnNamespaceIsNotSpared) {
  Registration registration = with_hook(on_pods);
  EXPECT_EQ(server_name(registration), "svc.ns.svc");
  registration.url = "https://[::1]:9443/hooks";
  EXPECT_EQ(server_name(registration), "::1");
  EXPECT_THAT(selector_of(registration), includes(yaml("matchExpressions: [{values: [kube-system]}]")));
  EXPECT_EQ(conversion_settings(registration, ""), yaml(R"(
    strategy: Webhook
    webhook: {conversionReviewVersions: [v1], clientConfig: {url: "https://[::1]:9443/hooks/convert"}})"));
}

TEST(StewardRights, AreOnlyThoseThatTheOptionsNeed) {
  const Registration registration = with_hook(on_pods);
  EXPECT_EQ(steward_rights(registration, {}).in_own_namespace, yaml(R"(
    - {apiGroups: [""], resources: [secrets], verbs: [create]}
    - {apiGroups: [""], resources: [secrets], verbs: [get, list, watch, update], resourceNames: [h-webhook-tls]})"));
  EXPECT_THAT(steward_rights(registration, {}).in_cluster, includes(yaml(R"(
    - {resources: [mutatingwebhookconfigurations], verbs: [create]}
    - {resources: [mutatingwebhookconfigurations], verbs: [list, watch, update], resourceNames: [h]}
    - {resources: [validatingwebhookconfigurations], verbs: [list, watch, update, delete], resourceNames: [h]})")));
  EXPECT_EQ(steward_rights(registration, {.cert_dir = "/tls"}).in_own_namespace, Json::array());
  EXPECT_EQ(steward_rights(registration, {.registers = false}).in_cluster, Json::array());
  EXPECT_EQ(steward_rights({.host = "h"}, {}).in_own_namespace, Json::array());
  EXPECT_EQ(steward_rights({.host = "h"}, {}).in_cluster, Json::array());
}

TEST(Claim, IsBeatenOnlyByOtherContentFromALaterProcessOfTheSameHost) {
  const Time start = parse_time("2030-01-01T00:00:00Z");
  const Registration ours = with_hook(on_pods);
  Registration other = with_hook(on_pods, false);
  const auto beats = [&](const Registration& theirs, Time at) {
    Json object;
    Claim(theirs, at).stamp(object);
    return Claim(ours, start).is_beaten_on(object);
  };
  EXPECT_TRUE(beats(other, start + 1us));
  EXPECT_FALSE(beats(other, start - 1us));
  EXPECT_FALSE(beats(ours, start + 1h));
  other.host = "another";
  EXPECT_FALSE(beats(other, start + 1h));
  EXPECT_FALSE(Claim(ours, start).is_beaten_on(yaml("metadata: {annotations: {davit/claim: h}}")));
}

TEST(Challenge, SucceedsOnlyWhenItGoesUnanswered) {
  const Claim winner(with_hook(on_pods), now());
  Json object;
  winner.stamp(object);
  const Json unchallenged = object;
  const os::Instant start = os::Clock::now();
  Challenge challenge(30s);

  EXPECT_FALSE(challenge.press(object, start));
  EXPECT_FALSE(challenge.press(object, start + 29s));
  EXPECT_EQ(object, unchallenged);
  EXPECT_FALSE(challenge.press(object, start + 30s));
  EXPECT_NE(object, unchallenged);
  winner.stamp(object);
  EXPECT_FALSE(challenge.press(object, start + 70s));
  EXPECT_EQ(object, unchallenged);

  EXPECT_FALSE(challenge.press(object, start + 100s));
  EXPECT_FALSE(challenge.press(object, start + 101s));
  EXPECT_FALSE(challenge.press(object, start + 130s));
  EXPECT_TRUE(challenge.press(object, start + 131s));
}

TEST(StewardTiming, HasTheDocumentedDefaults) {
  const StewardTiming timing;
  EXPECT_EQ(timing.read_files, 10s);
  EXPECT_EQ(timing.check_secret, 12h);
  EXPECT_EQ(timing.linger, 5min);
  EXPECT_EQ(timing.challenge, 30s);
  EXPECT_EQ(timing.respect_removal, 10min);
}

}  // namespace
}  // namespace davit::admission
