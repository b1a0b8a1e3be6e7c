#include "atomix_fixture.hpp"
#include "support/plan_user.hpp"

namespace davit::test {
namespace {

TEST_F(Atomix, APlanListsEachCallAndMakesNone) {
  prepare();
  run_until_ready();
  const PlanUser user(cluster, host->config_file(), ns);
  ASSERT_TRUE(eventually([&] { return user.plan().status; }, 0));

  ASSERT_EQ(host->stop(), 0);
  set_containers("b2", "d2");
  const std::vector<std::string> effects = effects_of(user.plan_as_json(3));
  EXPECT_THAT(effects,
              testing::Contains(concat("call StartAgent for store ", ns, "/db in Pod ", ns, "/app")));
  EXPECT_THAT(sidecars.methods(), testing::IsEmpty());
  EXPECT_THAT(user.writes(), testing::IsEmpty());

  std::vector<std::string> methods;
  methods.reserve(effects.size());
  for (const std::string& effect : effects) methods.emplace_back(split(effect, ' ').at(1));
  host->start();
  // The fake has not really restarted, so the host has to make further calls, which the plan cannot know.
  EXPECT_TRUE(eventually([&] { return sidecars.methods(); }, testing::IsSupersetOf(methods)));
}

}  // namespace
}  // namespace davit::test
