#pragma once

#include <functional>
#include <utility>

namespace davit::os {

/// Undoes something, such as a subscription, when it is destroyed.
class [[nodiscard]] Registration {
 public:
  Registration() = default;
  explicit Registration(std::function<void()> undo) : undo_(std::move(undo)) {}
  Registration(const Registration&) = delete;
  Registration& operator=(const Registration&) = delete;
  Registration(Registration&& other) noexcept : undo_(std::exchange(other.undo_, nullptr)) {}
  Registration& operator=(Registration&& other) noexcept {
    const Registration old(std::exchange(undo_, std::exchange(other.undo_, nullptr)));
    return *this;
  }
  ~Registration() {
    if (undo_) undo_();
  }

 private:
  std::function<void()> undo_;
};

}  // namespace davit::os
