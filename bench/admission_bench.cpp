// Measures admission requests for a 5 KB Pod that gets a sidecar template, over keep-alive TLS on loopback.

#include "integration/sidecar/fixture.hpp"
#include "net/client.hpp"
#include "support/faulty_http_proxy.hpp"

#include <davit/patch.hpp>

#include <sched.h>

#include <algorithm>
#include <future>
#include <iostream>
#include <thread>

namespace davit::test {
namespace {

using namespace std::chrono_literals;
using Seconds = std::chrono::duration<double>;
using Latencies = std::vector<os::Duration>;

constexpr std::size_t pod_bytes = 5 << 10U;
constexpr int listed_pods = 10'000;

// Pins the calling thread, and the threads and processes that it starts, to these cores.
void run_on(std::initializer_list<std::size_t> cores) {
  cpu_set_t set{};
  for (const std::size_t core : cores) CPU_SET(core, &set);
  ASSERT_EQ(::sched_setaffinity(0, sizeof set, &set), 0);
}

void print(std::string_view what, Latencies latencies) {
  std::ranges::sort(latencies);
  const auto at = [&](std::size_t percent) {
    return Seconds(latencies.at((latencies.size() - 1) * percent / 100)).count() * 1000;
  };
  std::cout << what << ": " << latencies.size() << " reviews, p50 " << at(50) << " ms, p99 " << at(99)
            << " ms, most " << at(100) << " ms\n";
}

class Benchmark : public SidecarTest {
 protected:
  // Returns a Pod whose size is mostly structure, which costs more to parse than long strings.
  Json large_pod() {
    Json made = admitted(pod("null"));
    made.edit("metadata").erase("managedFields");
    made.edit("metadata").edit("annotations").set("sidecar.davit.dev/templates", "logs");
    for (int i = 0; made.dump().size() < pod_bytes; ++i) {
      Json container = made["spec"]["containers"].item(0);
      container.set("name", concat("worker-", i))
          .set("resources", yaml("{requests: {cpu: 100m, memory: 1Gi}, limits: {memory: 1Gi}}"));
      container.erase("env");
      for (int j = 0; j < 16; ++j)
        container.edit("env").push(
            {{"name", concat("SETTING_NUMBER_", j)}, {"value", "a value of ordinary length"}});
      made.edit("spec").edit("containers").push(container);
    }
    return made;
  }

  void prepare() {
    const Json request{{"uid", "u"}, {"operation", "CREATE"}, {"namespace", ns}, {"object", large_pod()}};
    body_ =
        Json{{"apiVersion", "admission.k8s.io/v1"}, {"kind", "AdmissionReview"}, {"request", request}}.dump();
    client_.emplace(net::parse_url(concat("https://127.0.0.1:", port)),
                    net::ClientOptions{.tls = {.ca_certs = ca_certs()}});
    std::cout << "review: " << body_.size() << " bytes\n";
  }

  bool ask() {
    const net::Response reply = client_->send({.method = "POST",
                                               .target = "/inject-templates",
                                               .headers = {{"Content-Type", "application/json"}},
                                               .body = body_},
                                              {});
    return reply.body.find("\"patch\"") != std::string::npos;
  }

  // Sends 1,000 requests a second. A request that starts late because of the one before is timed from when it
  // was due.
  void ask_steadily(Latencies& latencies, const std::function<bool()>& goes_on) {
    for (os::Instant due = os::Clock::now(); goes_on(); due += 1ms) {
      const bool late = os::Clock::now() > due;
      std::this_thread::sleep_until(due);
      const os::Instant began = late ? due : os::Clock::now();
      ASSERT_TRUE(ask());
      latencies.push_back(os::Clock::now() - began);
    }
  }

 private:
  std::string body_;
  std::optional<net::Client> client_;
};

TEST_F(Benchmark, AsManyAsOneCoreCanAnswer) {
  run_on({0});
  start();
  run_on({1});
  prepare();
  const double cpu_before = host->metric("process_cpu_seconds_total").value();
  const os::Instant began = os::Clock::now();
  std::atomic<int> answered = 0;
  {
    std::vector<std::jthread> clients(8);
    for (std::jthread& client : clients) {
      client = std::jthread([&] {
        while (os::Clock::now() < began + 10s && ask()) ++answered;
      });
    }
  }
  const double cpu = host->metric("process_cpu_seconds_total").value() - cpu_before;
  std::cout << answered / Seconds(os::Clock::now() - began).count() << " reviews a second, "
            << cpu / answered * 1e6 << " us of CPU each\n";
  run_on({0, 1});
  EXPECT_GE(os::Clock::now(), began + 10s);
}

TEST_F(Benchmark, AThousandASecond) {
  start();
  prepare();
  Latencies latencies;
  ask_steadily(latencies, [&] { return latencies.size() < 10'000; });
  print("idle", latencies);
}

// The list is prepared in advance, since an API server that built it would use the cores that are being
// measured.
TEST_F(Benchmark, AThousandASecondWhileTheHostLists) {
  start();
  Json item = large_pod();
  std::string list = R"({"kind":"PodList","apiVersion":"v1","metadata":{"resourceVersion":"1"},"items":[)";
  for (int i = 0; i < listed_pods; ++i) {
    item.edit("metadata").set("name", concat("pod-", i)).set("uid", concat(i)).set("resourceVersion", "1");
    list += concat(i == 0 ? "" : ",", item.dump());
  }
  list += "]}";

  Latencies latencies;
  for (int round = 0; round < 10; ++round) {
    std::promise<void> go;
    std::atomic<bool> listed = false;
    FaultyHttpProxy proxy(cluster);
    proxy.intercept([&](const Received& request) { return request.path == path("pods"); },
                    [&, may_go = go.get_future().share()](Exchange& exchange) {
                      may_go.wait();
                      listed = exchange.request().query.contains("watch");
                      listed ? exchange.hang() : static_cast<void>(exchange.reply(200, list));
                    });
    start("{}", {{"server", proxy.url()}});
    if (round == 0) prepare();
    ask();
    go.set_value();
    ask_steadily(latencies, [&] { return !listed; });
    host.reset();
  }
  print("while listing", latencies);
}

}  // namespace
}  // namespace davit::test
