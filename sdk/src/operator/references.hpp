#pragma once

#include <davit/key.hpp>

#include <cstddef>
#include <map>
#include <mutex>
#include <set>
#include <utility>
#include <vector>

namespace davit::detail {

/// An object that a reconcile reads: the index of its kind among those that the operator reads, and its key.
using Reference = std::pair<std::size_t, Key>;

/// Knows which parents to reconcile when a referenced object changes. This class is thread-safe.
class References {
 public:
  /// Call this before reading the object, so that no change after the read is missed.
  void add(const Key& parent, const Reference& reference);
  /// Forgets the parent's references other than `kept`.
  void keep_only(const Key& parent, const std::set<Reference>& kept);
  [[nodiscard]] std::vector<Key> parents_of(const Reference& reference) const;

 private:
  mutable std::mutex mutex_;
  std::map<Reference, std::set<Key>> parents_;
  std::map<Key, std::set<Reference>> references_;
};

}  // namespace davit::detail
