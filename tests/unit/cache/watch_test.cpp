#include "cache/resource_version.hpp"
#include "cache/watch_decoder.hpp"
#include "cache/watch_spec.hpp"
#include "support/scripted_api.hpp"

#include <davit/testing/checks.hpp>
#include <davit/text.hpp>

namespace davit::test {
namespace {

using testing::HasSubstr;

TEST(Versions, OrderByLengthThenBytesAndOthersOnlyByEquality) {
  using cache::compare_versions;
  const std::string wide(40, '1');
  EXPECT_TRUE(std::is_lt(compare_versions("9", "10")));
  EXPECT_TRUE(std::is_lt(compare_versions("10", wide)));
  EXPECT_TRUE(std::is_gt(compare_versions(wide.substr(1) + "2", wide)));
  EXPECT_TRUE(std::is_eq(compare_versions("abc", "abc")));
  for (const std::string_view odd : {"abc", "0", "007", "", "-1"}) {
    EXPECT_TRUE(compare_versions(odd, "9") == std::partial_ordering::unordered) << odd;
    EXPECT_TRUE(compare_versions("9", odd) == std::partial_ordering::unordered) << odd;
  }
}

TEST(WatchDecoder, FindsEventsWhereverTheBytesAreCut) {
  const std::string text = event("ADDED", pod("a", "1")) + event("BOOKMARK", pod("", "2")) + "\n" +
                           event("DELETED", pod("é", "3")) + R"({"type":"ADD)";
  for (std::size_t cut = 0; cut <= text.size(); ++cut) {
    std::string seen;
    const std::function note = [&](const cache::WatchEvent& one) {
      seen += concat(static_cast<int>(one.type), one.object->name(), one.object->version(), " ");
    };
    cache::WatchDecoder decoder({});
    decoder.feed(std::string_view(text).substr(0, cut), note);
    decoder.feed(std::string_view(text).substr(cut), note);
    ASSERT_EQ(seen, "0a1 22 1é3 ") << "cut at " << cut;
  }
}

TEST(WatchDecoder, RefusesAnEventWithNoEnd) {
  cache::WatchDecoder decoder({});
  const std::string block(cache::WatchDecoder::max_event_bytes / 2 + 1, ' ');
  decoder.feed(block, {});
  EXPECT_THAT(refusal([&] { decoder.feed(block, {}); }), HasSubstr("longer than"));
}

TEST(WatchSpec, DecidesMembershipAsTheServerDoes) {
  const auto object =
      object_of(yaml("{metadata: {name: 'a,b', labels: {x: '1'}}, spec: {nodeName: k, replicas: 2}}"));
  const auto within = [&](std::string labels, std::string fields) {
    return cache::SelectorMatcher({.labels = std::move(labels), .fields = std::move(fields)})
        .includes(*object);
  };
  EXPECT_TRUE(within("x", "spec.nodeName=k,spec.replicas==2,status.phase!=Failed"));
  EXPECT_TRUE(within("", "metadata.name=a\\,b,spec.unschedulable=false,spec.other="));
  EXPECT_FALSE(within("x=2", ""));
  EXPECT_FALSE(within("", "spec.nodeName!=k"));
  EXPECT_THAT(refusal([&] { within("", "spec.nodeName"); }), HasSubstr("expected path=value"));
}

}  // namespace
}  // namespace davit::test
