#include "admission_scenarios.hpp"

#include "net/client.hpp"
#include "os/cleanup.hpp"
#include "support/faulty_http_proxy.hpp"

#include <davit/base64.hpp>
#include <davit/testing/checks.hpp>
#include <davit/text.hpp>

#include <atomic>
#include <future>
#include <optional>
#include <thread>

namespace davit::test {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view sidecar_config = R"(
plugins:
  sidecar:
    config:
      templates:
        logs:
          sidecars: [{name: tail, image: tail}]
          volumes: [{name: logs, emptyDir: {}}]
          env: [{name: LOGS, value: /logs}]
          volumeMounts: [{name: logs, mountPath: /logs}])";

// Returns a Pod whose size is mostly structure, which costs more to parse than long strings.
Json large_pod(ControlPlane& cluster) {
  constexpr std::size_t pod_bytes = 5 << 10U;
  Json pod = cluster.create("/api/v1/namespaces/default/pods?dryRun=All",
                            yaml("{metadata: {name: app}, spec: {containers: [{name: app, image: app}]}}"));
  pod.edit("metadata").erase("managedFields");
  pod.edit("metadata").edit("annotations").set("sidecar.davit.dev/templates", "logs");
  for (int i = 0; pod.dump().size() < pod_bytes; ++i) {
    Json container = pod["spec"]["containers"].item(0);
    container.set("name", concat("worker-", i))
        .set("resources", yaml("{requests: {cpu: 100m, memory: 1Gi}, limits: {memory: 1Gi}}"));
    for (int j = 0; j < 16; ++j)
      container.edit("env").push(
          {{"name", concat("SETTING_NUMBER_", j)}, {"value", "a value of ordinary length"}});
    pod.edit("spec").edit("containers").push(container);
  }
  return pod;
}

std::string list_of_copies(Json pod) {
  std::string list = R"({"kind":"PodList","apiVersion":"v1","metadata":{"resourceVersion":"1"},"items":[)";
  for (int i = 0; i < 10'000; ++i) {
    pod.edit("metadata").set("name", concat("pod-", i)).set("uid", concat(i)).set("resourceVersion", "1");
    list += concat(i == 0 ? "" : ",", pod.dump());
  }
  return list + "]}";
}

/// Runs a host, and sends it admission requests as the API server does.
class Webhook {
 public:
  /// Waits until the host injects the Pod.
  Webhook(Stage& stage, const Command& command, const Json& pod) : stage_(stage), host_(command) {
    const Json request{{"uid", "u"}, {"operation", "CREATE"}, {"namespace", "default"}, {"object", pod}};
    body_ =
        Json{{"apiVersion", "admission.k8s.io/v1"}, {"kind", "AdmissionReview"}, {"request", request}}.dump();
    must(eventually([&] { return connect(); }));
  }
  Webhook(const Webhook&) = delete;
  Webhook& operator=(const Webhook&) = delete;
  ~Webhook() { EXPECT_NO_THROW(stage_.retire(host_)); }

  [[nodiscard]] const Process& host() const { return host_; }

  /// Throws unless the response has a patch.
  void review() {
    const net::Response reply = client_->send({.method = "POST",
                                               .target = "/inject-templates",
                                               .headers = {{"Content-Type", "application/json"}},
                                               .body = body_},
                                              {});
    if (reply.body.find("\"patch\"") == std::string::npos) throw Error(Code::Failed, reply.body);
  }

  /// Sends 1,000 requests a second while `goes_on`, and appends the milliseconds that each took. A request
  /// that starts late because of the one before is timed from when it was due.
  void review_steadily(std::vector<double>& latencies, const std::function<bool()>& goes_on) {
    for (os::Instant due = os::Clock::now(); goes_on(); due += 1ms) {
      const bool late = os::Clock::now() > due;
      std::this_thread::sleep_until(due);
      const os::Instant began = late ? due : os::Clock::now();
      review();
      latencies.push_back(seconds_since(began) * 1000);
    }
  }

 private:
  static constexpr std::string_view configuration =
      "/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations/davit";

  testing::AssertionResult connect() {
    const Json target = stage_.cluster.get(configuration)["webhooks"].item(0)["clientConfig"];
    try {
      const std::string_view url = target["url"].as_string();
      client_.emplace(net::parse_url(url.substr(0, url.rfind('/'))),
                      net::ClientOptions{.tls = {.ca_certs = decode_base64(target["caBundle"].as_string())}});
      review();
      return testing::AssertionSuccess();
    } catch (const Error& error) {
      return testing::AssertionFailure() << error.what() << '\n' << host_.err();
    }
  }

  Stage& stage_;
  const Process host_;
  std::string body_;
  std::optional<net::Client> client_;
};

}  // namespace

Figures measure_review_rate(Stage& stage, const Build& build, std::chrono::seconds duration) {
  const Json pod = large_pod(stage.cluster);
  const os::Cleanup host_core = pin_to_core(0);
  Webhook webhook(stage, stage.davit(build, sidecar_config), pod);
  const os::Cleanup client_core = pin_to_core(1);
  settle(webhook.host());

  const double cpu_before = cpu_seconds(webhook.host());
  const os::Instant began = os::Clock::now();
  std::atomic<int> answered = 0;
  std::vector<std::future<void>> clients(8);
  for (std::future<void>& client : clients) {
    client = std::async(std::launch::async, [&] {
      for (; os::Clock::now() < began + duration; ++answered) webhook.review();
    });
  }
  for (std::future<void>& client : clients) client.get();
  return {{"reviews a second", answered / seconds_since(began)},
          {"cpu us each", (cpu_seconds(webhook.host()) - cpu_before) / answered * 1e6}};
}

Figures measure_review_latency(Stage& stage, const Build& build, int rounds) {
  const Json pod = large_pod(stage.cluster);
  // The list is prepared in advance, since an API server that built it would use the cores that are being
  // measured.
  const std::string list = list_of_copies(pod);
  std::vector<double> listing;
  std::vector<double> quiet;
  for (int round = 0; round < rounds; ++round) {
    std::atomic<bool> may_list = false;
    std::atomic<bool> has_listed = false;
    FaultyHttpProxy proxy(stage.cluster);
    proxy.intercept([](const Received& request) { return request.path == "/api/v1/pods"; },
                    [&](Exchange& exchange) {
                      while (!may_list && !exchange.closed(1ms)) continue;
                      has_listed = exchange.request().query.contains("watch");
                      has_listed ? exchange.hang() : static_cast<void>(exchange.reply(200, list));
                    });
    Webhook webhook(stage, stage.davit(build, sidecar_config, proxy.url()), pod);
    settle(webhook.host());
    may_list = true;
    webhook.review_steadily(listing, [&] { return !has_listed; });
    settle(webhook.host());
    webhook.review_steadily(quiet, [&, end = os::Clock::now() + 1s] { return os::Clock::now() < end; });
  }
  return {{"p50 ms", quantile(quiet)},
          {"p99 ms", quantile(quiet, 0.99)},
          {"listing p50 ms", quantile(listing)},
          {"listing p99 ms", quantile(listing, 0.99)}};
}

}  // namespace davit::test
