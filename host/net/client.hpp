#pragma once

#include "net/message.hpp"
#include "net/tls.hpp"
#include "net/url.hpp"
#include "os/cancel_scope.hpp"

#include <chrono>
#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace davit::net {

/// An HTTP request. `method` and `body` must stay valid until the call returns.
struct Request {
  std::string_view method = "GET";
  /// The path and query, already percent-encoded.
  std::string target = "/";
  /// The client adds Host and Content-Length.
  Fields headers;
  std::string_view body;
  /// Runs once there is a connection, just before the first byte is sent. It can throw to prevent the
  /// request.
  std::function<void()> before_send;
};

/// These apply to `Client::open_async`. The times are those of client-go.
struct Http2Options {
  /// If this is false, HTTP/2 is not offered to the server.
  bool enabled = true;
  /// A connection on which nothing has arrived for this long is sent a ping. One that has no streams is
  /// closed within this time.
  os::Duration ping_after = std::chrono::seconds(30);
  /// If still nothing has arrived this long after the ping, the connection is closed and its streams fail.
  os::Duration ping_timeout = std::chrono::seconds(15);
};

struct ClientOptions {
  /// An https proxy is verified with the same CAs, but is not sent the client certificate.
  TlsOptions tls;
  /// Replaces the URL's host in SNI and in the verification of the certificate, but not in the Host header.
  std::string server_name;
  /// Use `parse_proxy_url` to get this.
  std::optional<Url> proxy;
  Http2Options http2;

  /// Limits resolving the name and connecting. A proxy gets the same time again to connect to the server.
  os::Duration connect_timeout = std::chrono::seconds(30);
  os::Duration handshake_timeout = std::chrono::seconds(10);
  /// Connections that are in use have no limit. Expired ones are closed by the next request, since no thread
  /// runs in the background.
  std::size_t max_idle_connections = 25;
  os::Duration idle_timeout = std::chrono::seconds(90);
  /// Limits the response body in `send`. A `Stream` has no limit.
  std::size_t max_body_bytes = std::size_t{1} << 30U;
};

/// A response whose body is still arriving. It may outlive its client.
class Stream {
 public:
  virtual ~Stream() = default;
  /// Returns the status and the headers.
  [[nodiscard]] virtual const Response& head() const = 0;
  /// Blocks until more bytes arrive, and returns them. They are valid until the next call. The result is
  /// empty at the end of the body.
  virtual std::string_view read(const os::CancelScope& scope) = 0;
  /// Returns the rest of the body. Throws `Error` if that is longer than `limit`.
  virtual std::string read_all(std::size_t limit, const os::CancelScope& scope) = 0;
};

/// A response whose body is received in the background, so that it needs no thread while it is quiet. The
/// server is made to wait while about 1 MiB is unread, which delays no other stream. Destroying the stream
/// cancels the request.
class AsyncStream : public Stream {
 public:
  /// Like `read`, but never blocks. If nothing has arrived, it returns nothing, and `on_readable` is called
  /// once when that changes, unless the stream has been destroyed. That call is on the I/O thread, and must
  /// not block, throw or use the stream.
  virtual std::optional<std::string> try_read(std::function<void()> on_readable) = 0;
};

/// An HTTP client for one server. Every call but `open_async` uses a pool of HTTP/1.1 connections, and does
/// its I/O on the calling thread. Any number of threads may call at once. Redirects are not followed.
///
/// Once a byte of a request other than GET or HEAD has been sent, every failure is `Code::OutcomeUnknown`.
/// Any other failure is the scope's error, `Code::Unreachable`, or `Code::Failed` for an invalid response.
class Client {
 public:
  /// Uses the scheme, host and port of `server`, and does no network I/O. Throws `Code::Invalid` if the
  /// scheme, a certificate or the key cannot be used.
  explicit Client(Url server, ClientOptions options = {});
  ~Client();

  /// Returns the whole response, whatever its status.
  Response send(const Request& request, const os::CancelScope& scope);
  /// Like `send`, but the body of a 2xx response is passed to `read_body` as it arrives, and is not returned.
  Response send(const Request& request, const os::CancelScope& scope,
                const std::function<void(Stream&)>& read_body);
  /// Sends the request, and returns as soon as the response's headers have arrived. The stream has a
  /// connection to itself.
  std::unique_ptr<Stream> open(const Request& request, const os::CancelScope& scope);
  /// Like `open`, for a GET whose response is long-lived. If the server chooses HTTP/2 in the TLS handshake,
  /// streams share as few connections as its limit on concurrent streams allows. Otherwise each has an
  /// HTTP/1.1 connection.
  std::unique_ptr<AsyncStream> open_async(const Request& request, const os::CancelScope& scope);

  /// Makes every later request use a connection made with `tls`. If the client certificate changes, the
  /// streams of `open_async` are closed too, since they would keep the old identity. If this throws, nothing
  /// has changed.
  void set_tls(const TlsOptions& tls);

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace davit::net
