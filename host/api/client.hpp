#pragma once

#include "api/cluster.hpp"
#include "api/request.hpp"
#include "os/cancel_scope.hpp"

#include <chrono>
#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

namespace davit::api {

/// The body of an answer, as it arrives.
class Stream {
 public:
  virtual ~Stream() = default;
  /// Blocks for the next bytes, which last until the next call. Returns none at the end of the body.
  virtual std::string_view read() = 0;
};

struct ClientOptions {
  /// Writes beyond this wait their turn: by priority within a flow, and fairly among flows. 0: no limit.
  std::size_t max_writes_in_flight = 8;
  /// Runs just before each attempt at a write is sent, and stops it by throwing.
  std::function<void()> before_write;
  /// Told of each attempt: its method, and its HTTP code or 0 when no answer came.
  std::function<void(std::string_view method, int code)> on_attempt;

  /// For the whole of a `send`: its turn, its credentials and its retries included.
  os::Duration request_timeout = std::chrono::seconds(60);
  /// Before trying again after a lost connection, or after a 429 that names no wait.
  os::Duration retry_pause = std::chrono::seconds(1);
  /// How old a reading of a token, certificate or CA file may be when a request uses it.
  os::Duration reload_interval = std::chrono::seconds(60);
};

/// Authenticated requests to one API server. Calls block, and are safe from any thread.
class Client {
 public:
  /// Does no network I/O. Throws `Error` if the certificates or keys cannot be used.
  explicit Client(Cluster cluster, ClientOptions options = {});
  ~Client();

  /// Returns the body of a 2xx answer, after any retries that are safe. Throws `Error` otherwise.
  std::string send(const Request& request, const os::CancelScope& scope);

  /// The same for a body that is too long to hold. If the connection is lost, `read_body` is called again
  /// with the body of the retry.
  void send(const Request& request, const os::CancelScope& scope,
            const std::function<void(Stream&)>& read_body);

  /// Starts a watch, on a connection of its own. `scope` bounds the whole stream. Throws `Error` unless the
  /// answer is a 2xx.
  std::unique_ptr<Stream> open(const Request& request, const os::CancelScope& scope);

  /// 0: no limit.
  [[nodiscard]] std::size_t max_writes_in_flight() const;
  /// Whether a write is waiting for its turn, or has had to within the last second.
  [[nodiscard]] bool has_write_backlog() const;

  /// The server's host and port, for logs and metrics.
  [[nodiscard]] const std::string& authority() const;

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace davit::api
