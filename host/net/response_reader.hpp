#pragma once

#include "net/message.hpp"
#include "os/cancel_scope.hpp"

#include <davit/error.hpp>

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

namespace davit::net {

class Socket;

/// Reads one HTTP/1.1 response. Throws `ConnectionLost` if it is cut short, and `Code::Failed` if it is
/// malformed or too long.
class ResponseReader {
 public:
  /// The size limit of the status line and the headers together.
  static constexpr std::size_t max_head_bytes = std::size_t{256} << 10U;
  /// The most memory that is reserved because of a Content-Length, before the bytes have arrived.
  static constexpr std::size_t max_reserved_bytes = std::size_t{16} << 20U;

  // The errors for a response that is over a limit, in any version of HTTP.
  static Error head_too_long();
  static Error body_too_long(std::size_t limit);

  /// Pass false for HEAD and CONNECT, whose responses have no body whatever their headers say.
  ResponseReader(Socket& socket, bool expect_body);
  ~ResponseReader();

  /// Returns the status and the headers, skipping any interim 1xx response. Call this first.
  Response read_head(const os::CancelScope& scope);
  /// Appends at least one byte of the body to `out`, or nothing at the end of the body.
  void read_some(std::string& out, const os::CancelScope& scope);
  /// Reads the socket at most once, and appends to `out` any bytes of the body that this yields. Returns
  /// false if it would have to wait.
  bool try_read_some(std::string& out);
  /// Returns the rest of the body.
  std::string read_all(std::size_t limit, const os::CancelScope& scope);

  /// Returns whether any byte of the response has arrived.
  [[nodiscard]] bool has_begun() const noexcept { return begun_; }
  /// Returns whether the whole response has been read.
  [[nodiscard]] bool is_done() const;
  /// Returns whether the whole response has been read, and the connection can be reused.
  [[nodiscard]] bool leaves_connection_usable() const;

 private:
  class Parser;

  void advance(const os::CancelScope& scope);
  bool parse_leftover();
  void parse(std::string_view arrived);

  Socket& socket_;
  const bool expect_body_;
  bool begun_ = false;
  std::unique_ptr<Parser> parser_;
  /// The bytes that have arrived but have not been parsed yet.
  std::string unparsed_;
};

}  // namespace davit::net
