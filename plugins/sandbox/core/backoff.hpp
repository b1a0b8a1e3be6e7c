// Decides how long to wait before a failed write is retried.
#pragma once

#include "sandbox/core/requeue.hpp"

#include <davit/error.hpp>

#include <cstddef>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>

namespace sandbox {

/// Returns whether the error is Conflict, NotFound or AlreadyExists. These only mean that a cache was stale,
/// so they are not reported to the user.
bool is_stale_cache_error(const davit::Error& error);

/// Returns whether validation, admission or a ResourceQuota rejected the write. An early retry would fail
/// too.
bool is_rejected(const davit::Error& error);

/// Returns whether a failed write may still have taken effect. Only a rejection proves that it did not: the
/// API server can answer with a 5xx, or time out, after it has stored the object.
bool may_have_happened(const davit::Error& error);

/// Returns the delay before a write is retried. `failures` counts its earlier consecutive failures.
/// `rejected` counts the rejected writes in the namespace that wait for a retry, including this one.
Clock::duration retry_delay(const davit::Error& error, int failures, std::size_t rejected);

/// The retry state of one write that keeps failing.
struct Retry {
  Clock::time_point at;
  int failures = 0;
  /// While this token exists, `Backoff` counts the write among the rejected writes of its namespace.
  std::shared_ptr<const void> rejection_token;
};

/// Schedules retries. A ResourceQuota rejects every object of a namespace alike, so the delay grows with the
/// number of rejected writes in the namespace. It is thread-safe, and must outlive every `Retry` that it has
/// scheduled.
class Backoff {
 public:
  void schedule(Retry& retry, std::string_view ns, const davit::Error& error);

 private:
  std::mutex mutex_;
  /// The number of rejected writes in each namespace.
  std::map<std::string, std::size_t> rejected_;
};

}  // namespace sandbox
