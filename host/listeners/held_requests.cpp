#include "listeners/held_requests.hpp"

#include <algorithm>
#include <functional>

namespace davit::listeners {

HeldRequests::Entry::Entry(HeldRequests& set, Connection& connection, const std::vector<Key>& keys)
    : set_(set) {
  for (auto key = keys.begin(); key != keys.end(); ++key) {
    const bool is_repeated = std::find(keys.begin(), key, *key) != key;
    if (!is_repeated) positions_.push_back(set_.waiters_.emplace(*key, &connection));
  }
  ++set_.size_;
}

HeldRequests::Entry::~Entry() {
  for (const auto position : positions_) set_.waiters_.erase(position);
  --set_.size_;
}

std::vector<Connection*> HeldRequests::release(const Key& key) {
  last_release_.at(bucket_of(key)) = ++releases_;
  std::vector<Connection*> waiting;
  for (auto [one, end] = waiters_.equal_range(key); one != end; ++one) waiting.push_back(one->second);
  return waiting;
}

bool HeldRequests::may_have_missed(const std::vector<Key>& keys, std::uint64_t since) const {
  return since != releases_ &&
         std::ranges::any_of(keys, [&](const Key& key) { return last_release_.at(bucket_of(key)) > since; });
}

std::size_t HeldRequests::bucket_of(const Key& key) {
  return std::hash<std::string>()(key.to_string()) % buckets;
}

}  // namespace davit::listeners
