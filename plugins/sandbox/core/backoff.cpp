#include "sandbox/core/backoff.hpp"

#include <algorithm>

namespace sandbox {
namespace {

using namespace std::chrono_literals;

constexpr Clock::duration first_delay = 100ms;
constexpr Clock::duration max_delay = 30s;
// These values limit a namespace to about four retries of rejected writes a second, until the delay of each
// write reaches its maximum of one minute.
constexpr Clock::duration delay_per_rejection = 250ms;
constexpr Clock::duration max_namespace_delay = 1min;

bool is_terminal(const davit::Error& error) {
  return error.code() == davit::Code::Invalid || error.is_rejection() ||
         error.has_cause("NamespaceTerminating");
}

}  // namespace

bool is_stale_cache_error(const davit::Error& error) {
  return error.is_conflict() || error.is_not_found() || error.is_already_exists();
}

bool is_rejected(const davit::Error& error) {
  return error.is_rejection() || error.http_code() == 403;
}

bool may_have_happened(const davit::Error& error) {
  return error.code() == davit::Code::OutcomeUnknown || error.http_code() >= 500;
}

Clock::duration retry_delay(const davit::Error& error, int failures, std::size_t rejected) {
  const Clock::duration exponential = std::min(first_delay * (1 << std::min(failures, 10)), max_delay);
  const Clock::duration own = is_terminal(error) ? max_delay : exponential;
  if (!is_rejected(error)) return own;
  return std::max(own,
                  std::min(delay_per_rejection * static_cast<Clock::rep>(rejected), max_namespace_delay));
}

void Backoff::schedule(Retry& retry, std::string_view ns, const davit::Error& error) {
  retry.rejection_token.reset();
  std::size_t rejected = 0;
  if (is_rejected(error)) {
    std::unique_lock lock(mutex_);
    const auto entry = rejected_.try_emplace(std::string(ns)).first;
    rejected = ++entry->second;
    lock.unlock();
    retry.rejection_token = std::shared_ptr<const void>(this, [this, entry](const void*) {
      const std::scoped_lock releasing(mutex_);
      if (--entry->second == 0) rejected_.erase(entry);
    });
  }
  retry.at = Clock::now() + retry_delay(error, retry.failures++, rejected);
}

}  // namespace sandbox
