#include "sandbox/core/backoff.hpp"

#include <algorithm>

namespace sandbox {
namespace {

using namespace std::chrono_literals;

constexpr Clock::duration first_pause = 100ms;
constexpr Clock::duration longest_pause = 30s;
// A namespace retries about four refused writes a second, until each of them waits for a minute.
constexpr Clock::duration pause_per_refusal = 250ms;
constexpr Clock::duration longest_shared_pause = 1min;

bool is_incurable(const davit::Error& error) {
  return error.code() == davit::Code::Invalid || error.is_rejection() ||
         error.has_cause("NamespaceTerminating");
}

}  // namespace

bool is_race(const davit::Error& error) {
  return error.is_conflict() || error.is_not_found() || error.is_already_exists();
}

bool is_refusal(const davit::Error& error) {
  return error.is_rejection() || error.http_code() == 403;
}

Clock::duration pause_after(const davit::Error& error, int failures, std::size_t refused) {
  const Clock::duration growing = std::min(first_pause * (1 << std::min(failures, 10)), longest_pause);
  const Clock::duration own = is_incurable(error) ? longest_pause : growing;
  if (!is_refusal(error)) return own;
  return std::max(own, std::min(pause_per_refusal * static_cast<Clock::rep>(refused), longest_shared_pause));
}

void Backoff::schedule(Retry& retry, std::string_view ns, const davit::Error& error) {
  retry.refusal.reset();
  std::size_t refused = 0;
  if (is_refusal(error)) {
    std::unique_lock lock(mutex_);
    const auto entry = refused_.try_emplace(std::string(ns)).first;
    refused = ++entry->second;
    lock.unlock();
    retry.refusal = std::shared_ptr<const void>(this, [this, entry](const void*) {
      const std::scoped_lock releasing(mutex_);
      if (--entry->second == 0) refused_.erase(entry);
    });
  }
  retry.at = Clock::now() + pause_after(error, retry.failures++, refused);
}

}  // namespace sandbox
