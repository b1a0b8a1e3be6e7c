#include "cache/list_decoder.hpp"

#include "support/random.hpp"

#include <davit/testing/checks.hpp>
#include <davit/text.hpp>

namespace davit::test {
namespace {

TEST(ListDecoder, GivesEachItemAndTheRestWhereverTheBytesAreCut) {
  Random random;
  for (int round = 0; round < 300; ++round) {
    Json items = Json::array();
    Json placeholders = Json::array();
    for (std::size_t left = random.below(5); left > 0; --left) {
      items.push({{"items", Json::array({Json::object()})}, {"value", random.json(3)}});
      placeholders.push(0);
    }
    Json list{{"a", random.json(3)}, {"items", items}, {"others", Json::array({Json::object()})}};
    const std::string text = list.dump();

    cache::ListDecoder decoder;
    Json found = Json::array();
    for (std::size_t at = 0, size = 0; at < text.size(); at += size) {
      size = 1 + random.below(20);
      decoder.feed(std::string_view(text).substr(at, size),
                   [&](std::string_view item) { found.push(Json::parse(item)); });
    }
    ASSERT_EQ(found, Json::parse(items.dump())) << text;
    ASSERT_EQ(Json::parse(decoder.envelope()), Json::parse(list.set("items", placeholders).dump())) << text;
  }
}

TEST(ListDecoder, ReadsIndentedTextAndRefusesAnEndlessItem) {
  cache::ListDecoder decoder;
  int count = 0;
  decoder.feed("{\n  \"items\" :\n  [ {} ,\r\n {}, {\"a\": \"", [&](std::string_view) { ++count; });
  EXPECT_EQ(count, 2);
  EXPECT_THAT([&] { decoder.feed(std::string(cache::ListDecoder::max_part_bytes, 'x'), {}); },
              fails(Code::Invalid, "longer than"));
}

}  // namespace
}  // namespace davit::test
