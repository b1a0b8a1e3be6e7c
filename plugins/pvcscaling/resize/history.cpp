#include "pvcscaling/resize/history.hpp"

#include "pvcscaling/resize/sizing.hpp"

#include <algorithm>
#include <utility>

namespace pvcscaling {
namespace {

using davit::concat;
using Seconds = std::chrono::duration<double>;

constexpr std::size_t least_samples = 5;
// However short the poll interval, a window holds about this many.
constexpr int most_samples = 128;

std::string trigger_of(const Reading& reading, const Policy& policy, double rate) {
  if (reading.space.percent() >= policy.space_threshold)
    return concat(reading.space.percent(), "% of its space is used");
  if (policy.inode_threshold > 0 && reading.inodes && reading.inodes->percent() >= policy.inode_threshold) {
    return concat(reading.inodes->percent(), "% of its inodes are used");
  }
  if (rate > 0 && seconds_until_full(reading.space, rate) <= Seconds(policy.forecast->lead_time).count()) {
    return concat("it is forecast to fill within ", davit::format_duration(policy.forecast->lead_time));
  }
  return {};
}

}  // namespace

void History::note_capacity(Bytes capacity, davit::Time now) {
  const Bytes before = std::exchange(capacity_, capacity);
  if (before != 0 && before != capacity) capacity_changed_ = now;
}

Trend History::add(const std::optional<Reading>& reading, const Policy& policy) {
  if (!reading) {
    streak_ = 0;
    return {};
  }
  if (std::exchange(total_, reading->space.total) != reading->space.total) {
    samples_.clear();
    streak_ = 0;
  }
  const bool is_new = std::exchange(last_time_, reading->time) != reading->time;
  if (policy.forecast && is_new) sample(*reading, policy.forecast->window);

  Trend trend{.rate = policy.forecast ? rate(policy.forecast->window) : 0};
  trend.trigger = trigger_of(*reading, policy, trend.rate);
  if (trend.trigger.empty()) {
    streak_ = 0;
  } else if (is_new || streak_ == 0) {
    ++streak_;
  }
  trend.streak = streak_;
  return trend;
}

void History::sample(const Reading& reading, Duration window) {
  std::erase_if(samples_, [&](const Sample& old) {
    return reading.time - old.time > window || old.time > reading.time;
  });
  if (samples_.empty() || reading.time - samples_.back().time >= window / most_samples) {
    samples_.push_back({reading.time, reading.space.used()});
  }
}

// The least-squares slope, measured from the first sample so that large sizes lose no precision.
double History::rate(Duration window) const {
  if (samples_.size() < least_samples || samples_.back().time - samples_.front().time < window / 4) return 0;
  const auto count = static_cast<double>(samples_.size());
  double sum_x = 0;
  double sum_y = 0;
  double sum_xx = 0;
  double sum_xy = 0;
  for (const Sample& one : samples_) {
    const double x = Seconds(one.time - samples_.front().time).count();
    const auto y = static_cast<double>(one.used - samples_.front().used);
    sum_x += x;
    sum_y += y;
    sum_xx += x * x;
    sum_xy += x * y;
  }
  const double spread = count * sum_xx - sum_x * sum_x;
  return spread > 0 ? std::max(0.0, (count * sum_xy - sum_x * sum_y) / spread) : 0;
}

}  // namespace pvcscaling
