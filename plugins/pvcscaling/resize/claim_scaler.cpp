#include "pvcscaling/resize/claim_scaler.hpp"

#include "pvcscaling/api/pvc.hpp"
#include "pvcscaling/resize/confirmation.hpp"

#include <davit/error.hpp>

#include <utility>

namespace pvcscaling {
namespace {

using davit::concat;
using davit::Object;

constexpr int most_attempts = 3;

}  // namespace

/// The claim as it was last read, and what follows from that.
struct ClaimScaler::Subject {
  std::optional<Object> claim;
  std::optional<Object> storage_class;
  Policy policy;
  std::vector<std::string> lifted_limits;
  std::optional<ResizeRecord> last_resize;
};

void ClaimScaler::look(const davit::Key& key, const std::optional<Object>& claim) {
  const std::string_view uid = claim ? claim->uid() : "";
  if (uid != uid_) *this = {};
  uid_ = uid;
  volume_.claim = key;
  volume_.capacity = capacity_of(json_of(claim));
  history_.note_capacity(volume_.capacity, davit::now());
}

ClaimScaler::Subject ClaimScaler::read(const Pass& pass, std::optional<Object> claim) const {
  const Json& json = json_of(claim);
  const auto& holders = pass.enrolled.holders;
  const Json pod = holders.empty() ? Json() : Json::parse(holders.front()->pod.text());
  Subject subject{
      .storage_class = pass.ctx.get(pass.caches.storage_classes, {"", std::string(storage_class_of(json))}),
      .policy = resolve_policy(pass.inspector.json(), pod, json),
      .lifted_limits = lifted_limits(pass.inspector.json(), pod, json),
      .last_resize =
          latest_record(pass.inspector["status"]["pvcScalingStatus"][volume_.claim.to_string()], json)};
  subject.claim = std::move(claim);
  return subject;
}

void ClaimScaler::scale(const Pass& pass, Finding finding) {
  const davit::Key key = volume_.claim;
  const std::string uid_when_read = uid_;
  const auto catch_up = [&](std::optional<Object> claim) {
    look(key, claim);
    if (finding.reading && (uid_ != uid_when_read || history_.predates_capacity(*finding.reading))) {
      finding = {.failure = "the latest reading is from before the claim's capacity changed"};
    }
    return read(pass, std::move(claim));
  };

  Subject subject = catch_up(pass.ctx.get(pass.caches.claims, key));
  Trend trend = history_.add(finding.reading, subject.policy);
  Decision decision;
  for (int attempt = 1;; ++attempt) {
    decision = decide({json_of(subject.claim), json_of(subject.storage_class), subject.policy,
                       pass.enrolled.rival, finding, trend, subject.last_resize, davit::now()});
    volume_.reading = finding.reading;
    if (decision.state != State::Grow) break;
    const std::string doubt = why_unconfirmed(
        pass.ctx, pass.caches, {pass.inspector, pass.enrolled, *subject.claim, *finding.reading});
    if (!doubt.empty()) {
      decision = {State::NoData, concat("the resize waits for the next pass, because ", doubt)};
      break;
    }
    try {
      resize(pass, subject, trend, decision);
      break;
    } catch (const davit::Error& error) {
      if (pass.ctx.cancelled()) throw;
      if (attempt < most_attempts && (error.is_conflict() || error.is_not_found())) {
        // Whatever changed may be a reason not to resize, such as a threshold that was raised.
        subject = catch_up(pass.ctx.fetch(davit::kinds::persistent_volume_claim, key));
        trend = history_.add(finding.reading, subject.policy);
        continue;
      }
      // If the write did take effect, the record in it says so at the next pass.
      decision = {State::Rejected,
                  std::string(davit::truncate(error.status()["message"].as_string(error.what()), 512)),
                  decision.target};
      ++volume_.resizes_rejected;
      break;
    }
  }

  volume_.decision = std::move(decision);
  if (finding.reading) volume_.last_read = finding.reading->time;
  volume_.rate = trend.rate;
  volume_.max_size = subject.policy.max_size;
  volume_.has_series = subject.claim && pass.enrolled.rival.empty();
  keeps_records_ = volume_.has_series && !subject.policy.dry_run;
  const davit::Time now = davit::now();
  follow_resize(pass, subject, now);
  raise_warnings(pass, subject, now);
}

// Conditional on the claim's version, so it can never lower a request that someone has just raised.
void ClaimScaler::resize(const Pass& pass, Subject& subject, const Trend& trend, Decision& decision) {
  const ResizeRecord record{std::chrono::floor<std::chrono::seconds>(davit::now()), decision.target,
                            volume_.reading->space.total};
  subject.claim = pass.ctx.save(*subject.claim, resized(subject.claim->json(), record));
  subject.last_resize = record;
  ++volume_.resizes_requested;

  const std::string message = concat("growing from ", size_text(volume_.capacity), " to ",
                                     size_text(decision.target), ": ", trend.trigger);
  pass.ctx.info(message, {{"claim", volume_.claim.to_string()}});
  tell(pass, subject, false, "ResizeRequested", message);
  decision = {State::Resizing, concat("waiting for ", size_text(decision.target))};
  if (subject.policy.cooldown > Duration::zero())
    decision.next_resize_at = record.requested_at + subject.policy.cooldown;
}

void ClaimScaler::follow_resize(const Pass& pass, const Subject& subject, davit::Time now) {
  const State state = volume_.decision.state;
  const bool ours =
      subject.last_resize && subject.last_resize->requested_size == request_of(json_of(subject.claim));
  if (state == State::Resizing && ours) {
    awaited_ = subject.last_resize->requested_size;
  } else if (awaited_ > 0 && volume_.capacity >= awaited_ && state > State::Resizing) {
    awaited_ = 0;
    tell(pass, subject, false, "ResizeCompleted",
         concat("its capacity is now ", size_text(volume_.capacity)));
  }

  if (state != State::Resizing && state != State::FilesystemNotGrown) {
    waiting_since_.reset();
  } else if (!waiting_since_) {
    // From the record where there is one, so that a restart does not hide a stall.
    waiting_since_ = ours && volume_.capacity < awaited_ ? subject.last_resize->requested_at : now;
  }
  volume_.stalled = waiting_since_ && now - *waiting_since_ >= subject.policy.resize_timeout;
}

void ClaimScaler::raise_warnings(const Pass& pass, const Subject& subject, davit::Time now) {
  const Decision& decision = volume_.decision;
  const auto warn = [&](bool holds, std::string_view reason, std::string_view message) {
    if (holds && reminders_.is_due(reason, now)) tell(pass, subject, true, reason, message);
  };
  const bool attended = decision.state != State::Ignored && decision.state != State::Conflict;
  warn(is_alarming(decision.state), name_of(decision.state), decision.message);
  warn(volume_.stalled, "ResizeStalled",
       concat("the resize has taken over ", davit::format_duration(subject.policy.resize_timeout), ": ",
              decision.message));
  warn(decision.fills_during_cooldown, "WillFillDuringCooldown",
       "it is forecast to fill before its cooldown ends");
  warn(attended && !subject.policy.passed_over.empty(), "InvalidAnnotation",
       concat("passed over: ", davit::join(subject.policy.passed_over, "; ")));
  warn(attended && subject.claim && !subject.lifted_limits.empty(), "LimitLifted",
       davit::join(subject.lifted_limits, "; "));

  const bool cannot_resize =
      decision.state == State::Rejected || (attended && subject.policy.increase_is_invalid);
  if (cannot_resize && reminders_.is_due(resize_failure, now)) {
    pass.ctx.warning_event(pass.inspector, resize_failure,
                           concat("Claim ", volume_.claim.to_string(), ": ", decision.message));
  }
  if (decision.state == State::DryRun && reminders_.is_due("ResizeRecommended", now)) {
    tell(pass, subject, false, "ResizeRecommended",
         concat("it would grow to ", size_text(decision.target), ": ", decision.message));
  }
  reminders_.end_pass();
}

void ClaimScaler::tell(const Pass& pass, const Subject& subject, bool warning, std::string_view reason,
                       std::string_view message) const {
  const std::string text = concat("Claim ", volume_.claim.to_string(), ": ", message);
  for (const Object* about : {subject.claim ? &*subject.claim : nullptr, &pass.inspector}) {
    if (about) warning ? pass.ctx.warning_event(*about, reason, text) : pass.ctx.event(*about, reason, text);
  }
}

}  // namespace pvcscaling
