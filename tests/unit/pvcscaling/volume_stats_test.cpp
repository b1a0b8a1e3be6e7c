#include "pvcscaling/usage/volume_stats.hpp"
#include "objects.hpp"
#include "support/random.hpp"

#include <limits>

namespace pvcscaling {
namespace {

using davit::concat;
using testing::HasSubstr;
using testing::SizeIs;

TEST(Usage, RoundsToTheNearestWithHalvesUp) {
  EXPECT_EQ((Usage{1000, 205}.percent()), 80);
  EXPECT_EQ((Usage{1000, 206}.percent()), 79);
  EXPECT_EQ((Usage{1000, 15}.percent()), 99);
  EXPECT_EQ((Usage{std::numeric_limits<Bytes>::max(), 0}.percent()), 100);
}

TEST(VolumeStatsParsing, RejectsAResponseWithTooManyValuesBeforeParsing) {
  const auto zeros = [](std::size_t count) { return Json::array(Json::Array(count, Json(0))).dump(); };
  EXPECT_THAT(parse_sidecar_response(zeros(max_sidecar_values), noon), SizeIs(1));
  EXPECT_THAT(davit::test::refusal([&] { parse_sidecar_response(zeros(max_sidecar_values + 1), noon); }),
              HasSubstr("more than 32768 JSON values"));
  EXPECT_THAT(davit::test::refusal([&] {
                parse_kubelet_summary(concat(R"({"pods":)", zeros(max_kubelet_values), "}"), noon);
              }),
              HasSubstr("more than 262144 JSON values"));
}

TEST(VolumeStatsParsing, NeverReturnsImpossibleStatsForACorruptResponse) {
  const std::string reply =
      R"([{"pvc_name":"a","all_bytes":1000,"free_bytes":200,"available_bytes":100,"all_inodes":9,"free_inodes":3}])";
  davit::test::Random random;
  int accepted = 0;
  for (int i = 0; i < 3000; ++i) {
    try {
      for (const auto& [name, scrape] : parse_sidecar_response(random.damage(reply), noon)) {
        ASSERT_NE(scrape.stats.has_value(), !scrape.failure.empty());
        if (!scrape.stats) continue;
        ASSERT_TRUE(scrape.stats->space.percent() >= 0 && scrape.stats->space.percent() <= 100);
        ++accepted;
      }
    } catch (const davit::Error& error) {
      ASSERT_EQ(error.code(), davit::Code::Invalid);
    }
  }
  EXPECT_GT(accepted, 100);
}

TEST(VolumeStatsParsing, RequiresKubeletStatsToBeCompleteAndRecent) {
  const auto results = parse_kubelet_summary(yaml(R"(pods: [{volume: [
    {pvcRef: {namespace: a, name: good}, capacityBytes: 10, availableBytes: 0, time: "2030-01-01T11:55:00Z"},
    {pvcRef: {namespace: a, name: old}, capacityBytes: 10, availableBytes: 0, time: "2030-01-01T11:54:59Z"},
    {pvcRef: {namespace: a, name: part}, capacityBytes: 10, time: "2030-01-01T12:00:00Z"},
    {name: token}]}])")
                                                 .dump(),
                                             noon);
  EXPECT_THAT(results, SizeIs(3));
  EXPECT_TRUE(results.at({"a", "good"}).stats);
  EXPECT_FALSE(results.at({"a", "old"}).stats);
  EXPECT_FALSE(results.at({"a", "part"}).stats);
}

TEST(VolumeStatsParsing, KeepsTheLargestTotalAndThenTheHighestUsageOfASharedPvc) {
  ScrapeResult scrape;
  for (const VolumeStats& one : {stats_with_used(99, noon, 100), stats_with_used(10, noon, 120),
                                 stats_with_used(20, noon, 120), stats_with_used(15, noon, 120)})
    scrape.merge({one});
  EXPECT_EQ(scrape.stats->space.used(), 20);
}

}  // namespace
}  // namespace pvcscaling
