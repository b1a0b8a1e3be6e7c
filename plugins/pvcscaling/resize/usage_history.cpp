#include "pvcscaling/resize/usage_history.hpp"

#include "pvcscaling/resize/sizing.hpp"

#include <algorithm>
#include <utility>

namespace pvcscaling {
namespace {

using davit::concat;
using Seconds = std::chrono::duration<double>;

constexpr std::size_t min_samples = 5;
// The forecast window holds at most about this many samples, however short the poll interval is.
constexpr int max_samples = 128;

std::string trigger_of(const VolumeStats& stats, const Policy& policy, double rate) {
  if (stats.space.percent() >= policy.space_threshold)
    return concat(stats.space.percent(), "% of its space is used");
  if (policy.inode_threshold > 0 && stats.inodes && stats.inodes->percent() >= policy.inode_threshold) {
    return concat(stats.inodes->percent(), "% of its inodes are used");
  }
  if (rate > 0 && seconds_until_full(stats.space, rate) <= Seconds(policy.forecast->lead_time).count()) {
    return concat("the volume is forecast to fill within ",
                  davit::format_duration(policy.forecast->lead_time));
  }
  return {};
}

}  // namespace

void UsageHistory::observe_capacity(Bytes capacity, davit::Time now) {
  const Bytes before = std::exchange(capacity_, capacity);
  if (before != 0 && before != capacity) capacity_changed_ = now;
}

Trend UsageHistory::add(const std::optional<VolumeStats>& stats, const Policy& policy) {
  if (!stats) {
    triggered_samples_ = 0;
    return {};
  }
  if (std::exchange(total_, stats->space.total) != stats->space.total) {
    samples_.clear();
    triggered_samples_ = 0;
  }
  const bool is_new = std::exchange(last_time_, stats->time) != stats->time;
  if (policy.forecast && is_new) add_sample(*stats, policy.forecast->window);

  Trend trend{.rate = policy.forecast ? rate(policy.forecast->window) : 0};
  trend.trigger = trigger_of(*stats, policy, trend.rate);
  if (trend.trigger.empty()) {
    triggered_samples_ = 0;
  } else if (is_new || triggered_samples_ == 0) {
    ++triggered_samples_;
  }
  trend.triggered_samples = triggered_samples_;
  return trend;
}

void UsageHistory::add_sample(const VolumeStats& stats, Duration window) {
  std::erase_if(samples_,
                [&](const Sample& old) { return stats.time - old.time > window || old.time > stats.time; });
  if (samples_.empty() || stats.time - samples_.back().time >= window / max_samples) {
    samples_.push_back({stats.time, stats.space.used()});
  }
}

// Returns the least-squares slope of the samples. Values are taken relative to the first sample, so that
// large sizes lose no precision.
double UsageHistory::rate(Duration window) const {
  if (samples_.size() < min_samples || samples_.back().time - samples_.front().time < window / 4) return 0;
  const auto count = static_cast<double>(samples_.size());
  double sum_x = 0;
  double sum_y = 0;
  double sum_xx = 0;
  double sum_xy = 0;
  for (const Sample& sample : samples_) {
    const double x = Seconds(sample.time - samples_.front().time).count();
    const auto y = static_cast<double>(sample.used - samples_.front().used);
    sum_x += x;
    sum_y += y;
    sum_xx += x * x;
    sum_xy += x * y;
  }
  const double spread = count * sum_xx - sum_x * sum_x;
  return spread > 0 ? std::max(0.0, (count * sum_xy - sum_x * sum_y) / spread) : 0;
}

}  // namespace pvcscaling
