#include "webhook/router.hpp"

#include "net/route.hpp"
#include "telemetry/metrics.hpp"

#include <davit/testing/checks.hpp>
#include <davit/text.hpp>

#include <atomic>
#include <latch>
#include <thread>

namespace davit::webhook {
namespace {

const Webhook labels{"labels.example.com", "/labels", false, Json::object()};

// Sends one admission request through the router. Returns the handler's denial, or the router's own error.
std::string admit(const Router& router, const std::string& path = labels.path) {
  const std::shared_ptr<net::Route> route = router.find(path);
  if (!route) return "no route";
  const Json review{
      {"apiVersion", "admission.k8s.io/v1"}, {"kind", "AdmissionReview"}, {"request", {{"uid", "u"}}}};
  const net::ServerResponse response = route->answer(
      {.method = "POST", .headers = {{"Content-Type", "application/json"}}, .body = review.dump()},
      os::Clock::now() + test::default_patience);
  return std::string(Json::parse(response.body)["response"]["status"]["message"].as_string());
}

// The handler reads a string that is freed with it, so a sanitizer reports any call after its removal.
Router::Reviewer denying_with(std::string message) {
  return
      [message = std::make_shared<std::string>(std::move(message))](const Review&, const os::CancelScope&) {
        return Verdict{.allowed = false, .message = *message};
      };
}

TEST(Router, EveryRequestReachesAHandlerWhileThePluginIsReplaced) {
  telemetry::Metrics metrics;
  Router router(metrics);
  os::Cleanup handler = router.add("plugin", labels, denying_with("0"));

  constexpr int last_version = 200;
  std::atomic<int> requests = 0;
  std::vector<std::jthread> clients(4);
  for (std::jthread& client : clients) {
    client = std::jthread([&] {
      for (int newest = 0; newest < last_version; ++requests) {
        const std::string message = admit(router);
        ASSERT_THAT(message, testing::MatchesRegex("[0-9]+"));
        ASSERT_GE(std::stoi(message), std::exchange(newest, std::stoi(message)));
      }
    });
  }
  for (int version = 1; version <= last_version; ++version) {
    for (const int seen = requests; requests == seen && !HasFailure();) std::this_thread::yield();
    const auto paused = router.pause("plugin", {});
    handler = {};
    handler = router.add("plugin", labels, denying_with(concat(version)));
    EXPECT_THAT(metrics.render(), testing::HasSubstr(R"(webhook="/labels")"));
  }
  clients.clear();
  handler = {};
  EXPECT_EQ(admit(router), "no route");
}

TEST(Router, RemovingAHandlerCancelsItsCallsAndWaitsForThemWhileOtherPluginsServe) {
  telemetry::Metrics metrics;
  Router router(metrics);
  constexpr int calls = 4;
  std::latch entered(calls);
  std::atomic<int> cancelled = 0;
  os::Cleanup slow = router.add("slow", labels, [&](const Review&, const os::CancelScope& scope) {
    entered.count_down();
    scope.sleep(os::Duration::max());
    cancelled += scope.cancelled() ? 1 : 0;
    return Verdict();
  });
  const os::Cleanup other = router.add("other", {"other.example.com", "/other"}, denying_with("other"));

  std::vector<std::jthread> clients(calls);
  for (std::jthread& client : clients) client = std::jthread([&] { admit(router); });
  entered.wait();
  EXPECT_EQ(admit(router, "/other"), "other");
  EXPECT_FALSE(router.pause("slow", os::CancelScope().within({})).has_value());
  slow = {};
  EXPECT_EQ(cancelled, calls);
}

}  // namespace
}  // namespace davit::webhook
