// Measures one poll of pvcscaling over 1,000 real sidecars on loopback, of which every twentieth hangs.

#include "integration/pvcscaling/fixture.hpp"
#include "load.hpp"
#include "support/paths.hpp"

#include <sys/resource.h>

#include <iostream>
#include <list>

namespace davit::test {
namespace {

using namespace std::chrono_literals;

constexpr std::uint32_t pod_count = 1000;
constexpr std::uint32_t hanging_one_in = 20;

using Benchmark = ScalingTest;

TEST_F(Benchmark, APassOverAThousandSidecars) {
  rlimit files{};
  ::getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = files.rlim_max;
  ::setrlimit(RLIMIT_NOFILE, &files);

  const Scratch volumes;
  const std::uint32_t first_host = random_host();
  std::list<Process> sidecars;
  apply_inspector("main", "{}", "pvcScaling: null");
  for (std::uint32_t i = 0; i < pod_count; ++i) {
    const std::string name = concat("disk-", i);
    const std::string ip = address_of(first_host + i);
    volumes.write(name + "/file", "");
    const Process& sidecar = sidecars.emplace_back(
        Command{{build_path("libexec/davit/manager"), "healthcheck", "--pvcs", name, "--addr",
                 concat(ip, ":", sidecar_port), "--mount-root", volumes.path()}});
    create_pvc(name);
    run_pod(pod(name, {name}), ip);
    ASSERT_TRUE(eventually([&] { return sidecar.err(); }, testing::HasSubstr("serving")));
    if (i % hanging_one_in == 0) sidecar.signal(SIGSTOP);
  }

  start();
  const double cpu_before = host->metric("process_cpu_seconds_total").value();
  const os::Instant began = os::Clock::now();
  apply_inspector("main", "usedSpacePercentage: 101", "pollInterval: 60s");
  ASSERT_TRUE(eventually([&] { return status()["volumeCount"]; }, Json(pod_count), 5min));
  const std::chrono::duration<double> took = os::Clock::now() - began;
  const double cpu = host->metric("process_cpu_seconds_total").value() - cpu_before;

  EXPECT_EQ(host->metric("davit_pvcscaling_state", {{"state", "OK"}}),
            pod_count - pod_count / hanging_one_in);
  EXPECT_EQ(host->metric("davit_pvcscaling_state", {{"state", "NoData"}}), pod_count / hanging_one_in);
  std::cout << "pass: " << took.count() << " s\nhost CPU: " << cpu
            << " s\nhost peak, with scrapes: " << mebibytes(host->process(), "VmHWM")
            << " MiB\nsidecar peak: " << mebibytes(sidecars.back(), "VmHWM") << " MiB\n";
}

}  // namespace
}  // namespace davit::test
