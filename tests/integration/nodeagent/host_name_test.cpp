#include "upkeep_fixture.hpp"

namespace davit::test {
namespace {

class HostNameJob : public Upkeep {
 protected:
  /// Returns a command prefix that also enters the machine's own UTS namespace.
  [[nodiscard]] std::vector<std::string> entrance() const {
    std::vector<std::string> words = machine.entrance();
    words.emplace_back("--uts");
    return words;
  }

  void set_host_name(const std::string& host_name) const {
    Command command{entrance()};
    command.words.insert(command.words.end(), {"hostname", host_name});
    must(satisfies(run(command), testing::Field(&Finished::status, 0)));
  }
};

TEST_F(HostNameJob, ExitsOnceForANewNameButNotForAnotherCase) {
  set_host_name("first");
  HostOptions options =
      agent_options(machine, name, yaml("{jobs: [hostname], hostName: '', syncPeriod: 1s}"));
  options.wrapper = entrance();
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
