#pragma once

#include "os/cancel_scope.hpp"

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>

namespace davit::api {

/// Finds how many writes should be in flight at once, from their latency and from 429 responses.
///
/// Part of a write's latency does not depend on load: the network's round trip, admission webhooks and the
/// work itself. That baseline is measured while few writes are in flight. Any more is time spent waiting in
/// the API server. Like TCP Vegas, this class keeps just a few writes waiting there, so that the API server
/// is never idle and an urgent write is never behind many others.
///
/// It takes no lock and reads no clock.
class AdaptiveLimit {
 public:
  static constexpr std::size_t initial = 8;
  static constexpr std::size_t highest = 256;

  enum class Outcome : std::uint8_t {
    Succeeded,
    Failed,
    /// The API server or a proxy rejected the write because it has too many requests.
    Throttled,
  };

  /// Describes a write that has ended.
  struct Sample {
    /// Writes of one type, such as "POST pods", pass through the same webhooks, and so share a baseline.
    std::string_view type;
    os::Instant sent;
    os::Instant ended;
    /// The number of writes that were in flight once this one was.
    std::size_t in_flight = 1;
    Outcome outcome = Outcome::Succeeded;
  };

  [[nodiscard]] std::size_t value() const noexcept;
  void record(const Sample& sample);

 private:
  /// The totals of the samples since the limit was last adjusted.
  struct Round {
    std::size_t samples = 0;
    std::size_t in_flight = 0;
    std::size_t most_in_flight = 0;
    os::Duration latency{};
    os::Duration waiting{};
  };

  os::Duration update_baseline(const Sample& sample);
  void back_off(const Sample& sample);
  void adjust(const Round& round, os::Instant now);

  double limit_ = initial;
  Round round_;
  std::map<std::string, os::Duration, std::less<>> baselines_;
  std::size_t rounds_since_baseline_ = 0;
  /// While this is above zero, the limit is held low so that the baselines can be measured again.
  std::size_t baseline_samples_wanted_ = 0;
  os::Instant throttled_at_ = os::Instant::min();
  os::Instant raised_at_ = os::Instant::min();
};

}  // namespace davit::api
