// Runs the resumption of an idle Sandbox under every fault of the router's requests. The sandbox plugin runs
// in a host of its own, which gets no faults.

#include "integration/router/client.hpp"
#include "integration/sandbox/fixture.hpp"
#include "support/loopback.hpp"

#include <davit/metadata.hpp>
#include <davit/testing.hpp>

#include <atomic>
#include <thread>

namespace davit::test {
namespace {

constexpr std::string_view api = "agents.x-k8s.io/v1beta1";

// Returns 0 while the router is down.
int status_through(std::uint16_t router, const Headers& headers) {
  try {
    RouterClient client(router);
    client.send(headers);
    return client.receive().status;
  } catch (const std::exception&) {
    return 0;
  }
}

void resume_on_request(Trial& trial) {
  const std::uint32_t pod_host = random_host();
  const ScriptedServer server([](Exchange& exchange) { exchange.reply(200); }, {.host = pod_host});
  const std::uint16_t router = free_port();
  const Json settings{{"auth", "none"}, {"listen", concat("127.0.0.1:", router)}, {"wakeTimeout", "30s"}};
  trial.start_host({.config = {{"plugins", {{"router", {{"config", settings}}}}}}});
  trial.simulate([&trial, ip = address_of(pod_host)] {
    if (trial.get("v1", "pods/box")["status"]["phase"] != "Pending") return;
    trial.cluster().patch(trial.path("v1", "pods/box/status"),
                          yaml(concat("status: {phase: Running, podIPs: [{ip: ", ip,
                                      "}], conditions: [{type: Ready, status: 'True'}]}")));
  });
  trial.normalize([](Json& object) {
    object.edit("status").erase("podIP");
    object.edit("status").erase("podIPs");
  });

  trial.apply_yaml(concat(R"(
apiVersion: agents.x-k8s.io/v1beta1
kind: Sandbox
metadata:
  name: box
  annotations: {davit/suspend-after-idle: 1h, davit/suspended-by: idle, davit/suspended-at: ')",
                          format_micro_time(now()), R"('}
spec: {operatingMode: Suspended, podTemplate: {spec: {containers: [{name: main, image: a}]}}})"));
  const auto sandbox = [&trial] { return trial.get(api, "sandboxes/box"); };
  trial.invariant("the Sandbox resumes at most once",
                  [sandbox] { return sandbox()["metadata"]["generation"].as_int() <= 2; });
  trial.settle("the Sandbox sleeps", [&] { return is_condition_true(sandbox()["status"], "Suspended"); });

  // The client repeats its request only if the router was killed.
  const Headers headers{{"X-Sandbox-ID", "box"},
                        {"X-Sandbox-Namespace", trial.ns()},
                        {"X-Sandbox-Port", concat(server.port())}};
  std::atomic<int> status = 0;
  const std::jthread client([&](const std::stop_token& stop) {
    while (!stop.stop_requested() && (status = status_through(router, headers)) == 0)
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
  });
  trial.wait_until("the request is answered", [&] { return status != 0; });
  must(satisfies(status.load(), 200));
  trial.settle("the Sandbox is Ready", [&] { return is_condition_true(sandbox()["status"], "Ready"); });
}

TEST(RouterSweep, ARequestResumesAnIdleSandbox) {
  sandbox_host();
  EXPECT_TRUE(sweep(ControlPlane::shared(), resume_on_request));
}

}  // namespace
}  // namespace davit::test
