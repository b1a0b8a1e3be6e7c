#pragma once

#include "os/cancel_scope.hpp"

#include <davit/descriptor.hpp>

#include <condition_variable>
#include <mutex>
#include <stop_token>
#include <string_view>
#include <thread>

namespace davit::manager {

/// Logs the reason and exits with status 1. It runs no destructors, since other threads are still running.
[[noreturn]] void exit_at_once(std::string_view reason) noexcept;

/// Turns SIGTERM and SIGINT into the cancellation of `running()`. After that, a second signal or the end of
/// the shutdown timeout exits the process. Construct this before any other thread starts.
class Signals {
 public:
  explicit Signals(os::Duration timeout);
  ~Signals();

  /// Returns a scope that ends when the host should shut down.
  [[nodiscard]] os::CancelScope running() const { return os::CancelScope(requested_.get_token()); }
  /// Has the effect of a first SIGTERM. Any thread may call this, any number of times.
  void request_shutdown();

  /// Waits up to `timeout` for SIGHUP or for shutdown. Returns whether a SIGHUP has arrived since the last
  /// call.
  bool wait_for_hangup(os::Duration timeout);

 private:
  void watch(const std::stop_token& over);

  const os::Duration timeout_;
  std::stop_source requested_;
  std::mutex mutex_;
  std::condition_variable_any hangup_came_;
  bool hung_up_ = false;
  Descriptor signals_;
  Descriptor wake_;
  std::jthread thread_;
};

}  // namespace davit::manager
