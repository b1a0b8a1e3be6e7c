#include "operator/state/loop_limiter.hpp"

#include <algorithm>

namespace kuberik {

using davit::Key;

void LoopLimiter::record_change(const Key& key, RunNumber run) {
  const std::scoped_lock lock(mutex_);
  Loop& loop = loops_[key];
  if (loop.run != run) loop = {.run = run, .length = loop.length + 1};
}

LoopLimiter::Wait LoopLimiter::wait_after(const Key& key, RunNumber last, Clock::time_point now) {
  const std::scoped_lock lock(mutex_);
  const auto found = loops_.find(key);
  if (found == loops_.end()) return {};
  Loop& loop = found->second;
  if (loop.run != last) {
    loops_.erase(found);
    return {};
  }
  if (loop.length < max_without_delay) return {};
  const bool is_new = !loop.next_start;
  if (!loop.next_start) {
    const int doublings = std::min(loop.length - max_without_delay, 16);
    loop.next_start =
        now + std::min(std::chrono::seconds(1U << static_cast<unsigned>(doublings)), longest_wait);
  }
  return {std::max(*loop.next_start - now, Clock::duration()), is_new};
}

void LoopLimiter::forget(const Key& key) {
  const std::scoped_lock lock(mutex_);
  loops_.erase(key);
}

}  // namespace kuberik
