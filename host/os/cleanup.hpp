#pragma once

#include <functional>
#include <utility>

namespace davit::os {

/// Runs a function when it is destroyed, for example to cancel a subscription.
class [[nodiscard]] Cleanup {
 public:
  Cleanup() = default;
  explicit Cleanup(std::function<void()> undo) : undo_(std::move(undo)) {}
  Cleanup(const Cleanup&) = delete;
  Cleanup& operator=(const Cleanup&) = delete;
  Cleanup(Cleanup&& other) noexcept : undo_(std::exchange(other.undo_, nullptr)) {}
  Cleanup& operator=(Cleanup&& other) noexcept {
    const Cleanup old(std::exchange(undo_, std::exchange(other.undo_, nullptr)));
    return *this;
  }
  ~Cleanup() {
    if (undo_) undo_();
  }

 private:
  std::function<void()> undo_;
};

}  // namespace davit::os
