#include "bridge/leading_actions.hpp"

#include "bridge/call.hpp"
#include "bridge/instance.hpp"
#include "os/backoff.hpp"

namespace davit::bridge {
namespace {

constexpr auto time_for_leading_action = std::chrono::minutes(5);

}  // namespace

void LeadingActions::add(void* context, Function action) {
  remaining_.emplace_back(context, action);
  is_done_ = false;
}

std::optional<std::string> LeadingActions::run(Instance& instance, const os::CancelScope& scope) {
  const std::scoped_lock one_at_a_time(running_);
  for (; !remaining_.empty(); remaining_.pop_front()) {
    davit_call call(instance, "an on_leading action", Phase::Working, scope.within(time_for_leading_action));
    is_failing_ =
        invoke(call, [&] { return remaining_.front().second(remaining_.front().first, &call); }) != DAVIT_OK;
    if (is_failing_) return call.failure();
  }
  const std::scoped_lock lock(mutex_);
  is_done_ = true;
  finished_.notify_all();
  return std::nullopt;
}

void LeadingActions::run_until_done(Instance& instance, const os::CancelScope& scope) {
  os::Backoff backoff({.first = std::chrono::milliseconds(100)});
  while (const auto failure = run(instance, scope)) {
    if (scope.ended()) return;
    log::error("an on_leading action failed, and will be retried",
               {{"plugin", instance.name()}, {"error", *failure}});
    if (!scope.sleep(backoff.after_failure(os::Clock::now()))) return;
  }
}

bool LeadingActions::wait(const os::CancelScope& scope) {
  std::unique_lock lock(mutex_);
  return scope.wait(finished_, lock, [this] { return is_done(); });
}

}  // namespace davit::bridge
