#include "os/cancel_scope.hpp"

#include <davit/error.hpp>

#include <condition_variable>
#include <mutex>
#include <random>

namespace davit::os {

CancelScope CancelScope::within(Duration limit) const {
  const Instant now = Clock::now();
  return limit < deadline_ - now ? CancelScope(stop_, now + limit) : *this;
}

void CancelScope::check() const {
  if (cancelled()) throw Error(Code::Cancelled, "cancelled");
  if (Clock::now() >= deadline_) throw Error(Code::TimedOut, "timed out");
}

bool CancelScope::sleep(Duration duration) const {
  std::mutex mutex;
  std::condition_variable_any never;
  std::unique_lock lock(mutex);
  within(duration).wait(never, lock, [] { return false; });
  return !ended();
}

Duration jittered(Duration base, double factor) {
  thread_local std::minstd_rand random(std::random_device{}());
  const double share = std::uniform_real_distribution(0.0, factor)(random);
  return base + std::chrono::duration_cast<Duration>(base * share);
}

}  // namespace davit::os
