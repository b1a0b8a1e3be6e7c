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

/// The method and the body are borrowed for the length of the call.
struct Request {
  std::string_view method = "GET";
  /// The path and query, already encoded.
  std::string target = "/";
  /// The client adds Host and Content-Length.
  Fields headers;
  std::string_view body;
  /// Runs once there is a connection, just before the first byte leaves, and stops that by throwing.
  std::function<void()> before_send;
};

struct ClientOptions {
  /// An https proxy is trusted by the same rules, and is not shown the client certificate.
  TlsOptions tls;
  /// Replaces the URL's host in SNI and in the check of the certificate, but not in the Host header.
  std::string server_name;
  /// From `parse_proxy_url`.
  std::optional<Url> proxy;

  /// For resolving the name and connecting, and again for a proxy to do so.
  os::Duration connect_timeout = std::chrono::seconds(30);
  os::Duration handshake_timeout = std::chrono::seconds(10);
  /// Connections in use have no limit. With no thread to do it, old ones are closed by the next request.
  std::size_t max_idle_connections = 25;
  os::Duration idle_timeout = std::chrono::seconds(90);
  /// For `send`. A stream has no limit.
  std::size_t max_body_bytes = std::size_t{1} << 30U;
};

/// A response whose body is still arriving, on a connection of its own. It may outlive its client.
class Stream {
 public:
  virtual ~Stream() = default;
  /// The status and headers.
  [[nodiscard]] virtual const Response& head() const = 0;
  /// Blocks for the next bytes, which last until the next call. Returns none at the end of the body.
  virtual std::string_view read(const os::CancelScope& scope) = 0;
  /// The rest of the body. Throws `Error` if that is longer than `limit`.
  virtual std::string read_all(std::size_t limit, const os::CancelScope& scope) = 0;
};

/// HTTP/1.1 to one server, over a pool of connections. A call does its I/O on the calling thread, and any
/// number of threads may call at once. Redirects are not followed.
///
/// Once a byte of a request other than GET or HEAD has left, every failure is `Code::OutcomeUnknown`.
/// Otherwise it is the scope's error, `Code::Unreachable`, or `Code::Failed` for an unusable answer.
class Client {
 public:
  /// Takes the scheme, host and port of `server`. Does no network I/O. Throws `Code::Invalid` if the scheme,
  /// a certificate or the key cannot be used.
  explicit Client(Url server, ClientOptions options = {});
  ~Client();

  /// The whole response, whatever its status.
  Response send(const Request& request, const os::CancelScope& scope);
  /// The same, but `read_body` takes the body of a 2xx as it arrives, and the response is left without one.
  Response send(const Request& request, const os::CancelScope& scope,
                const std::function<void(Stream&)>& read_body);
  /// Returns when the headers have arrived.
  std::unique_ptr<Stream> open(const Request& request, const os::CancelScope& scope);

  /// Makes every later request use a connection made with `tls`. A new client certificate also cuts the open
  /// streams, which would go on under the old one. If it throws, nothing has changed.
  void set_tls(const TlsOptions& tls);

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace davit::net
