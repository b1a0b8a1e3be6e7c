#include "pvcscaling/resize/event_throttle.hpp"
#include "objects.hpp"

namespace pvcscaling {
namespace {

using namespace std::chrono_literals;

TEST(EventThrottle, AllowsAnEventWhenItsCauseBeginsAndThenHourly) {
  EventThrottle event_throttle;
  for (const auto& [time, due] :
       {std::pair(noon, true), {noon + 59min, false}, {noon + 60min, true}, {noon + 61min, false}}) {
    EXPECT_EQ(event_throttle.is_due("a", time), due);
    event_throttle.end_poll();
  }
  event_throttle.end_poll();
  EXPECT_TRUE(event_throttle.is_due("a", noon + 62min));
}

}  // namespace
}  // namespace pvcscaling
