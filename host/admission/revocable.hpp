#pragma once

#include "os/scope.hpp"

#include <mutex>
#include <shared_mutex>
#include <stop_token>
#include <utility>

namespace davit::admission {

/// A plugin's function, which a request in flight may still hold after the plugin has stopped.
template <class Function>
class Revocable {
 public:
  explicit Revocable(Function function) : function_(std::move(function)) {}

  /// Throws `Code::Cancelled` once revoked.
  auto operator()(const auto& argument, os::Instant deadline) {
    const os::Scope scope(stop_.get_token(), deadline);
    const std::shared_lock lock(mutex_);
    scope.check();
    return function_(argument, scope);
  }

  /// Cancels the calls in progress, and waits for them.
  void revoke() {
    stop_.request_stop();
    const std::scoped_lock lock(mutex_);
    function_ = nullptr;
  }

 private:
  std::shared_mutex mutex_;
  std::stop_source stop_;
  Function function_;
};

}  // namespace davit::admission
