#include "pvcscaling/resize/status.hpp"

#include "pvcscaling/api/size.hpp"

#include <davit/metadata.hpp>

#include <algorithm>
#include <functional>

namespace pvcscaling {
namespace {

using davit::concat;
using davit::Condition;

constexpr std::size_t most_listed = 200;

Json describe(const Volume& volume) {
  const Decision& decision = volume.decision;
  Json entry{{"claim", volume.claim.to_string()}, {"state", name_of(decision.state)}};
  if (!decision.message.empty()) entry.set("message", decision.message);
  if (volume.capacity > 0) entry.set("capacity", size_text(volume.capacity));
  if (volume.reading) entry.set("usedSpacePercentage", volume.reading->space.percent());
  if (volume.reading && volume.reading->inodes)
    entry.set("usedInodesPercentage", volume.reading->inodes->percent());
  if (decision.target > 0) entry.set("recommendedSize", size_text(decision.target));
  if (decision.next_resize_at) entry.set("nextResizeAt", davit::format_time(*decision.next_resize_at));
  return entry;
}

Json listed(const std::vector<Volume>& volumes) {
  Json list;
  for (const bool fine : {false, true}) {
    for (const Volume& volume : volumes) {
      if ((volume.decision.state == State::Ok) == fine && list.size() < most_listed)
        list.push(describe(volume));
    }
  }
  return list;
}

const Volume* first(const std::vector<Volume>& volumes, const std::function<bool(const Volume&)>& holds) {
  const auto found = std::ranges::find_if(volumes, holds);
  return found == volumes.end() ? nullptr : &*found;
}

const Volume* first_in(const std::vector<Volume>& volumes, State state) {
  return first(volumes, [state](const Volume& volume) { return volume.decision.state == state; });
}

std::string about(const Volume& volume) {
  return concat(volume.claim.to_string(), ": ", volume.decision.message);
}

Condition ready(const Json& inspector) {
  if (inspector["spec"]["pvcScaling"].is_null())
    return {"Ready", "False", "NoPolicy", "spec.pvcScaling is not set"};
  if (std::string error = spec_error(inspector); !error.empty())
    return {"Ready", "False", "InvalidSpec", std::move(error)};
  return {"Ready", "True", "Valid", "The spec is valid"};
}

Condition usage_available(const std::vector<Volume>& volumes) {
  if (volumes.empty()) return {"UsageAvailable", "False", "NoPods", "No claim is enrolled"};
  if (const Volume* blind = first_in(volumes, State::NoData))
    return {"UsageAvailable", "False", "NoData", about(*blind)};
  return {"UsageAvailable", "True", "Available", "No claim lacks a reading"};
}

Condition resizing(const std::vector<Volume>& volumes) {
  if (const Volume* busy = first_in(volumes, State::Resizing))
    return {"Resizing", "True", "Resizing", about(*busy)};
  return {"Resizing", "False", "Idle", "No claim is being resized"};
}

Condition degraded(const std::vector<Volume>& volumes) {
  const Volume* worst = first(volumes, [](const Volume& volume) { return !volume.trouble().empty(); });
  if (worst) return {"Degraded", "True", std::string(worst->trouble()), about(*worst)};
  return {"Degraded", "False", "Healthy", "No claim needs attention"};
}

}  // namespace

std::string_view Volume::trouble() const {
  if (is_alarming(decision.state)) return name_of(decision.state);
  if (stalled) return "ResizeStalled";
  return decision.fills_during_cooldown ? "WillFillDuringCooldown" : "";
}

Json inspector_status(const Json& inspector, const std::vector<Volume>& volumes, Json requests,
                      davit::Time now) {
  const std::int64_t generation = inspector["metadata"]["generation"].as_int();
  Json status{{"conditions", inspector["status"]["conditions"]},
              {"observedGeneration", generation},
              {"volumeCount", volumes.size()}};
  if (!volumes.empty()) status.set("volumes", listed(volumes));
  if (!requests.empty()) status.set("pvcScalingStatus", std::move(requests));
  for (const Condition& condition :
       {ready(inspector), usage_available(volumes), resizing(volumes), degraded(volumes)}) {
    davit::set_condition(status, condition, generation, now);
  }
  return status;
}

}  // namespace pvcscaling
