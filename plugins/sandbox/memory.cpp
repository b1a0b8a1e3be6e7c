#include "memory.hpp"

#include <utility>

namespace sandbox {

Notes Memory::take(const davit::Key& key) {
  const std::scoped_lock lock(mutex_);
  auto found = notes_.extract(key);
  return found ? std::move(found.mapped()) : Notes();
}

void Memory::keep(const davit::Key& key, Notes notes) {
  if (notes.setbacks.empty() && !notes.held_since) return;
  const std::scoped_lock lock(mutex_);
  notes_.insert_or_assign(key, std::move(notes));
}

}  // namespace sandbox
