#include "controller/recent_warnings.hpp"

#include <functional>

namespace davit::controller {

void RecentWarnings::add(std::string_view uid, os::Instant now) {
  if (uid.empty()) return;
  const std::size_t hash = std::hash<std::string_view>()(uid);
  const std::scoped_lock lock(mutex_);
  if (expiries_.size() < most_objects || expiries_.contains(hash)) expiries_[hash] = now + lifetime;
}

bool RecentWarnings::may_include(std::string_view uid, os::Instant now) const {
  const std::scoped_lock lock(mutex_);
  const auto found = expiries_.find(std::hash<std::string_view>()(uid));
  return expiries_.size() == most_objects || (found != expiries_.end() && now < found->second);
}

void RecentWarnings::prune(os::Instant now) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(expiries_, [&](const auto& entry) { return entry.second <= now; });
}

}  // namespace davit::controller
