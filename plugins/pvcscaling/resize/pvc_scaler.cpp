#include "pvcscaling/resize/pvc_scaler.hpp"

#include "pvcscaling/api/pvc.hpp"
#include "pvcscaling/resize/confirmation.hpp"

#include <davit/error.hpp>

#include <utility>

namespace pvcscaling {
namespace {

using davit::concat;
using davit::Object;

constexpr int max_attempts = 3;

}  // namespace

/// The PVC as it was last read, with the StorageClass, policy and resize record that apply to it.
struct PvcScaler::PvcSnapshot {
  std::optional<Object> pvc;
  std::optional<Object> storage_class;
  Policy policy;
  std::vector<std::string> lifted_limits;
  std::optional<ResizeRecord> last_resize;
};

void PvcScaler::observe(const davit::Key& key, const std::optional<Object>& pvc) {
  const std::string_view uid = pvc ? pvc->uid() : "";
  if (uid != uid_) *this = {};
  uid_ = uid;
  volume_.pvc = key;
  volume_.capacity = capacity_of(json_of(pvc));
  history_.observe_capacity(volume_.capacity, davit::now());
}

PvcScaler::PvcSnapshot PvcScaler::take_snapshot(const ScaleContext& poll, std::optional<Object> pvc) const {
  const Json& json = json_of(pvc);
  const auto& mounting_pods = poll.selected.mounting_pods;
  const Json pod = mounting_pods.empty() ? Json() : parse_uncached(mounting_pods.front()->pod);
  PvcSnapshot snapshot{
      .storage_class = poll.ctx.get(poll.caches.storage_classes, {"", std::string(storage_class_of(json))}),
      .policy = resolve_policy(poll.inspector.json(), pod, json),
      .lifted_limits = lifted_limits(poll.inspector.json(), pod, json),
      .last_resize =
          latest_record(poll.inspector["status"]["pvcScalingStatus"][volume_.pvc.to_string()], json)};
  snapshot.pvc = std::move(pvc);
  return snapshot;
}

void PvcScaler::scale(const ScaleContext& poll, ScrapeResult scrape) {
  const davit::Key key = volume_.pvc;
  const std::string uid_before_scrape = uid_;
  const Bytes capacity_before_scrape = volume_.capacity;
  const auto refresh = [&](std::optional<Object> pvc) {
    observe(key, pvc);
    // This includes a PVC that has just been bound, whose first capacity the history does not count as a
    // change.
    const bool changed_since_scrape = uid_ != uid_before_scrape || volume_.capacity != capacity_before_scrape;
    if (scrape.stats && (changed_since_scrape || history_.predates_capacity(*scrape.stats))) {
      scrape = {.failure = "the latest volume stats are from before the PVC's capacity changed"};
    }
    return take_snapshot(poll, std::move(pvc));
  };

  PvcSnapshot snapshot = refresh(poll.ctx.get(poll.caches.pvcs, key));
  Trend trend = history_.add(scrape.stats, snapshot.policy);
  Decision decision;
  for (int attempt = 1;; ++attempt) {
    decision =
        decide({json_of(snapshot.pvc), json_of(snapshot.storage_class), snapshot.policy,
                poll.selected.conflicting_inspector, scrape, trend, snapshot.last_resize, davit::now()});
    volume_.stats = scrape.stats;
    if (decision.state != State::Grow) break;
    const std::string unconfirmed =
        why_unconfirmed(poll.ctx, poll.caches, {poll.inspector, poll.selected, *snapshot.pvc, *scrape.stats});
    if (!unconfirmed.empty()) {
      decision = {State::NoData, concat("the resize waits for the next poll, because ", unconfirmed)};
      break;
    }
    try {
      resize(poll, snapshot, trend, decision);
      break;
    } catch (const davit::Error& error) {
      if (poll.ctx.cancelled()) throw;
      if (attempt < max_attempts && (error.is_conflict() || error.is_not_found())) {
        // The PVC has changed or is gone, so read it from the API server and decide again. The change may be
        // a reason not to resize, such as a higher threshold.
        snapshot = refresh(poll.ctx.fetch(davit::kinds::persistent_volume_claim, key));
        trend = history_.add(scrape.stats, snapshot.policy);
        continue;
      }
      // The write may have succeeded despite the error. If so, the next poll finds its last-resize
      // annotation.
      decision = {State::Rejected,
                  std::string(davit::truncate(error.status()["message"].as_string(error.what()), 512)),
                  decision.target};
      ++volume_.resizes_rejected;
      break;
    }
  }

  volume_.decision = std::move(decision);
  if (scrape.stats) volume_.last_stats_time = scrape.stats->time;
  volume_.rate = trend.rate;
  volume_.max_size = snapshot.policy.max_size;
  volume_.exports_metrics = snapshot.pvc && poll.selected.conflicting_inspector.empty();
  keeps_records_ = volume_.exports_metrics && !snapshot.policy.dry_run;
  const davit::Time now = davit::now();
  track_resize(poll, snapshot, now);
  record_warnings(poll, snapshot, now);
}

// Raises the PVC's storage request. The write is conditional on the PVC's resourceVersion, so it can never
// lower a request that someone else has just raised.
void PvcScaler::resize(const ScaleContext& poll, PvcSnapshot& snapshot, const Trend& trend,
                       Decision& decision) {
  const ResizeRecord record{std::chrono::floor<std::chrono::seconds>(davit::now()), decision.target,
                            volume_.stats->space.total};
  snapshot.pvc = poll.ctx.save(*snapshot.pvc, with_resize(snapshot.pvc->json(), record));
  snapshot.last_resize = record;
  ++volume_.resizes_requested;

  const std::string message = concat("growing from ", format_size(volume_.capacity), " to ",
                                     format_size(decision.target), ": ", trend.trigger);
  poll.ctx.info(message, {{"claim", volume_.pvc.to_string()}});
  record_event(poll, snapshot, false, "ResizeRequested", message);
  decision = {State::Resizing, concat("waiting for the capacity to reach ", format_size(decision.target))};
  if (snapshot.policy.cooldown > Duration::zero())
    decision.next_resize_at = record.requested_at + snapshot.policy.cooldown;
}

void PvcScaler::track_resize(const ScaleContext& poll, const PvcSnapshot& snapshot, davit::Time now) {
  const State state = volume_.decision.state;
  const bool is_own_request =
      snapshot.last_resize && snapshot.last_resize->requested_size == request_of(json_of(snapshot.pvc));
  if (state == State::Resizing && is_own_request) {
    pending_size_ = snapshot.last_resize->requested_size;
  } else if (pending_size_ > 0 && volume_.capacity >= pending_size_ && state > State::Resizing) {
    pending_size_ = 0;
    record_event(poll, snapshot, false, "ResizeCompleted",
                 concat("the capacity is now ", format_size(volume_.capacity)));
  }

  if (state != State::Resizing && state != State::FilesystemNotGrown) {
    waiting_since_.reset();
  } else if (!waiting_since_) {
    // If the plugin requested this resize, the timeout runs from the recorded time of the request, so that a
    // restart does not hide a stalled resize.
    waiting_since_ =
        is_own_request && volume_.capacity < pending_size_ ? snapshot.last_resize->requested_at : now;
  }
  volume_.stalled = waiting_since_ && now - *waiting_since_ >= snapshot.policy.resize_timeout;
}

void PvcScaler::record_warnings(const ScaleContext& poll, const PvcSnapshot& snapshot, davit::Time now) {
  const Decision& decision = volume_.decision;
  const auto warn = [&](bool is_active, std::string_view reason, std::string_view message) {
    if (is_active && event_throttle_.is_due(reason, now)) record_event(poll, snapshot, true, reason, message);
  };
  const bool is_managed = decision.state != State::Ignored && decision.state != State::Conflict;
  warn(is_warning_state(decision.state), name_of(decision.state), decision.message);
  warn(volume_.stalled, "ResizeStalled",
       concat("the resize has taken over ", davit::format_duration(snapshot.policy.resize_timeout), ": ",
              decision.message));
  warn(decision.fills_during_cooldown, "WillFillDuringCooldown",
       "the volume is forecast to fill before the cooldown ends");
  warn(is_managed && !snapshot.policy.ignored_annotations.empty(), "InvalidAnnotation",
       concat("ignoring invalid annotations: ", davit::join(snapshot.policy.ignored_annotations, "; ")));
  warn(is_managed && snapshot.pvc && !snapshot.lifted_limits.empty(), "LimitLifted",
       davit::join(snapshot.lifted_limits, "; "));

  const bool cannot_resize =
      decision.state == State::Rejected || (is_managed && snapshot.policy.increase_is_invalid);
  if (cannot_resize && event_throttle_.is_due(resize_failure_reason, now)) {
    poll.ctx.warning_event(poll.inspector, resize_failure_reason,
                           concat("PVC ", volume_.pvc.to_string(), ": ", decision.message));
  }
  if (decision.state == State::DryRun && event_throttle_.is_due("ResizeRecommended", now)) {
    record_event(poll, snapshot, false, "ResizeRecommended",
                 concat("the PVC would grow to ", format_size(decision.target), ": ", decision.message));
  }
  event_throttle_.end_poll();
}

void PvcScaler::record_event(const ScaleContext& poll, const PvcSnapshot& snapshot, bool is_warning,
                             std::string_view reason, std::string_view message) const {
  const std::string text = concat("PVC ", volume_.pvc.to_string(), ": ", message);
  for (const Object* object : {snapshot.pvc ? &*snapshot.pvc : nullptr, &poll.inspector}) {
    if (object)
      is_warning ? poll.ctx.warning_event(*object, reason, text) : poll.ctx.event(*object, reason, text);
  }
}

}  // namespace pvcscaling
