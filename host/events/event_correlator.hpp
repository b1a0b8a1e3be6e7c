#pragma once

#include "os/cancel_scope.hpp"
#include "os/lru.hpp"

#include <davit/json.hpp>
#include <davit/time.hpp>

#include <cstdint>
#include <optional>
#include <set>
#include <string>

namespace davit::events {

/// Something that a controller has to say about an object.
struct Occurrence {
  Json object;  ///< An ObjectReference.
  std::string source;
  bool warning = false;
  std::string reason;
  std::string message;
};

/// Decides which Event an occurrence becomes: a new one, a higher count on an earlier one, or none.
/// It has no lock and reads no clock.
class EventCorrelator {
 public:
  struct Write {
    Json event;
    /// The Event has been written before, so it should be patched.
    bool repeats = false;
  };

  std::optional<Write> correlate(const Occurrence& occurrence, os::Instant now, Time wall_clock);

 private:
  static constexpr std::size_t table_size = 4096;
  static constexpr double burst = 25;

  struct Budget {
    double tokens = burst;
    os::Instant refilled;
  };
  struct Similar {
    std::set<std::size_t> messages;  // As hashes.
    os::Instant last;
  };
  struct Series {
    std::string name;
    Time first;
    std::int64_t count = 0;
    bool written = false;
  };

  bool spend(const std::string& key, os::Instant now);
  bool is_one_of_many(const std::string& key, const std::string& message, os::Instant now);
  std::string new_name(const Json& object, Time wall_clock);

  os::Lru<Budget> budgets_{table_size};
  os::Lru<Similar> similar_{table_size};
  os::Lru<Series> series_{table_size};
  std::int64_t last_stamp_ = 0;
};

}  // namespace davit::events
