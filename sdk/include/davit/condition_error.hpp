#pragma once

#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>

namespace davit {

/// An error that belongs in a status condition of the object being reconciled, such as an invalid spec. A
/// helper throws it, and the reconciler catches it and writes `reason()` and `what()` to the condition.
class ConditionError : public std::runtime_error {
 public:
  ConditionError(std::string_view reason, const std::string& message)
      : std::runtime_error(message), reason_(std::make_shared<const std::string>(reason)) {}

  /// The view is valid for as long as this error or a copy of it exists.
  [[nodiscard]] std::string_view reason() const noexcept { return *reason_; }

 private:
  // The string is shared because copying an exception must not throw.
  std::shared_ptr<const std::string> reason_;
};

}  // namespace davit
