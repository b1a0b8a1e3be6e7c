// Tests that the plugin spends few requests on errors that a retry cannot fix, and no memory on unrelated
// Pods.

#include "integration/sandbox/fixture.hpp"

#include <davit/time.hpp>

#include <algorithm>
#include <future>
#include <map>
#include <optional>

namespace davit::test {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t sandbox_count = 100;
constexpr auto retry_interval = 30s;

// All the errors are set up before the first test, so that the tests share one wait for `retry_interval`.
class Limits : public testing::Test {
 protected:
  struct Scenarios {
    SandboxNamespace long_name;
    SandboxNamespace blocked;
    SandboxNamespace terminating;
    Time terminating_since;
    Time watch_until;
  };

  static const Scenarios& scenarios() {
    static const Scenarios prepared = set_up_scenarios();
    return prepared;
  }

 private:
  static Scenarios set_up_scenarios() {
    Scenarios scenarios;
    scenarios.long_name.create(std::string(64, 'a'), "service: true");

    scenarios.blocked.create_pod("a");
    scenarios.blocked.create("a");
    must(scenarios.blocked.reports("a", "Ready=False/ReconcilerError"));
    scenarios.blocked.finish_pod("a");

    // No namespace controller runs, so the namespace stays in Terminating and keeps its Sandboxes.
    const SandboxNamespace& terminating = scenarios.terminating;
    ControlPlane& cluster = terminating.cluster;
    for (std::size_t i = 0; i < sandbox_count; ++i) terminating.create(concat("box-", i));
    must(eventually([&] { return cluster.list(terminating.path("pods")).size(); }, sandbox_count));
    cluster.remove(concat("/api/v1/namespaces/", terminating.ns));
    must(eventually([&] { return rejects_new_objects(terminating); }));
    scenarios.terminating_since = now();
    cluster.remove(terminating.path("pods"));
    scenarios.watch_until = now() + retry_interval + 5s;
    return scenarios;
  }

  static bool rejects_new_objects(const SandboxNamespace& space) {
    try {
      space.cluster.create(space.path("configmaps") + "?dryRun=All", yaml("metadata: {name: probe}"));
      return false;
    } catch (const Error& error) {
      return error.has_cause("NamespaceTerminating");
    }
  }
};

// Checks, until `end`, that the writes of `kind` for each object are at least `retry_interval` apart.
testing::AssertionResult attempts_are_spaced(const SandboxNamespace& space, std::string_view kind,
                                             std::size_t objects, Time start, Time end) {
  // An update that does not change the spec must not trigger an earlier retry.
  for (const Json& sandbox : space.cluster.list(space.path("sandboxes"))) {
    const std::string_view name = sandbox["metadata"]["name"].as_string();
    must(space.reports(name, "Ready=False/ReconcilerError"));
    space.cluster.patch(space.path("sandboxes", name), yaml("metadata: {annotations: {poked: 'true'}}"));
  }
  const auto check = [&] {
    std::map<std::string, Time> last;
    for (const Audited& attempt : space.writes(kind)) {
      if (attempt.received < start) continue;
      const auto [entry, first] = last.emplace(attempt.name, attempt.received);
      const auto gap = attempt.received - std::exchange(entry->second, attempt.received);
      if (!first && gap < retry_interval) {
        return testing::AssertionFailure()
               << attempt.name << " was tried again after " << format_duration(gap);
      }
    }
    return satisfies(last.size(), objects);
  };
  return repeat(check, std::max(settling_time, std::chrono::ceil<std::chrono::milliseconds>(end - now())));
}

TEST_F(Limits, UnrelatedPodsAreNeitherListedNorWatchedNorHeld) {
  constexpr int writers = 4;
  constexpr int unrelated = 5000;
  constexpr std::size_t padding = 2048;
  const SandboxNamespace& sandboxes = scenarios().terminating;
  must(sandboxes.reports(concat("box-", sandbox_count - 1), "Ready=False/ReconcilerError"));
  const SandboxNamespace space;
  const auto resident = [&] { return space.host.metric("process_resident_memory_bytes").value(); };
  const double before = resident();

  const Json metadata{{"annotations", {{"ballast", std::string(padding, 'x')}}}};
  std::vector<std::future<void>> work;
  work.reserve(writers);
  for (int writer = 0; writer < writers; ++writer) {
    work.push_back(std::async(std::launch::async, [&, writer] {
      for (int i = writer; i < unrelated; i += writers) space.create_pod(concat("unrelated-", i), metadata);
    }));
  }
  for (std::future<void>& writer : work) writer.get();
  // This Sandbox's Pod comes after all the unrelated Pods in the watch stream, so the host would have
  // received them by the time that it is Ready.
  space.create_ready("a");
  EXPECT_LT(resident() - before, unrelated * padding / 2);

  std::map<std::string, int> collections;
  for (const Audited& request : space.host.requests()) {
    EXPECT_THAT(request.name, testing::Not(testing::StartsWith("unrelated-")));
    const bool child = request.resource == "pods" || request.resource == "services" ||
                       request.resource == "persistentvolumeclaims";
    if (!child || (request.verb != "list" && request.verb != "watch")) continue;
    ++collections[request.resource];
    EXPECT_THAT(request.uri,
                testing::ContainsRegex("labelSelector=agents.x-k8s.io(/|%2F)sandbox-name-hash(&|$)"));
  }
  EXPECT_THAT(collections, testing::SizeIs(3));
}

TEST_F(Limits, ATerminatingNamespaceCostsEachSandboxOnePodCreateAnInterval) {
  const Scenarios& prepared = scenarios();
  EXPECT_TRUE(attempts_are_spaced(prepared.terminating, "create pods", sandbox_count,
                                  prepared.terminating_since, prepared.watch_until));
}

TEST_F(Limits, AnInvalidServiceCostsOneCreateAnInterval) {
  EXPECT_TRUE(
      attempts_are_spaced(scenarios().long_name, "create services", 1, Time(), scenarios().watch_until));
}

TEST_F(Limits, ASandboxRecoversWhenAPodThatItCannotSeeFreesItsName) {
  EXPECT_TRUE(scenarios().blocked.reports("a", "Ready=False/DependenciesNotReady", 2 * retry_interval));
}

}  // namespace
}  // namespace davit::test
