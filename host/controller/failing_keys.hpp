#pragma once

#include "controller/work_queue.hpp"
#include "os/cancel_scope.hpp"

#include <davit/key.hpp>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace davit::controller {

/// The keys of one controller whose reconciles fail, with the latest error of each. It takes no lock and
/// reads no clock.
///
/// Some reconcilers schedule their own retries: they report an error, and answer the host's retry with a
/// requeue for the time of their next attempt. So a requeue ends a failure only if it follows that attempt.
/// Until the key has failed again it may just as well have recovered, and is not listed.
class FailingKeys {
 public:
  /// Further keys are not remembered until one of these recovers.
  static constexpr std::size_t most_keys = 1000;
  static constexpr std::size_t max_error_bytes = 512;
  /// A key keeps failing once it has failed this often and for this long, or with a terminal error.
  static constexpr std::uint32_t persistent_count = 3;
  static constexpr std::chrono::seconds persistent_time{10};
  /// These limit the Warning Events for one key, and for all keys together.
  static constexpr std::chrono::minutes warning_interval{10};
  static constexpr std::size_t warnings_per_minute = 20;

  struct Failure {
    Key key;
    std::string error;
    os::Instant since;
    std::uint32_t count = 0;
    bool keeps_failing = false;
  };
  struct Listing {
    std::vector<Failure> failures;
    /// This also counts the keys that `failures` leaves out.
    std::size_t total = 0;
  };

  /// A requeue for later than `longest_retry` is not taken for a retry.
  explicit FailingKeys(os::Duration longest_retry) : longest_retry_(longest_retry) {}

  /// Call this after each reconcile that was not cancelled.
  void note(const WorkQueue::Item& item, const Result& result, os::Instant now);
  /// Returns whether the key is due a Warning Event. If so, the Event counts as recorded.
  bool take_warning(const Key& key, os::Instant now);

  /// Returns up to `limit` keys. Those that keep failing come first, and then those that began first.
  [[nodiscard]] Listing list(std::size_t limit, os::Instant now) const;

 private:
  struct State {
    std::string error;
    os::Instant since;
    os::Instant next_warning;
    std::uint32_t count = 0;
    bool is_terminal = false;
    /// True if the latest reconcile asked for a requeue, and reported no error.
    bool is_requeued = false;
    /// True if the key has failed again after such a requeue.
    bool retries_itself = false;

    [[nodiscard]] bool keeps_failing(os::Instant now) const;
  };

  void note_error(const Key& key, const Result& result, os::Instant now);

  const os::Duration longest_retry_;
  std::map<Key, State> keys_;
  os::Instant minute_ends_;
  std::size_t warnings_this_minute_ = 0;
};

}  // namespace davit::controller
