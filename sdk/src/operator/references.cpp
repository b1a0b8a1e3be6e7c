#include "references.hpp"

namespace davit::detail {

void References::add(const Key& parent, const Reference& reference) {
  const std::scoped_lock lock(mutex_);
  parents_[reference].insert(parent);
  references_[parent].insert(reference);
}

void References::keep_only(const Key& parent, const std::set<Reference>& kept) {
  const std::scoped_lock lock(mutex_);
  const auto found = references_.find(parent);
  if (found == references_.end()) return;
  for (const Reference& reference : found->second) {
    if (kept.contains(reference)) continue;
    parents_[reference].erase(parent);
    if (parents_[reference].empty()) parents_.erase(reference);
  }
  if (kept.empty()) {
    references_.erase(found);
  } else {
    found->second = kept;
  }
}

std::vector<Key> References::parents_of(const Reference& reference) const {
  const std::scoped_lock lock(mutex_);
  const auto found = parents_.find(reference);
  if (found == parents_.end()) return {};
  return {found->second.begin(), found->second.end()};
}

}  // namespace davit::detail
