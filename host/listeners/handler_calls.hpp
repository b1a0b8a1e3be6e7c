#pragma once

#include "listeners/handler.hpp"

#include <condition_variable>
#include <cstddef>
#include <mutex>
#include <optional>
#include <stop_token>

namespace davit::listeners {

/// A handler together with its calls on worker threads, so that it can be withdrawn while requests wait for a
/// thread. This class is thread-safe.
class HandlerCalls {
 public:
  explicit HandlerCalls(Handler handler) : handler_(std::move(handler)) {}

  /// The I/O thread calls this directly, for as long as the port has it.
  [[nodiscard]] const Handler& handler() const noexcept { return handler_; }

  /// Asks the handler, from a worker thread. Returns nothing if it has been withdrawn.
  std::optional<Decision> decide(Request& request, os::Instant deadline);

  /// Prevents further calls, and waits for the running ones. It cancels them after `patience`.
  void withdraw(os::Duration patience);

 private:
  const Handler handler_;
  std::stop_source stop_;
  std::mutex mutex_;
  std::condition_variable_any idle_;
  std::size_t running_ = 0;
  bool is_withdrawn_ = false;
};

}  // namespace davit::listeners
