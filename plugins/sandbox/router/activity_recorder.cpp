#include "sandbox/router/activity_recorder.hpp"

#include "sandbox/core/names.hpp"
#include "sandbox/router/target.hpp"

#include <davit/error.hpp>
#include <davit/metadata.hpp>

#include <algorithm>

namespace sandbox::router {
namespace {

constexpr std::uint32_t recording_workers = 8;
// The host's queue of writes is shared with reviews of tokens, which any client can cause.
constexpr std::int32_t recording_priority = 10;
constexpr std::chrono::seconds open_request_scan_interval(1);
// Anyone may store a time in the far future, and a Sandbox must not stay tracked until then.
constexpr std::chrono::minutes longest_tracking_timer(1);

}  // namespace

ActivityRecorder::ActivityRecorder(davit::Setup& setup, const davit::Listener& listener, RouteTable& routes,
                                   PeriodicTasks& tasks)
    : listener_(listener),
      routes_(routes),
      controller_(setup
                      .controller("router-activity", std::bind_front(&ActivityRecorder::reconcile, this),
                                  {.workers = recording_workers,
                                   .timeout = std::chrono::seconds(5),
                                   .longest_retry = std::chrono::seconds(2),
                                   .without_leadership = true})
                      .handle()) {
  setup.allow(sandbox_kind, {"patch"});
  tasks.add("track-open-requests", open_request_scan_interval,
            std::bind_front(&ActivityRecorder::track_open_requests, this));
}

bool ActivityRecorder::note_request(davit::Context& ctx, const davit::Key& sandbox, std::string_view tag,
                                    const IdleState& idle) {
  if (!idle.period && !idle.suspended_at) return true;
  const davit::Time now = davit::now();
  const bool is_due = time_to_record(idle, now).has_value();

  const std::scoped_lock lock(mutex_);
  auto found = tracked_.find(tag);
  const bool is_new = found == tracked_.end();
  if (is_new) found = tracked_.emplace(tag, Tracked{.recorded = idle.last_activity}).first;
  Tracked& tracked = found->second;
  if (is_due) tracked.unrecorded = now;
  // After a failure the controller retries with backoff, which requests must not cut short.
  if (is_new || (is_due && !tracked.is_failing)) ctx.enqueue(controller_, sandbox, {}, recording_priority);
  return !tracked.is_failing;
}

void ActivityRecorder::note_end(davit::Context& ctx, std::string_view tag) {
  const std::scoped_lock lock(mutex_);
  const auto found = tracked_.find(tag);
  if (found == tracked_.end()) return;
  Tracked& tracked = found->second;
  const davit::Time now = davit::now();
  if (now <= tracked.recorded) return;
  tracked.unrecorded = now;
  if (!tracked.is_failing) ctx.enqueue(controller_, sandbox_of_tag(tag), {}, recording_priority);
}

davit::Result ActivityRecorder::reconcile(davit::Context& ctx, const davit::Key& sandbox) {
  const std::string tag = tag_of(sandbox);
  const std::shared_ptr<const Route> route = routes_.resolve(ctx, sandbox, tag).route;
  const bool is_open = listener_.count_open(ctx, tag) > 0;
  std::unique_lock lock(mutex_);
  const std::optional<davit::Time> noted = tracked_[tag].unrecorded;
  lock.unlock();

  const std::optional<davit::Time> activity = is_open ? davit::now() : noted;
  davit::Time recorded = route->idle.last_activity;
  if (activity && time_to_record(route->idle, *activity)) {
    try {
      recorded = record(ctx, sandbox, *activity);
    } catch (const davit::Error& error) {
      if (!error.is_conflict()) note_failure(ctx, sandbox);
      throw;
    }
    listener_.release(ctx, sandbox);
  }

  lock.lock();
  Tracked& tracked = tracked_[tag];
  tracked.recorded = recorded;
  tracked.is_failing = false;
  // Activity was noted during this reconcile, so the key must be reconciled again.
  if (tracked.unrecorded != noted) return davit::requeue_after(std::chrono::milliseconds(1));
  tracked.unrecorded.reset();

  // A request that has just been admitted is not counted as open yet. So the Sandbox stays tracked until its
  // stored time has passed, even if none is open now.
  const Period covered = recorded - davit::now();
  const bool needs_timer = is_open || (covered > Period::zero() && covered <= longest_tracking_timer);
  if (needs_timer && route->idle.period)
    return davit::requeue_after(std::min<Period>(covered, longest_tracking_timer));
  tracked_.erase(tag);
  return davit::done();
}

// The write is conditional on the resourceVersion that was just read. So it never moves the time back, and it
// cannot succeed without the router having seen a suspension that came before it.
davit::Time ActivityRecorder::record(davit::Context& ctx, const davit::Key& sandbox, davit::Time activity) {
  const Instant asked = std::chrono::steady_clock::now();
  const std::optional<davit::Object> live = ctx.fetch(sandbox_kind, sandbox);
  const Route route = route_of(davit::json_of(live), {});
  const auto time = time_to_record(route.idle, activity);
  if (!time) {
    // The cache is late, for example with another replica's write. Held requests must not wait for it.
    routes_.confirm(ctx, sandbox, asked, Urgency::Address);
    return route.idle.last_activity;
  }
  davit::Json edited = live->json();
  davit::annotate(edited, annotations::last_activity, davit::format_micro_time(*time));
  if (last_activity(ctx.save(*live, edited).json()).value != time)
    throw davit::Error(davit::Code::Failed, "davit/last-activity was not stored as it was written");
  return *time;
}

void ActivityRecorder::note_failure(const davit::Context& ctx, const davit::Key& sandbox) {
  {
    const std::scoped_lock lock(mutex_);
    tracked_[tag_of(sandbox)].is_failing = true;
  }
  listener_.release(ctx, sandbox);
}

// This finds the requests that `note_request` has not: those that an earlier instance admitted before a
// reload, and those whose Sandbox got its idle period after they began.
void ActivityRecorder::track_open_requests(davit::Context& ctx) {
  for (const auto& [tag, count] : listener_.list_open(ctx)) {
    const davit::Key sandbox = sandbox_of_tag(tag);
    try {
      const std::shared_ptr<const Route> route = routes_.resolve(ctx, sandbox, tag).route;
      note_request(ctx, sandbox, tag, route->idle);
    } catch (const davit::Error& error) {
      if (error.code() != davit::Code::NotSynced) throw;
    }
  }
}

}  // namespace sandbox::router
