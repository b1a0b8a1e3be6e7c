#pragma once

#include "support/scripted_server.hpp"

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace davit::test {

/// The server's side of an HTTP/2 connection, frame by frame. It checks nothing and keeps no state, so that a
/// script can also break the protocol. See RFC 9113 for the numbers.
class Http2Peer {
 public:
  enum class Type : std::uint8_t {
    Data = 0,
    Head = 1,
    Reset = 3,
    Settings = 4,
    Ping = 6,
    GoAway = 7,
    WindowUpdate = 8,
  };
  enum class Cause : std::uint8_t { None = 0, Internal = 2, Refused = 7 };
  struct Frame {
    Type type;
    std::uint32_t stream = 0;
    std::string payload;
  };

  /// Reads the client's preface, and sends the settings.
  explicit Http2Peer(Exchange& exchange, std::uint32_t max_streams = 100);

  /// Skips frames until one of that type arrives, and acknowledges settings on the way. Returns nothing once
  /// the client has closed.
  std::optional<Frame> await(Type type);
  /// Returns the stream of the next request, or 0 once the client has closed.
  std::uint32_t next_request();
  /// Responds to the next request with a 200, and leaves its body open. Returns like `next_request`.
  std::uint32_t accept();
  /// Accepts every request, and sends it `text`, until the client closes.
  void serve(std::string_view text);

  void send(Type type, std::uint8_t flags, std::uint32_t stream, std::string_view payload);
  /// Sends one header block, which must be encoded with HPACK already.
  void send_headers(std::uint32_t stream, std::string_view block);
  void send_data(std::uint32_t stream, std::string_view bytes);
  void end(std::uint32_t stream);
  void reset(std::uint32_t stream, Cause cause);
  void go_away(std::uint32_t last_stream);

 private:
  Exchange& exchange_;
};

}  // namespace davit::test
