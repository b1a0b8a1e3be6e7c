// Tests plugins that crash or hang. Those that throw or exceed their RBAC rules are in plugins_test.cpp.

#include "live_fixture.hpp"
#include "os/file.hpp"
#include "support/shell.hpp"

#include <davit/text.hpp>

namespace davit::test {
namespace {

using namespace std::chrono_literals;
using testing::AllOf;
using testing::HasSubstr;

class Containment : public LiveTest {
 protected:
  // Starts the host without leader election, since a host that has crashed leaves its Lease to expire.
  void start_alone(std::string_view more = "") {
    start(concat("{leaderElection: {enabled: false}, ", more, "}"));
  }

  // A host that crashes at once may do so before it has answered a probe.
  void restart() {
    try {
      host->start();
    } catch (const Error&) {
      ASSERT_FALSE(host->process().running());
    }
  }

  [[nodiscard]] std::optional<int> end() const { return host->process().wait(); }
  [[nodiscard]] std::string termination_message() const {
    return os::read_file(directory.path("termination-log"));
  }

  void crash_in_a_review() {
    must(eventually([&] { return stamp().is_string(); }));
    stamp("lenient", "review: segfault");
    ASSERT_EQ(end(), 128 + SIGSEGV);
    restart();
  }

  void crash_until_quarantined() {
    for (int i = 0; i < 2; ++i) crash_in_a_review();
    trigger("segfault");
    ASSERT_EQ(end(), 128 + SIGSEGV);
    restart();
    must(
        eventually([&] { return status_of("plugins"); }, includes(yaml("{state: quarantined, crashes: 3}"))));
  }
};

TEST_F(Containment, EachKindOfCrashIsReportedBeforeItEndsTheHost) {
  start_alone("log: {format: json}");
  for (const auto& [action, signal] :
       {std::pair{"segfault", SIGSEGV}, {"overflow", SIGSEGV}, {"abort", SIGABRT}}) {
    trigger(action);
    ASSERT_EQ(end(), 128 + signal) << action;
    const std::string log = host->log();
    const Json report = Json::parse(split(trim(log), '\n').back());
    EXPECT_THAT(report, includes({{"level", "error"},
                                  {"plugin", "crashing"},
                                  {"version", "edition-000"},
                                  {"in", "a reconcile"},
                                  {"controller", "crashing"},
                                  {"key", concat(ns, "/", action)}}));
    EXPECT_NO_THROW(parse_time(report["time"].as_string()));
    EXPECT_THAT(std::string(report["backtrace"].as_string()),
                testing::ContainsRegex(" crashing.so\\+0x[0-9a-f]+ "));
    EXPECT_THAT(termination_message(),
                AllOf(testing::StartsWith(R"(a plugin crashed the host plugin="crashing")"),
                      HasSubstr(action), HasSubstr("crashing.so+0x")));
    cluster.remove(maps(action));
    restart();
  }
}

TEST_F(Containment, ACrashReportNamesFunctionsWhereTheLibraryHasSymbols) {
  start_alone();
  trigger("segfault");
  ASSERT_EQ(end(), 128 + SIGSEGV);
  // These functions are hidden or static, and the plugin is loaded from a copy in memory.
  const std::string offset = "\\+0x[0-9a-f]+";
  // A name stays mangled if another thread held the heap's lock at the moment of the crash.
  const auto frame = [&](std::string_view file, std::string_view function) {
    return concat(" ", file, offset, R"( \([^ ]*)", function, R"([^ ]*\))");
  };
  const std::string host_frame = frame("davit", "bridge[^ ]*reconcile");
  EXPECT_THAT(
      termination_message(),
      testing::ContainsRegex(concat(R"(backtrace="[^ ]+( \([a-z_]+\))?)", frame("crashing.so", "segfault"),
                                    frame("crashing.so", "misbehave"), ".*", host_frame)));

  shell(R"(strip "$1")", {directory.path("crashing.so")});
  restart();
  ASSERT_EQ(end(), 128 + SIGSEGV);
  EXPECT_THAT(termination_message(),
              AllOf(testing::ContainsRegex(concat(" crashing.so", offset, " crashing.so", offset, " ")),
                    testing::Not(HasSubstr("misbehave")), testing::ContainsRegex(host_frame)));
}

TEST_F(Containment, AKeyThatCrashedTheHostTwiceIsQuarantinedUntilItsObjectChanges) {
  start_alone();
  trigger("segfault");
  for (int crashes = 0; crashes < 2; ++crashes) {
    ASSERT_EQ(end(), 128 + SIGSEGV);
    restart();
  }
  ASSERT_TRUE(logs(*host, "the key is quarantined"));
  EXPECT_TRUE(reconciles());
  EXPECT_THAT(status_of("controllers"), includes({{"heldBack", Json::array({ns + "/segfault"})}}));

  cluster.patch(maps("segfault"), yaml("data: {do: null, value: fixed}"));
  EXPECT_TRUE(
      eventually([&] { return cluster.get(maps("segfault"))["metadata"]["annotations"]["seen"]; }, "fixed"));
  EXPECT_TRUE(eventually([&] { return status_of("controllers"); }, includes(yaml("heldBack: null"))));
}

TEST_F(Containment, APluginThatCrashedItThreeTimesIsQuarantinedWhileOthersRun) {
  start_alone("plugins: {scripted: {enabled: true}}");
  crash_until_quarantined();
  trigger("read");
  EXPECT_TRUE(logs(*host, "did read"));
  EXPECT_EQ(host->metric("davit_plugin_quarantined", {{"plugin", "crashing"}}), 1);
  EXPECT_TRUE(eventually([&] { return host->fetch("/readyz").status; }, 200));
  EXPECT_THAT(refusal([&] { stamp("strict"); }, Code::Refused), HasSubstr("crashing is quarantined"));
  EXPECT_EQ(stamp("lenient"), Json());

  reload();
  host->start();
  EXPECT_TRUE(eventually([&] { return status_of("plugins")["state"]; }, "quarantined"));
}

TEST_F(Containment, AChangedConfigPluginOrObjectEndsAQuarantine) {
  start_alone();
  const std::vector<std::function<void()>> changes{
      [&] { edit_config("plugins: {crashing: {config: {greeting: hi}}}"); }, [&] { upgrade(1); }};
  for (const auto& change : changes) {
    crash_until_quarantined();
    host->stop();
    cluster.remove(maps("segfault"));
    host->start();
    ASSERT_TRUE(logs(*host, "is quarantined"));
    change();
    ASSERT_TRUE(reconciles());
    EXPECT_EQ(status_of("plugins")["crashes"], Json(0));
  }

  crash_until_quarantined();
  int edits = 0;
  EXPECT_TRUE(eventually(
      [&] {
        cluster.patch(maps("segfault"), {{"data", {{"do", nullptr}, {"edit", concat(++edits)}}}});
        return status_of("plugins")["state"];
      },
      "running"));
  EXPECT_TRUE(reconciles());
}

TEST_F(Containment, AReconcileThatTimesOutIsCancelledAndReportedAndAStuckPluginBlocksNoOther) {
  start_alone("plugins: {scripted: {enabled: true}, crashing: {config: {timeout: 500ms}}}");
  trigger("dawdle");
  ASSERT_TRUE(logs(*host, concat("timed out, and is cancelled controller=crashing key=", ns, "/dawdle")));
  cluster.remove(maps("dawdle"));

  for (const auto* const name : {"one", "two"}) create_map(name, yaml("data: {do: hang}"));
  ASSERT_TRUE(eventually([&] { return status_of("controllers")["overdue"].size(); }, 2));
  EXPECT_TRUE(logs(*host, concat("is cancelled controller=crashing key=", ns, "/two")));
  trigger("wave");
  EXPECT_TRUE(logs(*host, "did wave"));
}

TEST_F(Containment, AHangThatWouldStopASharedCacheCountsAsACrash) {
  start_alone();
  cluster.patch(maps("probe"), yaml("data: {filter: hang}"));
  EXPECT_EQ(end(), 128 + SIGXCPU);
  EXPECT_THAT(
      termination_message(),
      HasSubstr(
          R"(hung in a callback that blocks other plugins plugin="crashing" version="edition-000" in="a filter")"));
  restart();
  EXPECT_TRUE(eventually([&] { return status_of("plugins")["crashes"]; }, Json(1)));
}

}  // namespace
}  // namespace davit::test
