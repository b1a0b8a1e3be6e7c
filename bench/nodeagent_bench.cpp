// Measures the node agent at rest, with every job on and the default periods.

#include "integration/nodeagent/whole_agent.hpp"
#include "stage.hpp"

#include <fstream>
#include <thread>

namespace davit::test {
namespace {

constexpr int file_count = 40;
constexpr int unit_count = 15;
constexpr std::size_t file_bytes = 5000;
constexpr auto window = 2min;
constexpr double most_mebibytes = 20;
constexpr double most_requests_a_minute = 16;

Json realistic_config() {
  Osc osc{.units = {yaml("{name: containerd.service, enable: true}")}, .cri = containerd()};
  for (int i = 0; i < file_count; ++i)
    osc.files.push_back(file(concat("/etc/bench/file-", i), std::string(file_bytes, 'x')));
  for (int i = 1; i < unit_count; ++i)
    osc.units.push_back(unit_file(concat("unit-", i, ".service"), sleeper)
                            .set("filePaths", Json::array({concat("/etc/bench/file-", i)})));
  return osc.document();
}

/// Sets the process's VmHWM to its present size.
void reset_peak(pid_t pid) {
  must(testing::AssertionResult(
      static_cast<bool>(std::ofstream(concat("/proc/", pid, "/clear_refs")) << 5 << std::flush)));
}

using Benchmark = WholeAgent;

TEST_F(Benchmark, AConvergedNodeWithEveryJob) {
  ASSERT_TRUE(machine.has_program("containerd")) << "containerd is not installed";
  machine.add_real_containerd(debian_config_toml);
  enroll({});
  write_config_secret(cluster, name, "converged", realistic_config());
  start_whole();
  await("converged");
  await_event("OSCApplied", "converged");

  // The window begins between two heartbeats, so that it holds a whole number of them.
  const auto renewal = [&] { return cluster.get(heartbeat_path())["spec"]["renewTime"]; };
  ASSERT_TRUE(eventually(renewal, testing::Ne(renewal())));
  std::this_thread::sleep_for(5s);
  const std::size_t requests_before = agent_requests().size();
  const double first_peak = mebibytes(host->pid(), "VmHWM");
  reset_peak(host->pid());
  std::this_thread::sleep_for(window);
  const std::vector<Audited> requests = agent_requests();

  const double per_minute = 1.0 / static_cast<double>(window.count());
  Figures figures{{"resident MiB", mebibytes(host->pid(), "VmRSS")},
                  {"peak MiB", mebibytes(host->pid(), "VmHWM")},
                  {"first sync's peak MiB", first_peak}};
  for (const Audited& request : std::span(requests).subspan(requests_before)) {
    figures["requests/min"] += per_minute;
    figures[concat(request.verb, " ", request.resource, "/min")] += per_minute;
  }

  // A change of this annotation causes a sync that finds nothing to do, like the one of every tenth minute.
  const auto syncs_done = [&] { return runs_of("nodeagent"); };
  const double syncs_before = syncs_done();
  reset_peak(host->pid());
  cluster.patch(node_path(), {{"metadata", {{"annotations", {{os_annotation, "1.0"}}}}}});
  ASSERT_TRUE(eventually(syncs_done, testing::Gt(syncs_before)));
  figures["idle sync's peak MiB"] = mebibytes(host->pid(), "VmHWM");
  print("nodeagent", figures);
  EXPECT_LE(figures["peak MiB"], most_mebibytes);
  EXPECT_LE(figures["requests/min"], most_requests_a_minute);
  EXPECT_EQ(condition(cluster.get(node_path()), "SystemdUnitsReady")["reason"], "AllUnitsHealthy");
  EXPECT_THAT(events("JobFailed"), IsEmpty());
}

}  // namespace
}  // namespace davit::test
