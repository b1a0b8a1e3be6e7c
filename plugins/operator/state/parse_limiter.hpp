#pragma once

#include <cstddef>
#include <memory>
#include <semaphore>

namespace kuberik {

/// Lets only a few workers at a time parse a large object. Dense JSON takes twenty times its size once it is
/// parsed, so with every worker at it the host would run out of memory. Safe from any thread.
class ParseLimiter {
  using Semaphore = std::counting_semaphore<>;
  struct ReleaseSlot {
    void operator()(Semaphore* semaphore) const { semaphore->release(); }
  };

 public:
  /// It is given back when it is destroyed.
  using Slot = std::unique_ptr<Semaphore, ReleaseSlot>;

  /// Waits for a slot if `bytes` of JSON text is large, and otherwise returns an empty one at once.
  [[nodiscard]] Slot reserve(std::size_t bytes) const {
    if (bytes <= max_small_bytes) return {};
    semaphore_.acquire();
    return Slot(&semaphore_);
  }

 private:
  static constexpr std::size_t max_small_bytes = std::size_t{64} << 10U;

  mutable Semaphore semaphore_{1};
};

}  // namespace kuberik
