#pragma once

#include "net/message.hpp"
#include "os/cancel_scope.hpp"

#include <cstddef>
#include <memory>
#include <string>

namespace davit::net {

class Socket;

/// Reads one HTTP/1.1 response. Throws `ConnectionLost` if it is cut short, and `Code::Failed` if it is
/// malformed or too long.
class ResponseReader {
 public:
  /// The most that the status line and the headers may take.
  static constexpr std::size_t max_head_bytes = std::size_t{256} << 10U;
  /// The most that is set aside on the word of a Content-Length, before the bytes have come.
  static constexpr std::size_t max_reserved_bytes = std::size_t{16} << 20U;

  /// The answers to HEAD and CONNECT have no body, whatever their headers say.
  ResponseReader(Socket& socket, bool expect_body);
  ~ResponseReader();

  /// The status and headers, past any interim 1xx response. Call it first.
  Response read_head(const os::CancelScope& scope);
  /// Appends at least one byte of the body to `out`, or none at its end.
  void read_some(std::string& out, const os::CancelScope& scope);
  /// The rest of the body.
  std::string read_all(std::size_t limit, const os::CancelScope& scope);

  /// Whether any byte has arrived.
  [[nodiscard]] bool has_begun() const noexcept { return begun_; }
  /// Whether the whole response has been read, and the connection can carry another.
  [[nodiscard]] bool leaves_connection_usable() const;

 private:
  class Parser;

  void advance(const os::CancelScope& scope);

  Socket& socket_;
  const bool expect_body_;
  bool begun_ = false;
  std::unique_ptr<Parser> parser_;
  /// Bytes that have arrived and are yet to be parsed.
  std::string unparsed_;
};

}  // namespace davit::net
