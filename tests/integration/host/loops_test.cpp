// Tests that keys which keep writing are slowed down and reported.

#include "fixture.hpp"

#include <davit/text.hpp>

namespace davit::test {
namespace {

using namespace std::chrono_literals;
using testing::ContainsRegex;
using testing::Ge;
using testing::Lt;
using testing::Optional;

class Loops : public HostTest {
 protected:
  static Json loops(const Host& host) {
    return Json::parse(host.fetch("/status").body)["controllers"].item(0)["loops"];
  }

  void expect_named(const Host& host, const std::string& name, const std::string& field) const {
    const Json loop{{"key", concat(ns, "/", name)}, {"fields", Json::array({field})}};
    EXPECT_TRUE(eventually([&] { return loops(host); }, includes(Json::array({loop}))));
    EXPECT_TRUE(logs(host, "keeps writing in a loop"));
    EXPECT_THAT(host.log(), testing::HasSubstr(field));
    EXPECT_EQ(host.metric("davit_controller_looping_keys"), 1);
    EXPECT_THAT(host.metric("davit_controller_slowed_reconciles_total"), Optional(Ge(1)));
  }
};

TEST_F(Loops, ATimestampIsSlowedAndNamedWhileOtherKeysGoOn) {
  for (const std::string action : {"time", "time-by-update"}) {
    const Host host(cluster, careless({{"mistake", "loop"}}));
    const auto earlier = host.writes_to("configmaps");
    trigger(action);
    expect_named(host, action, "metadata.annotations.seen");
    const Finished checked = run_davit({"status", "--check", "--config", host.config_file()});
    EXPECT_THAT(checked.out, ContainsRegex(concat("LOOPING KEY.* FOR .*\n", ns, "/", action,
                                                  " +careless +ConfigMap [^ ]+ +[0-9]+s ")));
    EXPECT_THAT(checked.err, ContainsRegex(concat("careless loops on ", ns, "/", action)));
    const Json history =
        Json::parse(host.fetch(concat("/why?kind=cm&namespace=", ns, "&name=", action)).body);
    EXPECT_EQ(history["reconciles"].item(0)["writes"].item(0)["fields"], yaml("[metadata.annotations.seen]"));
    EXPECT_TRUE(consistently([&] { return host.writes_to("configmaps") - earlier; }, Lt(40), 1s));

    trigger("label");
    EXPECT_TRUE(eventually([&] { return cluster.get(maps("label"))["metadata"]["labels"]["team"]; }, "red"));
    for (const std::string& name : {action, std::string("label")}) cluster.remove(maps(name));
  }
}

TEST_F(Loops, AFightOverALabelIsSlowedAndNamed) {
  const Host host(cluster, careless({{"mistake", "loop"}}));
  trigger("label");
  const auto fight_back = [&] {
    ASSERT_TRUE(eventually([&] { return cluster.get(maps("label"))["metadata"]["labels"]["team"]; }, "red"));
    cluster.patch(maps("label"), yaml("metadata: {labels: {team: blue}}"));
  };
  for (int round = 0; round < 200 && loops(host).empty(); ++round) fight_back();
  expect_named(host, "label", "metadata.labels.team");
}

TEST_F(Loops, ReplacingAChildForEverIsSlowedAndNamed) {
  const Host host(cluster, careless({{"mistake", "churn"}}));
  create_map("parent");
  expect_named(host, "parent", "(objects are created and deleted)");
}

TEST_F(Loops, AnObjectThatUsersChangeOftenIsNotSlowed) {
  const Host host(cluster, careless({{"mistake", "loop"}}));
  trigger("mirror");
  for (int i = 0; i < 80; ++i) {
    const std::string value = concat(i % 2);
    cluster.patch(maps("mirror"), {{"data", {{"value", value}}}});
    ASSERT_TRUE(
        eventually([&] { return cluster.get(maps("mirror"))["metadata"]["annotations"]["mirror"]; }, value));
  }
  EXPECT_EQ(host.metric("davit_controller_slowed_reconciles_total"), 0);
}

}  // namespace
}  // namespace davit::test
