#include "sandbox/router/step.hpp"

#include "sandbox/router/pacer.hpp"

#include <davit/testing/checks.hpp>

namespace sandbox::router {
namespace {

using namespace std::chrono_literals;
using davit::Stage;

constexpr Instant start = Instant() + 1h;

Resolution confirmed(Route route = {.availability = Availability::Ready}) {
  return {std::make_shared<const Route>(std::move(route)), Confirmation{start, start + 5ms}};
}

TEST(Step, ARouteFromTheCacheIsConfirmedBeforeItsFirstUse) {
  Resolution known = confirmed();
  EXPECT_EQ(next_step(known, {.now = start}), Step::Forward);
  known.confirmation.reset();
  EXPECT_EQ(next_step(known, {.now = start}), Step::Confirm);
}

TEST(Step, AnExpiredConfirmationIsRenewedOnlyForANewConnection) {
  EXPECT_EQ(address_validity(confirmed(), start + 300ms), 700ms);
  EXPECT_EQ(address_validity(confirmed(), start + 1min), 0ms);
  EXPECT_EQ(next_step(confirmed(), {.now = start + 1min}), Step::Forward);
  EXPECT_EQ(next_step(confirmed(), {.stage = Stage::AddressExpired, .now = start + 1s}), Step::Confirm);
  EXPECT_EQ(next_step(confirmed(), {.stage = Stage::AddressExpired, .now = start + 10ms}), Step::Forward);
}

TEST(Step, ASlowConfirmationStillLeavesTimeToConnect) {
  Resolution known = confirmed();
  known.confirmation->received = start + 2s;
  EXPECT_EQ(address_validity(known, start + 2s), 250ms);
}

TEST(Step, NothingWaitsForAnApiServerThatIsUnreachable) {
  Resolution known = confirmed({.availability = Availability::Ready, .idle = {.period = 1s}});
  known.confirmation.reset();
  known.can_confirm = false;
  EXPECT_EQ(next_step(known, {.now = start, .wall_time = davit::now()}), Step::Forward);
  EXPECT_EQ(address_validity(known, start), std::nullopt);
  EXPECT_EQ(step_if_not_admitted(known, {.now = start}), Step::Refuse);
}

TEST(Step, ARefusalNeedsAConfirmationFromAfterTheRequestArrived) {
  EXPECT_EQ(step_if_not_admitted(confirmed({}), {.age = 1ms, .now = start + 10ms}), Step::Confirm);
  EXPECT_EQ(step_if_not_admitted(confirmed({}), {.age = 11ms, .now = start + 10ms}), Step::Refuse);
}

TEST(Step, ActivityIsWrittenFirstUnlessThatHasFailed) {
  const Resolution known = confirmed({.availability = Availability::Ready, .idle = {.period = 1min}});
  Progress request{.now = start, .wall_time = davit::now()};
  EXPECT_EQ(next_step(known, request), Step::RecordActivity);
  request.can_record_activity = false;
  EXPECT_EQ(next_step(known, request), Step::Forward);
}

TEST(Step, AFailedConnectIsRetriedThreeTimes) {
  EXPECT_EQ(retry_delay({.failed_connects = 1}), 200ms);
  EXPECT_EQ(retry_delay({.failed_connects = 2}), 400ms);
  EXPECT_EQ(retry_delay({.failed_connects = 3}), 800ms);
  const Progress exhausted{.stage = Stage::ConnectFailed, .failed_connects = 4};
  EXPECT_EQ(next_step(confirmed(), exhausted), Step::Refuse);
  EXPECT_EQ(next_step(confirmed({.availability = Availability::Asleep}), exhausted), Step::WaitForPod);
}

TEST(Step, APodThatHasJustStartedIsRetriedQuicklyAndWithoutLimit) {
  EXPECT_EQ(retry_delay({.failed_connects = 1, .has_waited_for_pod = true}), 5ms);
  EXPECT_EQ(retry_delay({.failed_connects = 100'000, .has_waited_for_pod = true}), 150ms);
}

TEST(Pacer, SpacesOutTheRequestsOfEachSandbox) {
  Pacer pacer;
  EXPECT_EQ(pacer.reserve_turn("a", start), 0ms);
  EXPECT_EQ(pacer.reserve_turn("a", start), 5ms);
  EXPECT_EQ(pacer.reserve_turn("a", start + 1ms), 9ms);
  EXPECT_EQ(pacer.reserve_turn("b", start), 0ms);
  EXPECT_EQ(pacer.reserve_turn("a", start + 1s), 0ms);
}

}  // namespace
}  // namespace sandbox::router
