#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace davit::test {

using Headers = std::vector<std::pair<std::string, std::string>>;

/// A request as a `ScriptedServer` saw it.
struct Received {
  std::string method;
  /// The path and query as they were sent.
  std::string target;
  /// The path is not percent-decoded.
  std::string path;
  /// The query is percent-decoded.
  std::map<std::string, std::string> query;
  /// The header names are in lower case.
  Headers headers;
  std::string body;
  /// Requests count from 0 in order of arrival, and so do connections.
  std::size_t number = 0;
  std::size_t connection = 0;
  /// The name sent by SNI.
  std::string server_name;
  /// The common names of the client's certificate and of its chain.
  std::vector<std::string> peer_certificates;

  /// Returns the first value of a header, or an empty string. `name` must be in lower case.
  [[nodiscard]] std::string header(std::string_view name) const;
  [[nodiscard]] std::vector<std::string> header_values(std::string_view name) const;
  /// Returns the value of a query parameter, or an empty string.
  [[nodiscard]] std::string parameter(const std::string& name) const;
};

class TcpConnection;

/// One request and the means to answer it, well or badly. Sending returns false once the peer is gone.
///
/// When the handler returns, a chunked response is ended properly, and a connection on which nothing was
/// sent is closed. Otherwise the connection waits for the next request.
class Exchange {
 public:
  Exchange(TcpConnection& wire, Received request) : wire_(wire), request_(std::move(request)) {}

  [[nodiscard]] const Received& request() const { return request_; }

  /// Sends a whole response. Its type is JSON unless `headers` has a "Content-Type".
  bool reply(int status, std::string_view body = {}, const Headers& headers = {});
  bool start_chunked(int status = 200, const Headers& headers = {});
  bool send_chunk(std::string_view bytes);
  bool send_raw(std::string_view bytes);
  /// Reads exactly `count` bytes, or fewer if the peer closes.
  std::string read_raw(std::size_t count);

  /// Closes the connection, without ending a chunked response or TLS.
  void cut();
  /// Sends nothing until the peer closes or the server stops.
  void hang();
  /// Waits up to `timeout` for the peer to close or the server to stop, and returns whether either has.
  bool closed(std::chrono::milliseconds timeout = {});
  /// Passes bytes both ways between the peer and another loopback port, as a proxy does, until one closes.
  void relay(std::uint16_t port);

  /// The server calls this after the script. Returns whether the connection can take another request.
  bool finish();

 private:
  TcpConnection& wire_;
  Received request_;
  bool sent_ = false;
  bool chunked_ = false;
};

/// A serving certificate and its key, in PEM. Client certificates are requested and recorded, but not
/// verified.
struct ServerIdentity {
  std::string certificates;
  std::string key;
};

using Script = std::function<void(Exchange&)>;

struct ScriptedServerOptions {
  std::optional<ServerIdentity> tls;
  /// Listens on ::1 rather than 127.0.0.1.
  bool ipv6 = false;
  /// Set these for a protocol whose port is fixed. See `bind_loopback`.
  std::uint16_t port = 0;
  std::uint32_t host = 1;
  /// Chooses HTTP/2 if the client offers it. `on_connect` must then speak it, with an `Http2Peer`.
  bool http2 = false;
  /// Runs first on each connection, with an empty request, for protocols other than HTTP.
  Script on_connect;
};

/// A loopback HTTP/1.1 server for the faults that a real one will not produce on demand. It shares no code
/// with the host. Each connection has a thread, so `script` may block and must be safe to run concurrently.
class ScriptedServer {
 public:
  explicit ScriptedServer(Script script, ScriptedServerOptions options = {});
  /// Closes every connection, and waits for the scripts that are running.
  ~ScriptedServer();

  [[nodiscard]] std::uint16_t port() const;
  /// Returns the server's URL, such as "https://127.0.0.1:1234".
  [[nodiscard]] std::string url() const;

  /// Each request is recorded before its script runs.
  [[nodiscard]] std::vector<Received> requests() const;
  /// Waits until `count` requests have arrived in all. Returns false after 20 s.
  [[nodiscard]] bool wait_for_requests(std::size_t count) const;
  /// Waits until exactly `count` connections are open. Returns false after 20 s.
  [[nodiscard]] bool wait_for_open_connections(std::size_t count) const;

  /// Closes the connections that are open now.
  void close_connections();
  /// Changes the certificate for future connections.
  void set_identity(const ServerIdentity& identity);

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace davit::test
