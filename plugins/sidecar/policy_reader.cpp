#include "policy_reader.hpp"

namespace sidecar {

std::shared_ptr<const davit::NamespacePolicy> PolicyReader::read(davit::Context& ctx, std::string_view ns) {
  std::unique_lock lock(mutex_);
  const Clock::time_point began = Clock::now();
  if (const auto found = entries_.find(ns); found != entries_.end() && began < found->second.expires)
    return found->second.policy;
  std::erase_if(entries_, [&](const auto& entry) { return entry.second.expires <= began; });
  lock.unlock();

  auto policy = std::make_shared<const davit::NamespacePolicy>(davit::NamespacePolicy::fetch(ctx, ns));
  // The Namespace is read last, so a policy that lacks it is incomplete, and is not reused.
  if (max_age_ > Clock::duration::zero() && !policy->ns.is_null()) {
    lock.lock();
    entries_.insert_or_assign(std::string(ns), Entry{policy, began + max_age_});
  }
  return policy;
}

}  // namespace sidecar
