#pragma once

#include "api/cluster.hpp"
#include "api/request.hpp"
#include "os/cancel_scope.hpp"

#include <chrono>
#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace davit::api {

class WriteLimiter;

/// The body of a response, read as it arrives.
class Stream {
 public:
  virtual ~Stream() = default;
  /// Blocks until more bytes arrive, and returns them. They are valid until the next call. The result is
  /// empty at the end of the body.
  virtual std::string_view read() = 0;
};

/// The body of a watch, which is received in the background. Destroying it ends the watch.
class Watch : public Stream {
 public:
  /// See `net::AsyncStream::try_read`.
  virtual std::optional<std::string> try_read(std::function<void()> on_readable) = 0;
};

struct ClientOptions {
  /// Further writes are queued by a `WriteLimiter`. If this is not set, the limit follows the API server.
  /// With 0 there is no limit.
  std::optional<std::size_t> max_writes_in_flight;
  /// Runs just before each attempt at a write is sent. It can throw to prevent the write.
  std::function<void()> before_write;
  /// Is called after each attempt with its method and HTTP code. The code is 0 if there was no response.
  std::function<void(std::string_view method, int code)> on_attempt;

  /// Limits a whole `send`, including its time in the write queue, getting credentials and retries.
  os::Duration request_timeout = std::chrono::seconds(60);
  /// The delay before a retry after a lost connection, or after a 429 without Retry-After.
  os::Duration retry_pause = std::chrono::seconds(1);
  /// A request reads the token, certificate and CA files again if they were last read longer ago than this.
  os::Duration reload_interval = std::chrono::seconds(60);
};

/// Sends authenticated requests to one API server. Calls block, and are thread-safe.
class Client {
 public:
  /// The constructor does no network I/O. It throws `Error` if the certificates or keys cannot be used.
  explicit Client(Cluster cluster, ClientOptions options = {});
  ~Client();

  /// Returns the body of a 2xx response, after any retries that are safe. Throws `Error` otherwise.
  std::string send(const Request& request, const os::CancelScope& scope);

  /// Like `send`, for a body that is too long to hold in memory. If the connection is lost, `read_body` is
  /// called again with the body of the retry.
  void send(const Request& request, const os::CancelScope& scope,
            const std::function<void(Stream&)>& read_body);

  /// Starts a watch, over HTTP/2 if the server offers it. `scope` limits this call and `Watch::read`, but not
  /// `Watch::try_read`. Throws `Error` unless the response is a 2xx.
  std::unique_ptr<Watch> open(const Request& request, const os::CancelScope& scope);

  [[nodiscard]] const WriteLimiter& write_limiter() const;

  /// Returns the API server's host and port, for logs and metrics.
  [[nodiscard]] const std::string& authority() const;

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace davit::api
