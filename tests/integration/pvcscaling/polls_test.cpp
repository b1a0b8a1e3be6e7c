// Tests that polls do not trigger further polls, and that they read objects only from the caches.

#include "fixture.hpp"

#include <davit/time.hpp>

#include <algorithm>

namespace davit::test {
namespace {

using namespace std::chrono_literals;

using Polls = ScalingTest;

TEST_F(Polls, AreNotTriggeredByStatusWritesAndReadNothingFromTheApiServer) {
  apply_inspector();
  create_pvc("data");
  fake_sidecar.set_script([](Exchange& exchange) {
    exchange.reply(200, concat(R"([{"pvc_name":"data","all_bytes":100,"free_bytes":)",
                               99 - exchange.request().number % 50, "}]"));
  });
  run_pod(pod("app", {"data"}), fake_sidecar.ip());
  ASSERT_TRUE(reaches("data", "OK"));

  const auto reconciles = [&] { return host->metric("controller_runtime_reconcile_total").value_or(0); };
  const double before = reconciles();
  const Time began = now();
  ASSERT_TRUE(fake_sidecar.wait_for_three_polls());
  EXPECT_LE(reconciles() - before, static_cast<double>((now() - began) / 1s + 2));
  EXPECT_GE(volume("data")["usedSpacePercentage"].as_int(), 4);
  const auto reads_an_object = [](const Audited& request) {
    return request.verb == "get" &&
           (request.resource == "pods" || request.resource == "persistentvolumeclaims");
  };
  EXPECT_EQ(std::ranges::count_if(host->requests(), reads_an_object), 0);
}

}  // namespace
}  // namespace davit::test
