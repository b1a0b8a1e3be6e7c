#pragma once

#include "os/cancel_scope.hpp"

#include <davit/descriptor.hpp>

#include <condition_variable>
#include <mutex>
#include <stop_token>
#include <string_view>
#include <thread>

namespace davit::manager {

/// Logs the reason and exits with status 1, running no destructor: other threads may be using anything.
[[noreturn]] void exit_at_once(std::string_view reason) noexcept;

/// Turns SIGTERM and SIGINT into the end of a scope. From then on it ends the process at a second signal,
/// or when the budget for shutting down is spent. Make it before any other thread.
class Signals {
 public:
  explicit Signals(os::Duration budget);
  ~Signals();

  /// Ends when the host should shut down.
  [[nodiscard]] os::CancelScope running() const { return os::CancelScope(requested_.get_token()); }
  /// As a first signal does. Safe from any thread, any number of times.
  void request_shutdown();

  /// Returns whether a SIGHUP has come since the last call, waiting that long for one or for shutdown.
  bool wait_for_hangup(os::Duration patience);

 private:
  void watch(const std::stop_token& over);

  const os::Duration budget_;
  std::stop_source requested_;
  std::mutex mutex_;
  std::condition_variable_any hangup_came_;
  bool hung_up_ = false;
  Descriptor signals_;
  Descriptor wake_;
  std::jthread thread_;
};

}  // namespace davit::manager
