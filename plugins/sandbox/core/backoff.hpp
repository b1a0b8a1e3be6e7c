// How long to wait before a write that failed is tried again.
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

/// Whether the error only means that a cache was behind, which is nothing to report.
bool is_stale_cache_error(const davit::Error& error);

/// Whether validation, admission or a quota turned the write down, so that an early retry would fail too.
bool is_rejected(const davit::Error& error);

/// Only a refusal proves that a write did not happen: a 5xx or a timeout of the server's may follow one that
/// did.
bool may_have_happened(const davit::Error& error);

/// `failures` counts the earlier failures in a row. `rejected` counts the refused writes that are waiting in
/// the namespace, this one included.
Clock::duration retry_delay(const davit::Error& error, int failures, std::size_t rejected);

/// The state of one write that keeps failing.
struct Retry {
  Clock::time_point at;
  int failures = 0;
  /// The write counts as refused in its namespace for as long as this is held.
  std::shared_ptr<const void> rejection_token;
};

/// Schedules retries. A quota refuses all objects of a namespace alike, so the more of them are refused, the
/// longer each one waits. It is safe from any thread, and must outlive each `Retry` that it has scheduled.
class Backoff {
 public:
  void schedule(Retry& retry, std::string_view ns, const davit::Error& error);

 private:
  std::mutex mutex_;
  /// The number of refused writes, by namespace.
  std::map<std::string, std::size_t> rejected_;
};

}  // namespace sandbox
