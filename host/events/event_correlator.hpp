#pragma once

#include "client/cluster_client.hpp"
#include "os/cancel_scope.hpp"
#include "os/lru.hpp"

#include <davit/json.hpp>
#include <davit/time.hpp>

#include <cstdint>
#include <optional>
#include <set>
#include <string>

namespace davit::events {

using client::EventInput;

/// Decides whether an input becomes a new Event, raises the count of an earlier one, or is dropped, by the
/// same rules as client-go. It takes no lock and reads no clock.
class EventCorrelator {
 public:
  struct Write {
    Json event;
    /// True if the Event has been written before, so that it should be patched.
    bool repeats = false;
  };

  std::optional<Write> correlate(const EventInput& input, os::Instant now, Time wall_clock);

 private:
  static constexpr std::size_t table_size = 4096;
  static constexpr double burst = 25;

  struct TokenBucket {
    double tokens = burst;
    os::Instant refilled;
  };
  struct Aggregate {
    std::set<std::size_t> messages;  // The hashes of the distinct messages.
    os::Instant last;
  };
  struct Series {
    std::string name;
    Time first;
    std::int64_t count = 0;
    bool written = false;
  };

  bool take_token(const std::string& key, os::Instant now);
  bool should_aggregate(const std::string& key, const std::string& message, os::Instant now);
  std::string new_name(const Json& object, Time wall_clock);

  os::Lru<TokenBucket> buckets_{table_size};
  os::Lru<Aggregate> aggregates_{table_size};
  os::Lru<Series> series_{table_size};
  std::int64_t last_stamp_ = 0;
};

}  // namespace davit::events
