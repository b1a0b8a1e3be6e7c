#include "sandbox/router/route.hpp"

#include <davit/patch.hpp>
#include <davit/testing/checks.hpp>

namespace sandbox::router {
namespace {

using davit::test::yaml;

davit::Json sandbox_with(std::string_view patch = "{}") {
  return davit::apply_merge_patch(yaml("metadata: {namespace: team, name: s, uid: su, generation: 1}"),
                                  yaml(patch));
}

davit::Json pod_with(std::string_view patch = "{}") {
  return davit::apply_merge_patch(yaml(R"(
      metadata: {namespace: team, name: p, uid: pu, ownerReferences: [{controller: true, uid: su}]}
      status: {phase: Running, podIPs: [{ip: '2001:db8::1'}, {ip: 192.0.2.1}], conditions: [{type: Ready, status: 'True'}]})"),
                                  yaml(patch));
}

Route route_with(std::string_view sandbox, std::string_view pod) {
  return route_of(sandbox_with(sandbox), std::array{pod_with(pod)});
}

TEST(Route, LeadsToThePodsFirstAddressWhateverTheSandboxsStatusSays) {
  const Route route = route_with("status: {podIPs: [192.0.2.9]}", "{}");
  EXPECT_EQ(route.availability, Availability::Ready);
  EXPECT_EQ(route.backend, (Backend{"pu", "2001:db8::1"}));
}

TEST(Route, IsUnavailableForASandboxThatMustNotBeReached) {
  EXPECT_EQ(route_of({}, std::array{pod_with()}).availability, Availability::Unavailable);
  for (const std::string_view sandbox :
       {"metadata: {deletionTimestamp: '2030-01-01T00:00:00Z'}",
        "metadata: {labels: {agents.x-k8s.io/warm-pool-sandbox: x}}",
        "status: {conditions: [{type: Ready, reason: SandboxExpired}]}", "spec: {operatingMode: Suspended}",
        "{spec: {operatingMode: Suspended}, metadata: {annotations: {davit/suspended-by: idle}}}"})
    EXPECT_EQ(route_with(sandbox, "{}").availability, Availability::Unavailable) << sandbox;
}

TEST(Route, IsUnavailableForAPodThatMustNotBeReached) {
  for (const std::string_view pod :
       {"spec: {hostNetwork: true}", "status: {phase: Succeeded}", "status: {phase: Failed}"})
    EXPECT_EQ(route_with("{}", pod).availability, Availability::Unavailable) << pod;
  EXPECT_EQ(route_of(sandbox_with(), std::array{pod_with(), pod_with("metadata: {name: q}")}).availability,
            Availability::Unavailable);
}

TEST(Route, IsStartingUntilTheSandboxHasAReadyPodOfItsOwn) {
  for (const std::string_view pod :
       {"status: {conditions: []}", "status: {podIPs: []}", "metadata: {ownerReferences: []}",
        "metadata: {ownerReferences: [{uid: su}]}",
        "metadata: {ownerReferences: [{controller: true, uid: x}]}", "metadata: {namespace: other}",
        "metadata: {deletionTimestamp: '2030-01-01T00:00:00Z'}"}) {
    const Route route = route_with("{}", pod);
    EXPECT_EQ(route.availability, Availability::Starting) << pod;
    EXPECT_EQ(route.backend, Backend()) << pod;
  }
  EXPECT_EQ(
      route_with("metadata: {annotations: {davit/pod-failure-policy: Recreate}}", "status: {phase: Failed}")
          .availability,
      Availability::Starting);
}

TEST(Route, ASleepingSandboxHasNoBackendEvenWhileItsPodIsReady) {
  const Route route = route_with(R"(
      spec: {operatingMode: Suspended}
      metadata: {annotations: {davit/suspended-by: idle, davit/suspended-at: '2030-01-01T00:00:00Z'}})",
                                 "{}");
  EXPECT_EQ(route.availability, Availability::Asleep);
  EXPECT_EQ(route.backend, Backend());
}

TEST(Route, AConfirmationOutlastsOnlyChangesThatKeepTheDestination) {
  const Route route = route_with("{}", "{}");
  EXPECT_TRUE(is_same_destination(route, route_with("metadata: {labels: {a: b}}", "{}")));
  EXPECT_FALSE(is_same_destination(route, route_with("metadata: {generation: 3}", "{}")));
  EXPECT_FALSE(is_same_destination(route, route_with("{}", "metadata: {uid: next}")));
  EXPECT_FALSE(is_same_destination(route, route_with("{}", "status: {podIPs: [{ip: 192.0.2.2}]}")));
}

}  // namespace
}  // namespace sandbox::router
