#pragma once

#include "net/message.hpp"
#include "os/cancel_scope.hpp"

#include <davit/error.hpp>

#include <condition_variable>
#include <cstddef>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

namespace davit::net {

/// Holds the part of one response that the I/O thread has received and its reader has not taken yet. This
/// class is thread-safe.
class Inbox {
 public:
  /// The server is made to wait once this many bytes are unread. It is the window of an HTTP/2 stream.
  static constexpr std::size_t capacity = std::size_t{1} << 20U;

  // The I/O thread calls the methods below. Once the response has ended or failed, they change nothing.

  void set_head(Response head);
  void append(std::string_view bytes);
  void end();
  /// The reader gets the error after the bytes that arrived before it.
  void fail(const Error& error);
  [[nodiscard]] bool is_full() const;

  // The reader calls the methods below. They throw `ConnectionLost` for a failure with `Code::Unreachable`.

  /// Returns the status and the headers. Call this once.
  Response wait_for_head(const os::CancelScope& scope);
  /// Waits for more of the body, and returns it. The result is empty at the end of the body.
  std::string take(const os::CancelScope& scope);
  /// See `AsyncStream::try_read`.
  std::optional<std::string> try_take(std::function<void()> on_readable);
  /// After this returns, the `on_readable` of `try_take` is not running and never runs.
  void stop_notifying();

 private:
  struct Failure {
    Code code;
    std::string message;
  };

  // The methods below need the lock.
  [[nodiscard]] bool is_readable() const { return ended_ || !unread_.empty(); }
  std::string take_unread();
  void throw_if_failed() const;
  void notify(std::unique_lock<std::mutex> lock);

  mutable std::mutex mutex_;
  /// This is held while `on_readable_` is called, so that `stop_notifying` can wait for that.
  std::mutex calling_;
  std::condition_variable_any changed_;
  std::optional<Response> head_;
  std::string unread_;
  bool ended_ = false;
  std::optional<Failure> failure_;
  std::function<void()> on_readable_;
};

}  // namespace davit::net
