#pragma once

#include <cstddef>
#include <memory>
#include <semaphore>

namespace kuberik {

/// Lets only one worker at a time hold a large object in parsed form. Dense JSON takes twenty times its size
/// once it is parsed, so the host would run out of memory if all workers did so at once. It is thread-safe.
class ParseLimiter {
  using Semaphore = std::counting_semaphore<>;
  struct ReleaseSlot {
    void operator()(Semaphore* semaphore) const { semaphore->release(); }
  };

 public:
  /// Destroying a slot releases it.
  using Slot = std::unique_ptr<Semaphore, ReleaseSlot>;

  /// Blocks until the slot is free if `bytes` of JSON is a large object. For a small object it returns an
  /// empty slot at once.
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
