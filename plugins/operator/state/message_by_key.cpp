#include "operator/state/message_by_key.hpp"

#include <utility>

namespace kuberik {

using davit::Key;

bool MessageByKey::set(const Key& key, std::string message) {
  const std::scoped_lock lock(mutex_);
  return message.empty() ? messages_.erase(key) > 0
                         : messages_.insert_or_assign(key, std::move(message)).second;
}

std::string MessageByKey::get(const Key& key) const {
  const std::scoped_lock lock(mutex_);
  const auto found = messages_.find(key);
  return found == messages_.end() ? std::string() : found->second;
}

std::string MessageByKey::first() const {
  const std::scoped_lock lock(mutex_);
  return messages_.empty() ? std::string() : messages_.begin()->second;
}

void MessageByKey::clear() {
  const std::scoped_lock lock(mutex_);
  messages_.clear();
}

}  // namespace kuberik
