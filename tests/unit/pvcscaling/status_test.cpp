#include "pvcscaling/resize/status.hpp"
#include "objects.hpp"

namespace pvcscaling {
namespace {

using davit::test::includes;
using testing::SizeIs;

TEST(Status, ListsAtMostTwoHundredVolumesWithThoseNotOkFirst) {
  std::vector<VolumeStatus> volumes(300, VolumeStatus{.pvc = {"a", "fine"}, .decision = {State::Ok}});
  volumes.back() = {.pvc = {"z", "full"}, .decision = {State::AtMaxSize, "why"}};
  const Json status = inspector_status(inspector(), volumes, {}, noon);
  EXPECT_THAT(status["volumes"].items(), SizeIs(200));
  EXPECT_EQ(status["volumes"].item(0)["claim"], "z/full");
  EXPECT_THAT(status, includes(yaml(R"({volumeCount: 300, conditions: [{type: Ready, status: "True"}, {}, {},
                                        {type: Degraded, reason: AtMaxSize, message: "z/full: why"}]})")));
}

}  // namespace
}  // namespace pvcscaling
