// Tests the actions that a plugin runs when it starts to lead, a field selector that it sets at start, and
// the removal of a metric's series.

#include "fixture.hpp"
#include "os/file.hpp"

#include <davit/patch.hpp>
#include <davit/text.hpp>

#include <fstream>

namespace davit::test {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

class NewerPlugin : public HostTest {
 protected:
  [[nodiscard]] HostOptions with(std::string_view settings,
                                 std::string_view election = "{enabled: false}") const {
    return scripted_host(concat("{leaderElection: ", election,
                                ", plugins: {scripted: null, newer: {config: ", settings, "}}}"));
  }
};

TEST_F(NewerPlugin, AGroupWatchesWithTheFieldSelectorThatWasSetAtStartAndWithNoLaterOne) {
  create_map("one");
  create_map("two");
  const Host host(cluster, with(concat("{selectIn: ", ns, ", selector: metadata.name=two}")));
  ASSERT_TRUE(logs(host, "can be set only while the plugin starts"));
  EXPECT_THAT(host.log(), testing::AllOf(HasSubstr("selected two"), Not(HasSubstr("selected one"))));
  EXPECT_THAT([&] { Host(cluster, with("{selectIn: Not_A_Namespace}")); },
              fails(Code::Failed, "not a valid namespace for an RBAC rule"));
}

TEST_F(NewerPlugin, ReconcilesWaitForOnLeadingWhichIsRetriedAndRunsAgainAfterAReload) {
  create_map("hold");
  create_map("one");
  const Host host(cluster, with("{onLeading: hello}"));
  ASSERT_TRUE(eventually([&] { return host.log(); }, ContainsRegex("told to hold.*told to hold")));
  EXPECT_THAT(host.fetch("/status").body, HasSubstr("on_leading action, which has failed"));
  cluster.remove(maps("hold"));
  ASSERT_TRUE(logs(host, "reconciled one"));
  EXPECT_THAT(host.log(),
              Not(ContainsRegex("reconciled .*leading with|first action.*first action|not synced")));
  EXPECT_THAT(host.fetch("/status").body, Not(HasSubstr("on_leading")));

  const Json changed = apply_merge_patch(yaml(os::read_file(host.config_file())),
                                         yaml("plugins: {newer: {config: {onLeading: again}}}"));
  std::ofstream(host.config_file()) << changed.dump();
  EXPECT_TRUE(eventually([&] { return host.log(); }, ContainsRegex("leading with again.*reconciled one")));
}

TEST_F(NewerPlugin, OnlyTheLeaderRunsOnLeadingEvenIfThePluginHasNoController) {
  const HostOptions options = with("{onLeading: hello, withoutController: true}", "{retryPeriod: 100ms}");
  Host first(cluster, options);
  ASSERT_TRUE(logs(first, "leading with hello"));
  const Host second(cluster, options);
  ASSERT_TRUE(eventually([&] { return Json::parse(second.fetch("/status").body).contains("leader"); }));
  EXPECT_THAT(second.log(), Not(HasSubstr("first action")));
  first.stop();
  EXPECT_TRUE(logs(second, "leading with hello"));
}

TEST_F(NewerPlugin, OnLeadingWaitsForThePluginsOwnLease) {
  const std::string leases = concat("/apis/coordination.k8s.io/v1/namespaces/", ns, "/leases");
  cluster.create(leases,
                 yaml("{metadata: {name: own}, spec: {holderIdentity: rival, leaseDurationSeconds: 3600}}"));
  HostOptions options = with("{onLeading: hello}", "{retryPeriod: 100ms}");
  options.config.edit("plugins").edit("newer").set("lease", {{"namespace", ns}, {"name", "own"}});
  const Host host(cluster, options);
  ASSERT_TRUE(eventually([&] { return host.fetch("/status").body; }, HasSubstr("rival")));
  EXPECT_THAT(host.log(), Not(HasSubstr("first action")));
  cluster.patch(leases + "/own", yaml("spec: {holderIdentity: ''}"));
  EXPECT_TRUE(logs(host, "leading with hello"));
}

TEST_F(NewerPlugin, APlanRunsOnLeadingAndReportsItsFailure) {
  const Scratch directory;
  const std::string config =
      directory.write("config.yaml", with("{onLeading: hello}").config.set("version", 1).dump());
  const auto plan = [&](std::string_view name) {
    const std::string file = directory.write(
        "map.yaml", concat("{apiVersion: v1, kind: ConfigMap, metadata: {name: ", name, "}}"));
    return run_davit({"plan", "--offline", "--config", config, "-n", ns, "-f", file}).out;
  };
  EXPECT_THAT(plan("one"), HasSubstr("hello"));
  EXPECT_THAT(plan("hold"), HasSubstr("an on_leading action failed: told to hold"));
}

TEST_F(NewerPlugin, RemovesOneSeriesOfEachTypeOfMetricAndCanRecordItAgain) {
  create_map("kept");
  create_map("gone");
  const Host host(cluster, with("{}"));
  const auto series_of = [&](const std::string& name) {
    int count = 0;
    for (const char* metric : {"newer_total", "newer_level", "newer_sizes_count"})
      count += host.metric(metric, {{"name", name}}) == 1 ? 1 : 0;
    return count;
  };
  ASSERT_TRUE(eventually([&] { return series_of("kept") + series_of("gone"); }, 6));
  cluster.remove(maps("gone"));
  EXPECT_TRUE(eventually([&] { return host.fetch("/metrics").body; }, Not(HasSubstr(R"(name="gone")"))));
  EXPECT_EQ(series_of("kept"), 3);
  create_map("gone");
  EXPECT_TRUE(eventually([&] { return series_of("gone"); }, 3));
}

}  // namespace
}  // namespace davit::test
