// Tests `davit status` and `davit why`.

#include "live_fixture.hpp"
#include "support/dashboard.hpp"

#include <davit/text.hpp>

namespace davit::test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ContainsRegex;
using testing::HasSubstr;

class StatusAndWhy : public LiveTest {
 protected:
  [[nodiscard]] Finished ask(std::vector<std::string> words) const {
    words.insert(words.end(), {"--config", host->config_file()});
    return run_davit(std::move(words));
  }
  [[nodiscard]] Json why(const std::string& object) const {
    return Json::parse(ask({"why", object, "-n", ns, "-o", "json"}).out);
  }
};

TEST_F(StatusAndWhy, StatusShowsWhatRunsAndWhatEachControllerWaitsFor) {
  start("plugins: {scripted: {config: {with: listeners}}}");
  trigger("fail");
  ASSERT_TRUE(eventually([&] { return status_of("controllers")["errors"].as_int(); }, testing::Gt(0)));

  const Json all = Json::parse(
      run_davit({"status", "-o", "json", "--address", concat("127.0.0.1:", host->admin_port())}).out);
  EXPECT_THAT(all, includes(yaml("{leadership: leader, plugins: [{name: crashing, state: running, apiCalls: "
                                 "1}, {name: scripted}]}")));
  EXPECT_THAT(all["caches"].items(), Contains(includes(yaml("{objects: 2, users: [crashing, scripted]}"))));
  EXPECT_GT(status_of("controllers")["rate"].as_double(), 0);
  EXPECT_THAT(ask({"status"}).out, AllOf(ContainsRegex("Leadership: +leader"),
                                         ContainsRegex("\nwidgets +scripted [ 0.]+the CRD of Widget"),
                                         ContainsRegex("strict.crashing.example +crashing +mutating")));
  EXPECT_EQ(host->metric("davit_plugin_api_calls_total", {{"plugin", "crashing"}, {"verb", "patch"}}), 1);
  EXPECT_GT(host->metric("davit_plugin_cpu_seconds_total", {{"plugin", "crashing"}}), 0);

  host->stop();
  const Finished unanswered = ask({"status"});
  EXPECT_EQ(unanswered.status, 1);
  EXPECT_THAT(unanswered.err, HasSubstr(concat("asking the host at 127.0.0.1:", host->admin_port())));
}

TEST_F(StatusAndWhy, CheckFailsWhileAControllerIsBlocked) {
  start();
  EXPECT_EQ(ask({"status", "--check"}).status, 0);

  reload("plugins: {scripted: {config: {with: listeners}}}");
  ASSERT_TRUE(eventually([&] { return ask({"status", "--check"}).err; },
                         HasSubstr("the controller widgets waits for the CRD of Widget")));
  const Finished checked = ask({"status", "--check", "-o", "json"});
  EXPECT_EQ(checked.status, 1);
  EXPECT_EQ(Json::parse(checked.out)["leadership"], "leader");
  EXPECT_EQ(ask({"status"}).status, 0);
}

TEST_F(StatusAndWhy, AStandbyPassesTheCheckAndSaysToAskTheLeader) {
  const Host leader(cluster, scripted_host());
  ASSERT_TRUE(logs(leader, "controller started"));
  host.emplace(cluster, scripted_host());
  ASSERT_TRUE(eventually(
      [&] { return ask({"why", "cm/any", "-n", ns}).out; },
      AllOf(HasSubstr("waits for leadership"), HasSubstr("This replica is a standby. Ask the leader"))));
  EXPECT_TRUE(eventually([&] { return ask({"status", "--check"}).status; }, 0));
}

TEST_F(StatusAndWhy, TheDashboardHasValidQueriesOfMetricsThatAreServed) {
  start();
  const std::string served = host->fetch("/metrics").body;
  const std::vector<std::string> queries = dashboard_queries("host");
  for (const std::string& query : queries) {
    const std::size_t end = query.find('{');
    const std::size_t begin = query.find_last_of("( ", end) + 1;
    EXPECT_THAT(served, ContainsRegex(concat("\n", query.substr(begin, end - begin), "[{ ]")));
  }
  const Finished checked = check_queries(queries);
  DAVIT_REQUIRE(checked.status != 77, checked.err);
  EXPECT_EQ(checked.status, 0) << checked;
}

TEST_F(StatusAndWhy, WhyShowsCausesWritesChangedFieldsResultsAndTheNextRunButNoValues) {
  start();
  create_map("thing", yaml("data: {do: requeue, value: confidential}"));
  const std::string title = concat("ConfigMap ", ns, "/thing");
  ASSERT_TRUE(eventually([&] { return why("cm/thing")["reconciles"].size(); }, 2));
  for (const auto* const kind : {"ConfigMap", "configmaps", "configmap"}) {
    EXPECT_THAT(
        why(concat(kind, "/thing"))["reconciles"],
        includes(yaml(concat(
            "[{controller: crashing, cause: created, causeObject: ", title,
            ", writes: [{verb: patch, object: ", title,
            ", fields: [metadata.annotations.seen]}], result: requeue}, {cause: changed, writes: []}]"))));
  }
  const std::string text = ask({"why", "cm/thing", "-n", ns}).out;
  EXPECT_THAT(
      text, AllOf(ContainsRegex(concat("wrote: +patch ", title, "\n +changed: metadata.annotations.seen\n")),
                  ContainsRegex("crashing +in 59m"), testing::Not(HasSubstr("confidential"))));

  trigger("fail");
  EXPECT_TRUE(eventually([&] { return why("cm/fail")["reconciles"].item(7); },
                         includes(yaml("{cause: retry, result: error, error: told to fail}"))));
  EXPECT_EQ(why("cm/fail")["reconciles"].size(), 8);
  EXPECT_THAT(why("cm/absent"), includes(yaml("{reconciles: [], next: [{when: on a change}]}")));
  EXPECT_THAT(ask({"why", "nope/x"}).err, AllOf(HasSubstr("no kind \"nope\""), HasSubstr("configmaps")));
  EXPECT_EQ(ask({"why", "cm"}).status, 2);
}

TEST_F(StatusAndWhy, WhyNamesTheReconcileThatWroteAnObjectAndForgetsTheOldest) {
  start("{admin: {history: 100}, plugins: {scripted: {enabled: true}}}");
  trigger("wave");
  ASSERT_TRUE(logs(*host, "did wave"));
  EXPECT_TRUE(eventually(
      [&] {
        const Json records = why("cm/child-0")["reconciles"];
        return Json::Array(records.items().begin(), records.items().end());
      },
      Contains(includes({{"key", ns + "/wave"}, {"writeCount", 40}}))));

  for (int i = 0; i < 100; ++i) create_map(concat("filler-", i));
  EXPECT_TRUE(eventually([&] { return why("cm/probe")["reconciles"]; }, Json::array()));
}

}  // namespace
}  // namespace davit::test
