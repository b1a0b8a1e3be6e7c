#include "tracing/span.hpp"

#include <davit/testing/checks.hpp>

#include <random>

namespace davit::tracing {
namespace {

using testing::MatchesRegex;

constexpr std::string_view header = "00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01";

TEST(Span, ContinuesItsParentsTraceAndItsSamplingDecision) {
  const Span span = Span::begin("plugin", "work", header);
  EXPECT_EQ(span.parent_id, "00f067aa0ba902b7");
  EXPECT_EQ(span.traceparent(), "00-4bf92f3577b34da6a3ce929d0e0e4736-" + span.id + "-01");
  EXPECT_FALSE(
      Span::begin("plugin", "work", "00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-00").sampled);
}

TEST(Span, BeginsANewTraceUnderAMalformedHeader) {
  std::mt19937 random(7);  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  for (int round = 0; round < 200; ++round) {
    std::string broken(header);
    const std::size_t at = random() % broken.size();
    if (round % 2 == 0) {
      broken.resize(at);
    } else {
      broken[at] = 'z';
    }
    const Span span = Span::begin("plugin", "work", broken);
    EXPECT_EQ(span.parent_id, "") << broken;
    EXPECT_THAT(span.traceparent(), MatchesRegex("00-[0-9a-f]{32}-[0-9a-f]{16}-01")) << broken;
  }
}

}  // namespace
}  // namespace davit::tracing
