// Runs every plugin but the router under random changes and faults. The environment variables FAULTS, SEED
// and HTTP2 choose the run.

#include "faulty_tcp_proxy.hpp"
#include "support/faulty_http_proxy.hpp"
#include "workload.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <iostream>
#include <list>

namespace davit::test {
namespace {

// After repeated failures a watch backs off for up to a minute, and a request can take as long to time out.
constexpr auto time_to_settle = 4min;

std::uint64_t setting(const char* name, std::uint64_t fallback) {
  const char* const text = std::getenv(name);
  return text && *text != '\0' ? std::stoull(text) : fallback;
}

// Runs an action repeatedly and ignores its errors, which are normal while faults are being injected.
std::jthread keep_doing(std::chrono::milliseconds pause, std::function<void()> action) {
  return std::jthread([pause, action = std::move(action)](const std::stop_token& stop) {
    while (os::CancelScope(stop).sleep(pause)) {
      try {
        action();
      } catch (const Error&) {
        continue;
      }
    }
  });
}

std::uint16_t port_of(const std::string& url) {
  return static_cast<std::uint16_t>(std::stoul(url.substr(url.rfind(':') + 1)));
}

// One host. Its requests pass through a TCP proxy that breaks connections, and then an HTTP proxy that
// replaces responses. That one speaks only HTTP/1.1, so a host that is to watch over HTTP/2 bypasses it.
struct Member {
  Member(ControlPlane& cluster, const HostOptions& options, bool http2)
      : proxy(cluster, options.ns, std::string(options.config["name"].as_string())),
        tcp_proxy({http2 ? port_of(cluster.server()) : proxy.port()}),
        host(cluster, {.config = options.config,
                       .ns = options.ns,
                       .cluster = {{"server", tcp_proxy.url()}},
                       .wrapper = options.wrapper}) {}

  FaultyHttpProxy proxy;
  FaultyTcpProxy tcp_proxy;
  Host host;
};

class Chaos : public testing::Test {
 protected:
  void SetUp() override {
    for (const std::uint16_t port : ports) {
      Json config = yaml(R"(
        name: davit
        leaderElection: {leaseDuration: 4s, renewDeadline: 3s, retryPeriod: 500ms}
        plugins:
          sandbox: {config: {extensions: true}}
          pvcscaling: {}
          sidecar: {rights: [{apiGroups: [storage.example.com], resources: [toyprotocols], verbs: [list, watch, create]}]}
          operator: {config: {crdNamespaces: [default]}})");
      config.set("admission", admission_on(port).set("url", service.url()));
      members.emplace_back(cluster, HostOptions{.config = config, .ns = home}, setting("HTTP2", 0) != 0);
    }
    const Json agent{{"secretName", "chaos"},
                     {"kubernetesVersion", "1.34.3"},
                     {"hostName", "chaos"},
                     {"root", machine.root()},
                     {"systemdAddress", concat("unix:path=", machine.root(), "/run/systemd/private")}};
    members.emplace_back(
        cluster,
        HostOptions{.config = {{"name", "agent"}, {"plugins", {{"nodeagent", {{"config", agent}}}}}},
                    .ns = cluster.fresh_namespace(),
                    .wrapper = machine.entrance()},
        true);
    ASSERT_TRUE(eventually(
        [&] {
          revive();
          workload.prepare();
          return true;
        },
        true, time_to_settle));
    DAVIT_REQUIRE(cluster.start_controller_manager("garbagecollector,pvc-protection"),
                  "kube-controller-manager is not installed");
  }

  // Restarts a host that has exited, as the kubelet would. A host may exit only because it was killed or lost
  // its Lease.
  void revive() {
    for (Member& member : members) {
      const auto status = member.host.process().wait({});
      if (!status) continue;
      const bool deposed = *status == 1 && member.host.log().find("lost leadership") != std::string::npos;
      EXPECT_TRUE(deposed || *status == 128 + SIGKILL || *status == 0)
          << "a host ended with status " << *status;
      member.host.start();
    }
  }

  void pass(std::chrono::milliseconds time) {
    const os::CancelScope scope = os::CancelScope().within(time);
    while (scope.sleep(100ms)) revive();
  }

  Member& anyone() {
    return *std::next(members.begin(), static_cast<std::ptrdiff_t>(random.below(members.size())));
  }
  Member& leader() {
    return members.front().host.metric("leader_election_master_status") == 1 ? members.front()
                                                                             : *std::next(members.begin());
  }
  std::chrono::milliseconds a_while() { return std::chrono::milliseconds(500 + random.below(6000)); }

  void spoil(Member& member, FaultyTcpProxy::State state) {
    member.tcp_proxy.set(state);
    pass(a_while());
    member.tcp_proxy.set(FaultyTcpProxy::State::Sound);
  }

  std::string a_resource() {
    constexpr std::array watched{
        "sandboxes", "sandboxclaims", "sandboxwarmpools", "pods",   "persistentvolumeclaims",
        "plays",     "jobs",          "greetings",        "agents", "primitives"};
    return watched.at(random.below(watched.size()));
  }

  void make_a_watch_late(Member& member) {
    member.proxy.hold_watches(true, a_resource());
    pass(a_while());
    member.proxy.hold_watches(false);
  }

  void fail_over_to_a_late_standby() {
    Member& old = leader();
    Member& standby = &old == &members.front() ? *std::next(members.begin()) : members.front();
    standby.proxy.hold_watches(true, random.below(2) == 0 ? "sandboxes" : a_resource());
    pass(a_while());
    old.host.stop();
    pass(3s);
    standby.proxy.hold_watches(false);
  }

  // The connections are closed so that watches get the error pages too.
  void answer_with_error_pages(Member& member) {
    const int code = std::array{404, 404, 502, 503}.at(random.below(4));
    member.proxy.intercept([](const Received& request) { return request.number % 3 == 0; },
                           [code](Exchange& exchange) {
                             exchange.reply(code, "<html>error</html>", {{"Content-Type", "text/html"}});
                           });
    member.tcp_proxy.cut();
    pass(a_while());
    member.proxy.intercept({}, {});
  }

  void pause_the_leader() {
    const Process& process = leader().host.process();
    process.signal(SIGSTOP);
    pass(a_while());
    process.signal(SIGCONT);
  }

  testing::AssertionResult settles() {
    return eventually(
        [&] {
          revive();
          return workload.unsettled();
        },
        IsEmpty(), time_to_settle);
  }

  // Waits until the hosts stop writing. Lease renewals and SubjectAccessReviews never stop, and Events may
  // come late, so those are ignored.
  testing::AssertionResult goes_quiet() {
    const auto writes = [&] {
      std::vector<std::string> all;
      for (const Member* member : {&members.front(), &members.back()}) {
        for (const Audited& request : member->host.requests()) {
          const bool routine = request.resource == "leases" || request.resource == "events" ||
                               request.resource == "subjectaccessreviews";
          if (request.is_write() && !routine && request.received > now() - 3s)
            all.push_back(testing::PrintToString(request));
        }
      }
      return all;
    };
    return eventually(
        [&] {
          pass(1s);
          return writes();
        },
        IsEmpty(), time_to_settle);
  }

  const std::uint64_t seed = setting("SEED", 1);
  Random random{seed};
  ControlPlane& cluster = ControlPlane::shared();
  const std::string home = cluster.fresh_namespace();
  Machine machine;
  Workload workload{cluster, machine, seed};
  const std::vector<std::uint16_t> ports{free_port(), free_port()};
  FaultyTcpProxy service{ports};
  /// The members are two replicas and the node agent.
  std::list<Member> members;

  const std::vector<std::pair<std::string_view, std::function<void()>>> faults{
      {"restart the API server", [this] { cluster.restart_api_server(); }},
      {"compact etcd", [this] { cluster.compact_etcd(); }},
      {"kill the leader", [this] { leader().host.stop(SIGKILL); }},
      {"kill a host", [this] { anyone().host.stop(SIGKILL); }},
      {"stop a host", [this] { anyone().host.stop(); }},
      {"pause the leader", [this] { pause_the_leader(); }},
      {"cut connections", [this] { anyone().tcp_proxy.cut(); }},
      {"delay connections", [this] { spoil(anyone(), FaultyTcpProxy::State::Slow); }},
      {"lose the leader's answers", [this] { spoil(leader(), FaultyTcpProxy::State::Deaf); }},
      {"blackhole connections", [this] { spoil(anyone(), FaultyTcpProxy::State::Blackhole); }},
      {"make one of the leader's watches late", [this] { make_a_watch_late(leader()); }},
      {"fail over to a standby with a late watch", [this] { fail_over_to_a_late_standby(); }},
      {"answer the leader with a proxy's error pages", [this] { answer_with_error_pages(leader()); }},
  };
};

TEST_F(Chaos, EveryObjectConvergesAndNothingHappensTwice) {
  const std::jthread kubelet = keep_doing(300ms, [&] { workload.simulate_cluster(); });
  const std::uint64_t total = setting("FAULTS", faults.size());
  std::atomic<int> changes = 0;

  // A round has each kind of fault once, in a random order.
  for (std::uint64_t made = 0; made < total && !HasFailure();) {
    {
      const std::jthread users = keep_doing(100ms, [&] {
        workload.change_something();
        ++changes;
      });
      for (auto left = faults; !left.empty() && made < total; ++made) {
        const auto fault = left.begin() + static_cast<std::ptrdiff_t>(random.below(left.size()));
        pass(std::chrono::milliseconds(500 + random.below(2000)));
        std::cout << fault->first << '\n';
        fault->second();
        left.erase(fault);
      }
    }
    const os::Instant began = os::Clock::now();
    EXPECT_TRUE(settles());
    const auto took = std::chrono::ceil<std::chrono::seconds>(os::Clock::now() - began);
    EXPECT_TRUE(goes_quiet());
    EXPECT_THAT(workload.violations(members.front().host.requests()), IsEmpty());
    std::cout << "== seed " << seed << ": " << made << " faults, " << changes << " changes; settled in "
              << took.count() << " s\n"
              << std::flush;
  }
  EXPECT_GT(changes, 0);
}

}  // namespace
}  // namespace davit::test
