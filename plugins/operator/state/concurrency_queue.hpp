#pragma once

#include <davit/key.hpp>

#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <set>
#include <vector>

namespace kuberik {

/// The objects that wait to start a Play, first come, first served. Safe from any thread.
///
/// An object keeps its place until its Play counts against the limit, so two cannot take one vacancy.
class ConcurrencyQueue {
 public:
  /// How many more Plays may start. It is called under the lock.
  using FreeSlots = std::function<std::size_t()>;

  /// Joins the line, unless the key is in it, and says whether its turn has come.
  bool try_acquire(const davit::Key& key, const FreeSlots& free_slots);
  void remove(const davit::Key& key);
  /// Those whose turn has come and who do not know it yet. Each must then ask again, or leave.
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
