#include "pvcscaling/resize/resize_record.hpp"
#include "objects.hpp"

namespace pvcscaling {
namespace {

using namespace std::chrono_literals;

TEST(ResizeRecords, SurviveARestoreButAreIgnoredIfMalformedOrOfAnotherPvc) {
  Json pvc =
      with_resize(yaml("metadata: {uid: u, creationTimestamp: '2030-01-01T00:00:00Z'}"), {noon, gi, 7});
  EXPECT_THAT(record_from_annotation(pvc), testing::Optional(testing::FieldsAre(noon, gi, 7)));
  EXPECT_THAT(latest_record(yaml("{requestedAt: '2030-01-01T13:00:00Z', requestedSize: 2Gi}"), pvc),
              testing::Optional(testing::FieldsAre(noon + 1h, 2 * gi, 7)));
  EXPECT_FALSE(record_from_status(yaml("{requestedAt: '2029-12-31T23:59:59Z', requestedSize: 2Gi}"), pvc));
  EXPECT_FALSE(record_from_status(
      yaml("{requestedAt: '2030-01-01T13:00:00Z', requestedSize: 2Gi, claimUID: other}"), pvc));
  EXPECT_FALSE(record_from_annotation(davit::apply_merge_patch(pvc, annotated("last-resize: '{'"))));
  pvc.edit("metadata").set("uid", "other");
  EXPECT_TRUE(record_from_annotation(pvc));
  EXPECT_TRUE(record_from_annotation(
      davit::apply_merge_patch(pvc, yaml("spec: {resources: {requests: {storage: 2Gi}}}"))));
  EXPECT_FALSE(record_from_annotation(
      davit::apply_merge_patch(pvc, yaml("spec: {resources: {requests: {storage: 1Mi}}}"))));
}

}  // namespace
}  // namespace pvcscaling
