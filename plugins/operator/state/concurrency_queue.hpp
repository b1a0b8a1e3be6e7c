#pragma once

#include <davit/key.hpp>

#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <set>
#include <vector>

namespace kuberik {

/// A FIFO queue of the objects that are waiting to start a Play, which enforces a Movie's
/// `maxConcurrentPlays`. It is thread-safe.
///
/// An object stays in the queue until its new Play counts against the limit, so that two objects cannot take
/// the same free slot.
class ConcurrencyQueue {
 public:
  /// Returns how many more Plays may start. It is called with the queue's mutex held.
  using FreeSlots = std::function<std::size_t()>;

  /// Appends the key unless it is already queued, and returns whether it may start a Play now. The key stays
  /// queued until `remove` is called.
  bool try_acquire(const davit::Key& key, const FreeSlots& free_slots);
  void remove(const davit::Key& key);
  /// Returns the keys that may start a Play now and have not been notified yet. The caller must enqueue them,
  /// and the reconcile of each must call `try_acquire` or `remove`.
  [[nodiscard]] std::vector<davit::Key> notify_next(const FreeSlots& free_slots);

 private:
  [[nodiscard]] std::vector<davit::Key> keys_within_limit(const FreeSlots& free_slots) const;

  std::mutex mutex_;
  std::uint64_t next_position_ = 0;
  std::map<davit::Key, std::uint64_t> positions_;
  std::map<std::uint64_t, davit::Key> keys_in_order_;
  std::set<davit::Key> notified_;
};

}  // namespace kuberik
