// `davit plan --watch` beside a running host.

#include "fixture.hpp"
#include "integration/sandbox/fixture.hpp"
#include "net/client.hpp"

namespace davit::test {
namespace {

using namespace std::chrono_literals;

class Shadow : public PlanTest {
 protected:
  void start_shadow(const std::string& settle) {
    shadow.emplace(user->command({"--watch", "--settle", settle, "--admin-listen", address}));
    must(eventually([&] { return fetch("/readyz"); }, "ok"));
  }

  [[nodiscard]] std::string fetch(const std::string& target) const {
    return std::string(
        trim(net::Client(net::parse_url("http://" + address), {}).send({.target = target}, {}).body));
  }

  /// Returns the series of the plan's gauges that are not zero.
  [[nodiscard]] std::vector<std::string> raised_gauges() const {
    const std::string page = fetch("/metrics");
    std::vector<std::string> raised;
    for (const std::string_view line : split(page, '\n')) {
      if (line.starts_with("davit_plan_") && !line.ends_with(" 0")) raised.emplace_back(line);
    }
    return raised;
  }

  [[nodiscard]] testing::AssertionResult logs(const std::string& pattern) const {
    return eventually([&] { return shadow->err(); }, testing::ContainsRegex(pattern));
  }

  const std::string address = concat("127.0.0.1:", free_port());
  std::optional<Process> shadow;
};

TEST_F(Shadow, ReportsNothingBesideAWorkingHostAndOneWriteWithoutIt) {
  Host host(cluster, {.config = scoped_config("sandbox: {}"), .ns = ns});
  cluster.wait_for_crd("sandboxes.agents.x-k8s.io");
  const SandboxNamespace space(host, ns);
  space.create("pending");
  ASSERT_TRUE(space.reports("pending", "Ready=False/DependenciesNotReady"));
  user.emplace(cluster, host.config_file(), ns);
  // The host defers a status for a second, and longer on a busy machine.
  start_shadow("4s");

  int created = 0;
  ASSERT_TRUE(consistently(
      [&] {
        const std::string name = concat("load-", ++created);
        space.create(name);
        space.run_pod(name);
        return raised_gauges();
      },
      IsEmpty(), 6s));
  ASSERT_TRUE(eventually([&] { return user->plan().status; }, 0));
  EXPECT_THAT(shadow->err(), Not(HasSubstr("is pending")));

  ASSERT_EQ(host.stop(), 0);
  space.finish_pod("pending");
  EXPECT_TRUE(logs(concat("a write is pending.*create.*Pod ", ns, "/pending")));
  EXPECT_TRUE(eventually([&] { return raised_gauges(); },
                         ElementsAre(R"(davit_plan_pending_writes{plugin="sandbox",verb="create"} 1)")));
  EXPECT_THAT(writes_of(Json::parse(fetch("/status"))["plan"]), ElementsAre("create Pod pending"));

  host.start();
  EXPECT_TRUE(logs(concat("a write is no longer wanted.*Pod ", ns, "/pending")));
  EXPECT_TRUE(eventually([&] { return raised_gauges(); }, IsEmpty()));
  EXPECT_THAT(shadow->err(), Not(HasSubstr("plugin started")));
  EXPECT_THAT(user->requests(), Contains(testing::Field(&Audited::verb, "watch")));
  shadow->signal(SIGTERM);
  EXPECT_EQ(shadow->wait(), 0);
}

TEST_F(Shadow, CountsAnErrorSoThatItDoesNotReadAsNothingPending) {
  plan_with(scoped_config("planned: {}"));
  start_shadow("0s");
  cluster.apply_yaml(map_that_does("fail"), ns);
  EXPECT_TRUE(logs("the plan is incomplete.*the reconcile failed"));
  EXPECT_TRUE(eventually([&] { return raised_gauges(); }, ElementsAre("davit_plan_errors 1")));
  cluster.remove(core_path("configmaps/map"));
  EXPECT_TRUE(logs("the plan is complete again"));
}

TEST_F(Shadow, CountsAnErrorWhenTheApiServerIsGoneInsteadOfPlanningFromStaleCaches) {
  {
    ControlPlane short_lived;
    user.emplace(short_lived, folder.write("config.yaml", config_with("planned: {}").dump()), "default");
    start_shadow("0s");
    EXPECT_TRUE(
        eventually([&] { return user->requests(); }, Contains(testing::Field(&Audited::verb, "watch"))));
    EXPECT_THAT(raised_gauges(), IsEmpty());
    user.reset();
  }
  EXPECT_TRUE(logs("the plan is incomplete"));
  EXPECT_TRUE(eventually([&] { return raised_gauges(); }, ElementsAre("davit_plan_errors 1")));
}

}  // namespace
}  // namespace davit::test
