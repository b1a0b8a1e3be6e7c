#pragma once

#include "net/client.hpp"
#include "net/inbox.hpp"

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>

struct nghttp2_session;

namespace davit::net {

using StreamId = std::int32_t;

/// The client's side of one HTTP/2 connection, for requests that have no body. It does no I/O: its owner
/// passes in the bytes that arrive, and sends its output. It is not thread-safe.
///
/// Only a stream's own window waits for its reader. The connection's window is returned as soon as bytes
/// arrive, so a stream that nobody reads delays no other.
///
/// After a method has thrown, only `fail_streams` may be called.
class Http2Session {
 public:
  /// The first output is the connection preface.
  Http2Session();
  Http2Session(const Http2Session&) = delete;
  Http2Session& operator=(const Http2Session&) = delete;
  ~Http2Session();

  /// Processes bytes from the server, which may be split anywhere.
  void receive(std::string_view bytes);
  /// Returns the bytes to send now.
  std::string take_output();
  /// Throws `ConnectionLost` with the reason if the session is over, because of a GOAWAY or a protocol error.
  void check_open() const;

  /// Returns whether the server's first SETTINGS frame has arrived, so that its limit on streams is known.
  [[nodiscard]] bool has_settings() const noexcept { return has_settings_; }
  /// Returns whether the server would accept another stream.
  [[nodiscard]] bool has_room() const;
  [[nodiscard]] bool is_idle() const noexcept { return streams_.empty(); }

  /// Queues a request for an https server. Its response goes to `inbox`.
  StreamId start(const Request& request, std::string_view authority, std::shared_ptr<Inbox> inbox);
  /// Lets the server send `count` more bytes on the stream.
  void consume(StreamId id, std::size_t count);
  /// Resets the stream, unless it is already closed.
  void cancel(StreamId id);
  void ping();
  /// Reports `error` to every stream that is open. Call this when the connection has closed.
  void fail_streams(const Error& error);

 private:
  struct OpenStream {
    std::shared_ptr<Inbox> inbox;
    /// The headers that have arrived, until they are complete.
    Response head;
    std::size_t head_bytes = 0;
    bool has_head = false;
  };
  struct Callbacks;

  OpenStream* find(StreamId id);

  std::map<StreamId, OpenStream> streams_;
  bool has_settings_ = false;
  /// A server that has refused a stream is sent no more on this connection, so that the retry uses another.
  bool has_refused_ = false;
  std::string close_reason_ = "the server takes no more requests on the connection";
  std::unique_ptr<nghttp2_session, void (*)(nghttp2_session*)> session_;
};

}  // namespace davit::net
