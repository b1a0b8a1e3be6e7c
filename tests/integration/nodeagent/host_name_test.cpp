#include "upkeep_fixture.hpp"

namespace davit::test {
namespace {

using HostNameJob = Upkeep;

TEST_F(HostNameJob, ExitsOnceForANewNameButNotForAnotherCase) {
  set_host_name("first");
  HostOptions options = agent_on(machine, name, name, "{jobs: [hostname], hostName: '', syncPeriod: 1s}");
  options.wrapper = uts_entrance();
  host.emplace(cluster, options);
  set_host_name("FIRST");
  await_runs("nodeagent-hostname", 2);
  EXPECT_TRUE(host->process().running());

  set_host_name("second");
  EXPECT_EQ(host->process().wait(), 0);
  EXPECT_THAT(host->log(), HasSubstr("the host name has changed"));
  host->start();
  await_first_run("nodeagent-hostname");
  EXPECT_TRUE(host->process().running());
}

}  // namespace
}  // namespace davit::test
