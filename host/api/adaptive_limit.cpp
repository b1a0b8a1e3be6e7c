#include "api/adaptive_limit.hpp"

#include <algorithm>
#include <chrono>
#include <utility>

namespace davit::api {
namespace {

/// With at most this many writes in flight, their latency is taken as the baseline. Only a 429 takes the
/// limit lower.
constexpr std::size_t light_load = 4;
/// The share of the writes in flight that may be waiting in the API server, beyond `light_load`. It allows
/// for latency that varies by itself.
constexpr double tolerance = 0.125;
/// The limit falls to no less than this share at once, so that one pause of etcd does little harm.
constexpr double decrease = 0.75;

constexpr std::size_t min_samples_per_round = 8;
constexpr std::size_t samples_for_baselines = 16;
constexpr std::size_t rounds_between_baselines = 200;
/// For this long after a 429, the limit rises by at most one each second.
constexpr auto caution_after_throttling = std::chrono::seconds(10);

}  // namespace

std::size_t AdaptiveLimit::value() const noexcept {
  const auto limit = static_cast<std::size_t>(limit_);
  return baseline_samples_wanted_ > 0 ? std::min(limit, light_load) : limit;
}

void AdaptiveLimit::record(const Sample& sample) {
  if (sample.outcome == Outcome::Throttled) return back_off(sample);
  const os::Duration baseline = update_baseline(sample);
  if (sample.in_flight <= light_load) rounds_since_baseline_ = 0;
  if (baseline_samples_wanted_ > 0) {
    if (sample.in_flight <= light_load) --baseline_samples_wanted_;
    return;
  }

  const os::Duration latency = sample.ended - sample.sent;
  ++round_.samples;
  round_.in_flight += sample.in_flight;
  round_.latency += latency;
  round_.waiting += std::max(latency - baseline, os::Duration::zero());
  round_.most_in_flight = std::max(round_.most_in_flight, sample.in_flight);
  if (round_.samples < std::max(value(), min_samples_per_round)) return;
  adjust(std::exchange(round_, {}), sample.ended);
  if (++rounds_since_baseline_ >= rounds_between_baselines) baseline_samples_wanted_ = samples_for_baselines;
}

// Returns the baseline of the sample's type, which is zero until a write of that type has succeeded.
os::Duration AdaptiveLimit::update_baseline(const Sample& sample) {
  const os::Duration latency = sample.ended - sample.sent;
  const auto known = baselines_.find(sample.type);
  if (sample.outcome != Outcome::Succeeded) return known == baselines_.end() ? os::Duration() : known->second;
  if (known == baselines_.end()) return baselines_.emplace(sample.type, latency).first->second;
  os::Duration& baseline = known->second;
  // Load never makes a write faster, so one that is much faster than its baseline corrects it at any load.
  if (sample.in_flight <= light_load || latency < baseline / 2) baseline += (latency - baseline) / 4;
  return baseline;
}

void AdaptiveLimit::back_off(const Sample& sample) {
  // A write that was sent before the last decrease says nothing about the present limit.
  if (sample.sent < throttled_at_) return;
  limit_ = std::max(1.0, std::min(limit_, static_cast<double>(sample.in_flight)) * decrease);
  throttled_at_ = raised_at_ = sample.ended;
  round_ = {};
}

void AdaptiveLimit::adjust(const Round& round, os::Instant now) {
  if (round.latency <= os::Duration::zero()) return;
  const double in_flight = static_cast<double>(round.in_flight) / static_cast<double>(round.samples);
  // By Little's law, the share of the time that was spent waiting is the share of the writes that wait.
  const double waiting = in_flight * (std::chrono::duration<double>(round.waiting) / round.latency);
  double change = light_load + tolerance * in_flight - waiting;
  if (change < 0) {
    limit_ = std::clamp(in_flight + change, limit_ * decrease, limit_);
    // If latency is still high this low, the baselines have probably changed, as when a webhook is added.
    if (value() <= light_load) baseline_samples_wanted_ = samples_for_baselines;
    return;
  }
  if (now < throttled_at_ + caution_after_throttling) {
    if (now < raised_at_ + std::chrono::seconds(1)) return;
    change = std::min(change, 1.0);
  }
  // The limit rises from what was used, since a higher one has not been shown to be safe.
  limit_ = std::clamp<double>(std::min(static_cast<double>(round.most_in_flight), limit_) + change, limit_,
                              highest);
  raised_at_ = now;
}

}  // namespace davit::api
