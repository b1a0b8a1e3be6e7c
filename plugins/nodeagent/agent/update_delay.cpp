#include "nodeagent/agent/update_delay.hpp"

#include "nodeagent/agent/config_secret.hpp"

#include <davit/metadata.hpp>
#include <davit/time.hpp>

namespace nodeagent {
namespace {

using namespace std::chrono_literals;

constexpr std::chrono::nanoseconds longest_delay = std::chrono::years(1);

std::optional<std::chrono::nanoseconds> delay_of(const davit::Object& node) {
  try {
    return std::clamp(davit::parse_duration(annotation(node.json(), annotations::delay)), 0ns, longest_delay);
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace

UpdateDelay::Due UpdateDelay::choose(const davit::Context& ctx, const std::optional<davit::Object>& node,
                                     const davit::Object& latest, bool at_once) {
  if (node) delay_ = delay_of(*node).value_or(delay_);
  if (!at_once && due_secret_ && due_secret_->uid() == latest.uid() && has_new_config(*due_secret_, latest)) {
    const Clock::time_point now = Clock::now();
    if (!update_due_at_) {
      update_due_at_ = now + (node ? delay_ : 0ns);
      if (*update_due_at_ > now) ctx.info("delaying the update", {{"delay", davit::format_duration(delay_)}});
    }
    if (*update_due_at_ > now)
      return {*due_secret_, std::chrono::ceil<std::chrono::milliseconds>(*update_due_at_ - now)};
  }
  due_secret_ = latest;
  update_due_at_.reset();
  return {latest};
}

}  // namespace nodeagent
