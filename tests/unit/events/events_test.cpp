#include "api/client.hpp"
#include "events/event_recorder.hpp"
#include "support/scripted_server.hpp"

#include <davit/names.hpp>
#include <davit/testing/checks.hpp>
#include <davit/text.hpp>

#include <latch>

namespace davit::events {
namespace {

using namespace std::chrono_literals;
using test::includes;
using test::yaml;
using testing::ElementsAre;
using testing::SizeIs;
using testing::StartsWith;

EventInput about(std::string_view name, std::string message = "m") {
  return {{{"kind", "Pod"}, {"namespace", "n"}, {"name", name}, {"uid", name}},
          "c",
          false,
          "Why",
          std::move(message)};
}

class Correlation : public testing::Test {
 protected:
  Json next(const EventInput& input) {
    const auto write = correlator.correlate(input, instant, parse_time("2030-01-01T00:00:00Z"));
    return write ? Json(write->event).set("repeats", write->repeats) : Json();
  }

  EventCorrelator correlator;
  os::Instant instant = os::Clock::now();
};

TEST_F(Correlation, CountsRepeatsOnOneEventAndAllowsABurstThenOneInFiveMinutes) {
  const Json first = next(about("a"));
  EXPECT_THAT(first, includes(yaml("{count: 1, repeats: false, type: Normal, involvedObject: {uid: a}}")));
  for (int i = 2; i <= 25; ++i) {
    EXPECT_THAT(next(about("a")),
                includes({{"count", i}, {"repeats", true}, {"metadata", first["metadata"]}}));
  }
  EXPECT_EQ(next(about("a")), Json());
  EXPECT_NE(next(about("b")), Json());
  instant += 300s;
  EXPECT_EQ(next(about("a"))["count"], Json(27));
  EXPECT_EQ(next(about("a")), Json());
}

TEST_F(Correlation, FoldsTheTenthDistinctMessageUntilTenQuietMinutes) {
  std::set<std::string> names;
  for (int i = 1; i <= 12; ++i) names.emplace(next(about("a", concat(i)))["metadata"]["name"].as_string());
  EXPECT_THAT(names, SizeIs(10));
  EXPECT_THAT(next(about("a", "x")),
              includes({{"count", 4}, {"message", "(combined from similar events): x"}}));
  instant += 601s;
  EXPECT_EQ(next(about("a", "y"))["message"], "y");
}

TEST_F(Correlation, MakesAValidNameAndCutsAMessageBetweenCharacters) {
  EXPECT_THAT(std::string(next(about("a"))["metadata"]["name"].as_string()),
              StartsWith("a.1a46e83335d50000"));
  EXPECT_TRUE(is_dns_subdomain(next(about("system:Odd"))["metadata"]["name"].as_string()));
  EXPECT_TRUE(is_dns_subdomain(next(about(std::string(253, 'a')))["metadata"]["name"].as_string()));
  EXPECT_EQ(next(about("b", std::string(1023, 'x') + "é"))["message"], std::string(1023, 'x'));
}

std::vector<std::string> methods_after(const std::vector<EventInput>& inputs, const test::Script& script) {
  const test::ScriptedServer server(script);
  api::Client client({.server = server.url()});
  EventRecorder recorder(client, {.retry_delay = 1ms});
  for (const EventInput& input : inputs) recorder.record(input);
  EXPECT_TRUE(recorder.flush({}));
  std::vector<std::string> methods;
  for (const test::Received& request : server.requests()) methods.push_back(request.method);
  return methods;
}

TEST(EventRecorder, TriesTwelveTimesOnTransportErrorsAndOnceOnARejection) {
  EXPECT_THAT(methods_after({about("a")}, [](test::Exchange& exchange) { exchange.cut(); }), SizeIs(12));
  EXPECT_THAT(methods_after({about("a")}, [](test::Exchange& exchange) { exchange.reply(403); }), SizeIs(1));
}

TEST(EventRecorder, CreatesAgainAnEventThatHasExpired) {
  const auto script = [](test::Exchange& exchange) {
    exchange.reply(exchange.request().method == "PATCH" ? 404 : 201, R"({"kind":"Status"})");
  };
  EXPECT_THAT(methods_after({about("a"), about("a")}, script), ElementsAre("POST", "PATCH", "POST"));
}

TEST(EventRecorder, DropsRatherThanBlocksWhenItsQueueIsFull) {
  std::latch all_recorded(1);
  const test::ScriptedServer server([&](test::Exchange& exchange) {
    all_recorded.wait();
    exchange.reply(201);
  });
  api::Client client({.server = server.url()});
  EventRecorder recorder(client, {.queue_limit = 3});
  for (int i = 0; i < 10; ++i) recorder.record(about(concat("a", i)));
  all_recorded.count_down();
  EXPECT_TRUE(recorder.flush({}));
  EXPECT_THAT(server.requests(), SizeIs(3));
}

}  // namespace
}  // namespace davit::events
