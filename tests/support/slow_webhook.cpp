#include "support/slow_webhook.hpp"

#include "os/cancel_scope.hpp"
#include "os/file.hpp"

#include <davit/base64.hpp>
#include <davit/testing/checks.hpp>
#include <davit/text.hpp>

#include <utility>

namespace davit::test {
namespace {

constexpr std::string_view configurations =
    "/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations";

}  // namespace

SlowWebhook::SlowWebhook(ControlPlane& cluster, std::string ns, std::chrono::milliseconds delay,
                         std::chrono::seconds timeout)
    : cluster_(cluster),
      ns_(std::move(ns)),
      server_([this](Exchange& exchange) { review(exchange); },
              {.tls = ServerIdentity{os::read_file(cluster.folder() + "/server.crt"),
                                     os::read_file(cluster.folder() + "/server.key")}}) {
  Json webhook = yaml(R"({name: slow.test.example, admissionReviewVersions: [v1], sideEffects: None,
    rules: [{apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [pods]}]})");
  webhook.set("timeoutSeconds", timeout.count());
  webhook.set("namespaceSelector", {{"matchLabels", {{"kubernetes.io/metadata.name", ns_}}}});
  webhook.set("clientConfig", {{"url", server_.url()},
                               {"caBundle", encode_base64(os::read_file(cluster.folder() + "/ca.crt"))}});
  cluster.create(configurations, {{"metadata", {{"name", ns_}}}, {"webhooks", Json::array({webhook})}});
  must(eventually([&] {
    cluster.create(concat("/api/v1/namespaces/", ns_, "/pods?dryRun=All"),
                   yaml("{metadata: {name: probe}, spec: {containers: [{name: a, image: a}]}}"));
    return !server_.requests().empty();
  }));
  delay_ = delay;
}

SlowWebhook::~SlowWebhook() {
  delay_ = std::chrono::milliseconds(0);
  EXPECT_NO_THROW(cluster_.remove(concat(configurations, "/", ns_)));
  EXPECT_TRUE(eventually([&] { return held(); }, 0));
}

void SlowWebhook::review(Exchange& exchange) {
  using std::chrono::milliseconds;
  ++held_;
  const os::Instant began = os::Clock::now();
  const auto left = [&] { return std::chrono::ceil<milliseconds>(began + delay_.load() - os::Clock::now()); };
  for (milliseconds wait = left(); wait > milliseconds(0); wait = left()) {
    if (exchange.closed(std::min(wait, milliseconds(100)))) break;
  }
  const Json uid = Json::parse(exchange.request().body)["request"]["uid"];
  exchange.reply(200, Json{{"apiVersion", "admission.k8s.io/v1"},
                           {"kind", "AdmissionReview"},
                           {"response", {{"uid", uid}, {"allowed", true}}}}
                          .dump());
  --held_;
}

}  // namespace davit::test
