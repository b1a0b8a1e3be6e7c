// Tests a plugin whose controllers need the Lease of another program.

#include "leaderelection/plugin_lease.hpp"
#include "api/discovery.hpp"
#include "api/write_limiter.hpp"
#include "bridge/lease_fence.hpp"
#include "cache/informer_factory.hpp"
#include "client/object_client.hpp"
#include "events/event_recorder.hpp"
#include "fixture.hpp"
#include "manager/live_client.hpp"
#include "support/admin_client.hpp"
#include "support/faulty_http_proxy.hpp"
#include "support/paths.hpp"

#include <davit/time.hpp>

#include <algorithm>
#include <future>

namespace davit::test {
namespace {

using namespace std::chrono_literals;
using testing::AllOf;
using testing::Ge;
using testing::Gt;
using testing::HasSubstr;
using testing::Not;

constexpr auto renew_deadline = 4s;

class PluginLease : public HostTest {
 protected:
  // The plugin `scripted` needs the Lease, and `stamp` needs the host's own.
  [[nodiscard]] HostOptions leased(std::string_view changes = "{}") const {
    HostOptions options = scripted_host(R"(
        leaderElection: {leaseDuration: 30s, renewDeadline: 4s, retryPeriod: 200ms}
        plugins: {stamp: {}})");
    options.config.edit("plugins").edit("scripted").set("lease", lease_name());
    options.config = apply_merge_patch(options.config, yaml(changes));
    return options;
  }

  [[nodiscard]] Json lease_name() const { return {{"namespace", their_ns}, {"name", "old.example.com"}}; }
  [[nodiscard]] std::string their_lease() const {
    return concat("/apis/coordination.k8s.io/v1/namespaces/", their_ns, "/leases/old.example.com");
  }
  std::string holder() {
    return std::string(cluster.get(their_lease())["spec"]["holderIdentity"].as_string());
  }

  // Creates or overwrites the Lease. It outlasts the test, and an empty holder makes it free.
  void give_lease_to(std::string_view holder) {
    cluster.apply({{"apiVersion", "coordination.k8s.io/v1"},
                   {"kind", "Lease"},
                   {"metadata", lease_name()},
                   {"spec", {{"holderIdentity", holder}, {"leaseDurationSeconds", 3600}}}});
  }

  // Starts kube-controller-manager, which competes for the Lease with client-go's elector.
  [[nodiscard]] std::unique_ptr<Process> start_old_operator() const {
    const Finished found =
        run({{source_path("scripts/kubernetes-programs"), "--installed", "kube-controller-manager"}});
    must(satisfies(found, testing::Field(&Finished::status, 0)));
    return std::make_unique<Process>(Command{
        {concat(trim(found.out), "/kube-controller-manager"), "--kubeconfig", cluster.admin_kubeconfig(),
         "--secure-port=0", "--controllers=ttl", "--leader-elect-resource-namespace", their_ns,
         "--leader-elect-resource-name=old.example.com", "--leader-elect-lease-duration=5s",
         "--leader-elect-renew-deadline=4s", "--leader-elect-retry-period=500ms"}});
  }

  testing::AssertionResult is_stamped(std::string_view name) {
    return eventually([&] { return cluster.get(maps(name))["metadata"]["labels"]["seen"]; }, "true");
  }

  static testing::AssertionResult shows_lease(const Host& host, const Json& part) {
    return eventually([&] { return status_of(host)["leases"].item(0); }, includes(part));
  }

  static std::vector<Time> writes_of_scripted(const Host& host) {
    std::vector<Time> times;
    for (const Audited& request : host.requests()) {
      if (request.is_write() && request.uri.find("fieldManager=scripted") != std::string::npos)
        times.push_back(request.received);
    }
    return times;
  }

  const std::string their_ns = cluster.fresh_namespace();
};

TEST_F(PluginLease, StandsByWhileClientGoHoldsItAndTakesOverWhenThatStops) {
  auto old_operator = start_old_operator();
  ASSERT_TRUE(eventually([&] { return holder(); }, Not("")));
  const std::string theirs = holder();
  const Host host(cluster, leased());
  trigger("event");
  trigger("write-for-ever");
  EXPECT_TRUE(is_stamped("event"));
  EXPECT_TRUE(shows_lease(host, lease_name()
                                    .set("plugin", "scripted")
                                    .set("holder", theirs)
                                    .set("held", false)
                                    .set("problem", nullptr)));
  EXPECT_EQ(awaited_by(host, "scripted"),
            concat("the Lease ", their_ns, "/old.example.com, which ", theirs, " holds"));
  EXPECT_TRUE(eventually([&] { return host.metric("davit_controller_blocked"); }, 0));
  EXPECT_EQ(status_of(host)["leader"], cluster.get(lease_path())["spec"]["holderIdentity"]);
  // This is longer than the Lease's duration.
  EXPECT_TRUE(consistently([&] { return holder(); }, theirs, 6s));
  EXPECT_THAT(writes_of_scripted(host), testing::IsEmpty());
  EXPECT_EQ(host.writes_to("events"), 0);

  old_operator.reset();
  ASSERT_TRUE(eventually([&] { return writes_of_scripted(host).size(); }, Gt(0U)));
  EXPECT_TRUE(eventually([&] { return host.writes_to("events"); }, Gt(0)));
  EXPECT_TRUE(shows_lease(host, {{"holder", holder()}, {"held", true}}));
  EXPECT_THAT(cluster.get(their_lease()),
              includes(yaml("{metadata: {labels: null, annotations: null, ownerReferences: null}, spec: "
                            "{leaseTransitions: 1}}")));
}

TEST_F(PluginLease, IsKeptThroughAReloadAndGoesToClientGoWhenThePluginIsDisabled) {
  give_lease_to("");
  const Host host(cluster, leased());
  ASSERT_TRUE(shows_lease(host, {{"held", true}}));
  const std::string ours = holder();
  const auto old_operator = start_old_operator();
  ASSERT_TRUE(
      eventually([&] { return lower_case(old_operator->err()); }, HasSubstr("attempting to acquire")));
  reload(host, "plugins: {scripted: {config: {everywhere: true}}}");
  EXPECT_THAT(cluster.get(their_lease())["spec"],
              includes({{"holderIdentity", ours}, {"leaseTransitions", 1}}));

  reload(host, "plugins: {scripted: {enabled: false}}");
  ASSERT_TRUE(eventually([&] { return holder(); }, AllOf(Not(""), Not(ours))));
  // client-go waits up to 2.2 retry periods between attempts. The rest is for a busy machine, and is far less
  // than the 30 s after which the Lease would have expired.
  Time released;
  for (const Audited& request : host.requests()) {
    if (request.is_write() && request.name == "old.example.com") released = request.received;
  }
  EXPECT_LT(parse_time(cluster.get(their_lease())["spec"]["acquireTime"].as_string()) - released,
            1100ms + 2s);
  EXPECT_EQ(status_of(host)["leases"], Json::array());
}

TEST_F(PluginLease, LosingItInABurstStopsOnlyThatPluginWhichThenStandsAgain) {
  give_lease_to("");
  for (int i = 0; i < 6; ++i) create_map(concat("busy-", i), yaml("data: {do: write-for-ever}"));
  const Host host(cluster, leased("cluster: {maxWritesInFlight: 1}"));
  ASSERT_TRUE(eventually([&] { return writes_of_scripted(host).size(); }, Ge(30U)));

  give_lease_to("usurper");
  const Time deadline =
      parse_time(cluster.get(their_lease())["spec"]["renewTime"].as_string()) + renew_deadline;
  ASSERT_TRUE(
      eventually([&] { return awaited_by(host, "scripted").dump(); }, HasSubstr("which usurper holds")));
  create_map("meanwhile");
  EXPECT_TRUE(is_stamped("meanwhile"));
  ASSERT_TRUE(eventually([] { return now(); }, Gt(deadline + 500ms)));
  const std::vector<Time> before = writes_of_scripted(host);
  EXPECT_LT(std::ranges::max(before), deadline);
  EXPECT_EQ(holder(), "usurper");

  give_lease_to("");
  EXPECT_TRUE(eventually([&] { return writes_of_scripted(host).size(); }, Gt(before.size())));
  EXPECT_TRUE(host.process().running());
}

TEST_F(PluginLease, AMissingOneBlocksThePluginAndIsNeverCreatedEvenWithoutLeaderElection) {
  Host host(cluster,
            leased("{leaderElection: {enabled: false}, plugins: {scripted: {config: {everywhere: true}}}}"));
  const auto blocked = [&] { return host.metric("davit_controller_blocked", {{"reason", "lease"}}); };
  const auto problem = [&] { return status_of(host)["leases"].item(0)["problem"].dump(); };
  trigger("read");
  EXPECT_TRUE(eventually(problem, HasSubstr("old.example.com does not exist")));
  EXPECT_EQ(blocked(), 1);
  EXPECT_THAT(awaited_by(host, "scripted").dump(), HasSubstr("missing"));
  EXPECT_TRUE(is_stamped("read"));
  EXPECT_THAT(host.log(), Not(HasSubstr("did read")));
  EXPECT_FALSE(status_of(host).contains("leader"));

  give_lease_to("");
  EXPECT_TRUE(logs(host, "did read"));
  EXPECT_EQ(blocked(), 0);
  cluster.remove(their_lease());
  EXPECT_TRUE(eventually(problem, HasSubstr("does not exist")));
  EXPECT_THAT(host.requests(), Not(testing::Contains(AllOf(testing::Field(&Audited::verb, "create"),
                                                           testing::Field(&Audited::resource, "leases")))));

  give_lease_to("");
  ASSERT_TRUE(shows_lease(host, {{"held", true}}));
  EXPECT_EQ(host.stop(), 0);
  EXPECT_EQ(holder(), "");
}

TEST_F(PluginLease, AStandbyReplicaNamesTheLeaderAndStillServesWebhooksThatWrite) {
  give_lease_to("");
  const Host leader(cluster, leased());
  ASSERT_TRUE(shows_lease(leader, {{"held", true}}));
  ASSERT_TRUE(eventually([&] { return status_of(leader)["leadership"]; }, "leader"));
  HostOptions options = leased();
  options.config.edit("plugins").edit("admitting").set("lease", lease_name());
  const Host standby(cluster, options);
  EXPECT_TRUE(shows_lease(standby, {{"holder", holder()}, {"held", false}}));
  EXPECT_TRUE(eventually([&] { return awaited_by(standby, "scripted"); }, "leadership"));
  EXPECT_TRUE(eventually([&] { return status_of(standby)["leader"]; }, status_of(leader)["leader"]));
  EXPECT_TRUE(eventually(
      [&] {
        return cluster.create(
            maps(),
            yaml("{metadata: {generateName: a}, data: {do: trace}}"))["metadata"]["annotations"]["a/b"];
      },
      "set"));
}

TEST_F(PluginLease, APlanNeitherNeedsNorTouchesIt) {
  give_lease_to("");
  const Json before = cluster.get(their_lease());
  create_map("unstamped");
  const Scratch directory;
  Json config = scripted_host("{version: 1, plugins: null}").config;
  config.edit("plugins").edit("stamp").set("lease", lease_name());
  const Finished planned =
      run_davit({"plan", "--plugin", "stamp", "--config", directory.write("config.yaml", config.dump()),
                 "--kubeconfig", cluster.admin_kubeconfig()});
  EXPECT_EQ(planned.status, 3) << planned;
  EXPECT_EQ(cluster.get(their_lease()), before);
}

TEST_F(PluginLease, AWrongEntryIsRejectedWithItsCause) {
  const Scratch directory;
  for (const auto& [entry, cause] : std::map<std::string, std::string>{
           {"lease: {name: a}", "plugins.sandbox.lease.namespace"},
           {"lease: {namespace: a, name: a/b}", "plugins.sandbox.lease.name"},
           {"lease: {namespace: default, name: davit}", "default/davit is the host's own"},
           {"movingTo: davit", "expected the name of another host"}}) {
    const std::string config = concat(
        "{version: 1, admin: {listen: '127.0.0.1:0'}, stateDir: state, plugins: {sandbox: {", entry, "}}}");
    const Finished done = run_davit({"run", "--config", directory.write("config.yaml", config),
                                     "--kubeconfig", cluster.admin_kubeconfig()});
    EXPECT_EQ(done.status, 2) << entry;
    EXPECT_THAT(done.err, HasSubstr(cause));
  }
}

// Nothing cancels these writes, so only the check before each attempt can stop them.
TEST_F(PluginLease, WritesAndEventsThatAreQueuedOrBeingRetriedAreNotSentOnceItIsLost) {
  give_lease_to("");
  api::Client lease_client = admin_client(cluster);
  const auto lease = std::make_shared<leaderelection::PluginLease>(
      lease_client,
      leaderelection::LeaderElector::Options{their_ns, "old.example.com", "us", 1h, 30min, 20ms}, ns);
  lease->compete();
  ASSERT_TRUE(lease->wait_until_held(os::CancelScope().within(default_patience)));

  // The first write is held until the Lease is lost, and is then told to try again.
  FaultyHttpProxy proxy(cluster);
  proxy.intercept([](const Received&) { return true; },
                  [&](Exchange& exchange) {
                    os::CancelScope(lease->lost()).sleep(default_patience);
                    exchange.reply(429, "{}", {{"Retry-After", "0"}});
                  });
  api::Client api({.server = proxy.url()}, {.max_writes_in_flight = 1, .retry_pause = 10ms});
  api::Discovery discovery(api);
  cache::InformerFactory caches(api, discovery);
  client::ObjectClient objects(api, discovery, caches);
  events::EventRecorder events(api, {.tries = 1});
  const std::atomic<bool> is_starting = false;
  const auto fenced = bridge::with_lease_fence(
      std::make_shared<manager::LiveClient>("p", api, objects, events), lease, is_starting);
  const auto write = [&] {
    return refusal(
        [&] {
          fenced->perform({"", "v1", "ConfigMap", "configmaps"},
                          {.verb = client::Operation::Verb::Create, .ns = ns, .body = "{}"}, {});
        },
        Code::Cancelled);
  };

  auto retried = std::async(std::launch::async, write);
  EXPECT_TRUE(eventually([&] { return proxy.requests().size(); }, 1U));
  auto queued = std::async(std::launch::async, write);
  EXPECT_TRUE(eventually([&] { return api.write_limiter().has_backlog({"p", ns}, os::Clock::now()); }));
  fenced->record_event({.object = {{"namespace", ns}, {"name", "a"}}, .source = "p", .reason = "Told"});
  give_lease_to("usurper");
  EXPECT_THAT(retried.get(), HasSubstr("does not hold the Lease"));
  EXPECT_THAT(queued.get(), HasSubstr("does not hold the Lease"));
  EXPECT_TRUE(events.flush(os::CancelScope().within(default_patience)));
  EXPECT_EQ(std::ranges::count(proxy.requests(), "POST", &Received::method), 1);
}

TEST_F(PluginLease, CrdsAreLeftAloneUntilItIsHeldAndTheirConversionIsRestoredWhenThePluginIsDisabled) {
  const auto conversion = [&] { return cluster.get(sandbox_crd)["spec"]["conversion"]; };
  const auto crd_writes = [](const Host& host) { return host.writes_to("customresourcedefinitions"); };
  give_lease_to("old-operator");
  HostOptions options = leased("plugins: {scripted: null, stamp: null, sandbox: {config: {v1alpha1: true}}}");
  options.config.edit("plugins").edit("sandbox").set("lease", lease_name());
  options.config.set("admission", admission_on(free_port()).set("shutdownDelay", "0s"));
  Host host(cluster, options);
  ASSERT_TRUE(eventually([&] { return host.fetch("/readyz").status; }, 200));
  EXPECT_TRUE(consistently([&] { return crd_writes(host); }, 0, 1s));

  Json crd = foreign_sandbox_crd();
  crd.edit("spec").set("conversion", yaml("{strategy: Webhook, webhook: {conversionReviewVersions: [v1]}}"));
  crd.edit("spec")
      .edit("conversion")
      .edit("webhook")
      .set("clientConfig", {{"url", concat("https://127.0.0.1:", free_port(), "/theirs")}});
  const Json theirs = cluster.apply(crd);
  EXPECT_TRUE(consistently([&] { return crd_writes(host); }, 0, 1s));

  const auto takes_over = [&] {
    return eventually([&] { return conversion()["webhook"]["clientConfig"]["url"].dump(); },
                      HasSubstr("/convert"));
  };
  give_lease_to("");
  ASSERT_TRUE(takes_over());
  EXPECT_TRUE(logs(host, "controller started"));
  reload(host, "plugins: {sandbox: {enabled: false}}");
  EXPECT_EQ(conversion(), theirs["spec"]["conversion"]);
  EXPECT_THAT(cluster.get(sandbox_crd)["metadata"],
              includes(yaml(
                  "{labels: null, annotations: {davit/converter: null, davit/replaced-conversion: null}}")));
  EXPECT_EQ(holder(), "");

  // A restart keeps the conversion, and a process that never ran the plugin restores it.
  reload(host, "plugins: {sandbox: {enabled: true}}");
  ASSERT_TRUE(takes_over());
  EXPECT_EQ(host.stop(), 0);
  EXPECT_NE(conversion(), theirs["spec"]["conversion"]);
  give_lease_to("a-pod_with-an-older-config_" + host.name());
  edit_config(host, "plugins: {sandbox: {enabled: false}}");
  host.start();
  EXPECT_TRUE(consistently(conversion, Not(theirs["spec"]["conversion"]), 1500ms));
  give_lease_to("");
  EXPECT_TRUE(eventually(conversion, theirs["spec"]["conversion"]));

  // A CRD that is missing is installed once the Lease is held.
  give_lease_to("old-operator");
  ASSERT_TRUE(delete_sandbox_crd(cluster));
  reload(host, "plugins: {sandbox: {enabled: true}}");
  give_lease_to("");
  EXPECT_TRUE(takes_over());
  EXPECT_TRUE(eventually([&] { return awaited_by(host, "sandbox"); }, Json()));
  host.stop();
  EXPECT_TRUE(delete_sandbox_crd(cluster));
}

}  // namespace
}  // namespace davit::test
