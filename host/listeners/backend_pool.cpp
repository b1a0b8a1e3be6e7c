#include "listeners/backend_pool.hpp"

#include <utility>

namespace davit::listeners {

std::shared_ptr<Stream> BackendPool::take(const std::string& key) {
  const auto found = idle_.find(key);
  if (found == idle_.end()) return nullptr;
  for (std::deque<Idle>& streams = found->second; !streams.empty();) {
    Idle last = std::move(streams.back());
    streams.pop_back();
    --count_;
    // Bytes that the backend sent unasked would be taken for the next response.
    if (!last.stream->has_ended() && last.stream->input().empty() && os::Clock::now() < last.expiry)
      return std::move(last.stream);
    last.stream->close();
  }
  return nullptr;
}

void BackendPool::put(const std::string& key, std::shared_ptr<Stream> stream, std::size_t limit) {
  if (count_ >= limit) return stream->close();
  if (idle_.empty()) schedule_sweep();
  stream->set_observer(nullptr);
  stream->watch();
  idle_[key].push_back({std::move(stream), os::Clock::now() + idle_lifetime});
  ++count_;
}

void BackendPool::schedule_sweep() {
  sweep_timer_.expires_after(idle_lifetime);
  sweep_timer_.async_wait([this](net::error_code failure) {
    if (!failure) sweep();
  });
}

void BackendPool::sweep() {
  const os::Instant now = os::Clock::now();
  for (auto& [key, streams] : idle_) {
    for (; !streams.empty() && streams.front().expiry <= now; streams.pop_front()) {
      streams.front().stream->close();
      --count_;
    }
  }
  std::erase_if(idle_, [](const auto& entry) { return entry.second.empty(); });
  if (!idle_.empty()) schedule_sweep();
}

}  // namespace davit::listeners
