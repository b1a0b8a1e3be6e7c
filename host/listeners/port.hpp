#pragma once

#include "config/listen.hpp"
#include "listeners/handler.hpp"
#include "listeners/open_tags.hpp"
#include "os/cleanup.hpp"

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>

namespace davit::listeners {

/// The settings of a port that a reload can change.
struct PortOptions {
  /// If this is set, new connections get TLS with the tls.crt and tls.key in that directory.
  std::string cert_dir;
  /// If this is above 0, each body is read before the handler is asked.
  std::size_t max_body_bytes = 0;
  /// At this number, the connection that has waited longest for its client is closed to make room for a new
  /// one. If every request is being decided, held or forwarded, the new one is refused.
  std::size_t max_connections = 20'000;
  /// A TLS handshake can take much more memory than an idle connection. At this number, the oldest is closed.
  std::size_t max_handshakes = 512;
  std::size_t max_held = 10'000;

  /// Limits the TLS handshake, and the time from the first byte of a request to the end of its headers.
  os::Duration header_timeout = std::chrono::seconds(10);
  /// Limits the wait for the first byte of a request.
  os::Duration idle_timeout = std::chrono::seconds(90);
  /// Limits reading a body for the handler, a call of the handler, and sending the end of a response.
  os::Duration transfer_timeout = std::chrono::seconds(30);
  os::Duration connect_timeout = std::chrono::seconds(5);
};

struct PortStatistics {
  /// The requests that have ended, by the first digit of their status. The first are those with no status.
  std::array<std::uint64_t, 6> requests{};
  /// The connections that were closed or refused because there were too many.
  std::uint64_t dropped_connections = 0;
  std::size_t connections = 0;
  std::size_t held = 0;
};

/// A port on which a handler answers, forwards or holds HTTP/1.1 requests. One thread does all of its I/O.
/// Requests wait while it has no handler, so one can replace another without the loss of a connection. This
/// class is thread-safe.
class Port {
 public:
  /// Throws `Error` if it cannot listen.
  Port(const std::string& name, const config::Listen& address);
  /// Answers the requests that are held with a 503, and closes every connection.
  ~Port();

  [[nodiscard]] std::uint16_t number() const noexcept;

  /// Makes `handler` decide about requests until the result is destroyed, which waits for its calls. It is
  /// asked again about each held request. Throws `Code::Invalid` if the certificate cannot be used.
  os::Cleanup attach(PortOptions options, Handler handler);

  /// Reads the certificate files again. If they cannot be used, it logs that once and keeps the old ones.
  /// Only the thread that calls `attach` may call this.
  void refresh_certificate();

  /// Has the handler asked again about each request that is held for `key`. This does not wait.
  void release(Key key);
  [[nodiscard]] const OpenTags& open_tags() const noexcept;
  [[nodiscard]] PortStatistics statistics();

  /// Makes every later response close its connection, so that clients move to another replica.
  void stop_keeping_alive();
  /// Frees the port's number, and closes the idle connections. A request that finds no handler then gets a
  /// 503.
  void stop_accepting();
  /// Returns whether any connection is open, other than an upgraded one.
  [[nodiscard]] bool is_busy();

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace davit::listeners
