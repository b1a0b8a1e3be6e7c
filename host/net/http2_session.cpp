#include "net/http2_session.hpp"

#include "net/response_reader.hpp"
#include "net/socket.hpp"

#include <davit/text.hpp>

#include <nghttp2/nghttp2.h>

#include <array>
#include <charconv>
#include <new>
#include <vector>

namespace davit::net {
namespace {

// This holds no memory, since the windows of the streams limit what can be unread.
constexpr std::int32_t connection_window = 1 << 30;
// RFC 9113 counts this much for each header, besides its name and value.
constexpr std::size_t header_overhead = 32;

template <class Result>
Result checked(Result result) {
  if (result >= 0) return result;
  throw ConnectionLost(concat("HTTP/2 failed: ", nghttp2_strerror(static_cast<int>(result))));
}

std::string_view as_text(const std::uint8_t* bytes, std::size_t size) {
  return {reinterpret_cast<const char*>(bytes), size};
}

// nghttp2 copies both strings, and puts its copy of the name in lower case.
nghttp2_nv header_field(std::string_view name, std::string_view value) {
  const auto bytes = [](std::string_view text) {
    return reinterpret_cast<std::uint8_t*>(const_cast<char*>(text.data()));
  };
  return {bytes(name), bytes(value), name.size(), value.size(), NGHTTP2_NV_FLAG_NONE};
}

}  // namespace

/// The functions that nghttp2 calls. It has already checked the order of the frames and the form of the
/// headers.
struct Http2Session::Callbacks {
  static nghttp2_session* new_session(Http2Session& owner) {
    nghttp2_session_callbacks* callbacks = nullptr;
    if (nghttp2_session_callbacks_new(&callbacks) != 0) throw std::bad_alloc();
    const std::unique_ptr<nghttp2_session_callbacks, decltype(&nghttp2_session_callbacks_del)> own_callbacks(
        callbacks, nghttp2_session_callbacks_del);
    nghttp2_session_callbacks_set_on_header_callback(callbacks, on_header);
    nghttp2_session_callbacks_set_on_data_chunk_recv_callback(callbacks, on_data);
    nghttp2_session_callbacks_set_on_frame_recv_callback(callbacks, on_frame_received);
    nghttp2_session_callbacks_set_on_frame_send_callback(callbacks, on_frame_sent);
    nghttp2_session_callbacks_set_on_stream_close_callback(callbacks, on_stream_closed);

    nghttp2_option* options = nullptr;
    if (nghttp2_option_new(&options) != 0) throw std::bad_alloc();
    const std::unique_ptr<nghttp2_option, decltype(&nghttp2_option_del)> own_options(options,
                                                                                     nghttp2_option_del);
    nghttp2_option_set_no_auto_window_update(options, 1);

    nghttp2_session* session = nullptr;
    if (nghttp2_session_client_new2(&session, callbacks, &owner, options) != 0) throw std::bad_alloc();
    return session;
  }

  /// Keeps exceptions out of nghttp2, which is C.
  template <class Body>
  static int guarded(void* owner, Body body) noexcept {
    try {
      body(*static_cast<Http2Session*>(owner));
      return 0;
    } catch (const std::exception&) {
      return NGHTTP2_ERR_CALLBACK_FAILURE;
    }
  }

  static int on_header(nghttp2_session* /*session*/, const nghttp2_frame* frame, const std::uint8_t* name,
                       std::size_t name_size, const std::uint8_t* value, std::size_t value_size,
                       std::uint8_t /*flags*/, void* owner) {
    return guarded(owner, [&](Http2Session& self) {
      OpenStream* stream = self.find(frame->hd.stream_id);
      if (stream == nullptr || stream->has_head) return;  // Trailers are ignored.
      stream->head_bytes += name_size + value_size + header_overhead;
      const std::string_view text = as_text(value, value_size);
      if (stream->head_bytes > ResponseReader::max_head_bytes) {
        stream->inbox->fail(ResponseReader::head_too_long());
        self.cancel(frame->hd.stream_id);
      } else if (as_text(name, name_size) == ":status") {
        std::from_chars(text.data(), text.data() + text.size(), stream->head.status);
      } else {
        stream->head.headers.emplace_back(as_text(name, name_size), text);
      }
    });
  }

  static int on_data(nghttp2_session* session, std::uint8_t /*flags*/, StreamId id, const std::uint8_t* bytes,
                     std::size_t size, void* owner) {
    return guarded(owner, [&](Http2Session& self) {
      checked(nghttp2_session_consume_connection(session, size));
      if (const OpenStream* stream = self.find(id)) stream->inbox->append(as_text(bytes, size));
    });
  }

  static int on_frame_received(nghttp2_session* /*session*/, const nghttp2_frame* frame, void* owner) {
    return guarded(owner, [&](Http2Session& self) {
      const std::uint8_t type = frame->hd.type;
      if (type == NGHTTP2_SETTINGS) self.has_settings_ = true;
      if (type == NGHTTP2_GOAWAY) {
        self.close_reason_ =
            concat("the server sent GOAWAY with ", nghttp2_http2_strerror(frame->goaway.error_code));
      }
      OpenStream* stream = self.find(frame->hd.stream_id);
      if (stream == nullptr || (type != NGHTTP2_HEADERS && type != NGHTTP2_DATA)) return;
      if (type == NGHTTP2_HEADERS && !stream->has_head) {
        Response head = std::exchange(stream->head, {});
        stream->has_head = head.status / 100 != 1;  // An interim response is skipped.
        if (stream->has_head) stream->inbox->set_head(std::move(head));
      }
      if ((frame->hd.flags & NGHTTP2_FLAG_END_STREAM) != 0) stream->inbox->end();
    });
  }

  // nghttp2 sends a GOAWAY of its own accord when the server has broken the protocol.
  static int on_frame_sent(nghttp2_session* /*session*/, const nghttp2_frame* frame, void* owner) {
    return guarded(owner, [&](Http2Session& self) {
      if (frame->hd.type != NGHTTP2_GOAWAY) return;
      self.close_reason_ =
          concat("the response is not valid HTTP/2: ", nghttp2_http2_strerror(frame->goaway.error_code));
    });
  }

  // A stream that a GOAWAY leaves unprocessed is closed with REFUSED_STREAM too.
  static int on_stream_closed(nghttp2_session* /*session*/, StreamId id, std::uint32_t code, void* owner) {
    return guarded(owner, [&](Http2Session& self) {
      const auto closed = self.streams_.extract(id);
      if (closed.empty()) return;
      self.has_refused_ = self.has_refused_ || code == NGHTTP2_REFUSED_STREAM;
      // This changes nothing after END_STREAM. Without that flag the response was cut short, even if the code
      // is NO_ERROR.
      closed.mapped().inbox->fail(
          ConnectionLost(concat("the stream was reset with ", nghttp2_http2_strerror(code))));
    });
  }
};

Http2Session::Http2Session() : session_(Callbacks::new_session(*this), nghttp2_session_del) {
  const std::array<nghttp2_settings_entry, 3> settings{{
      {NGHTTP2_SETTINGS_ENABLE_PUSH, 0},
      {NGHTTP2_SETTINGS_INITIAL_WINDOW_SIZE, Inbox::capacity},
      {NGHTTP2_SETTINGS_MAX_HEADER_LIST_SIZE, ResponseReader::max_head_bytes},
  }};
  checked(nghttp2_submit_settings(session_.get(), NGHTTP2_FLAG_NONE, settings.data(), settings.size()));
  checked(nghttp2_session_set_local_window_size(session_.get(), NGHTTP2_FLAG_NONE, 0, connection_window));
}

Http2Session::~Http2Session() = default;

void Http2Session::receive(std::string_view bytes) {
  checked(nghttp2_session_mem_recv(session_.get(), reinterpret_cast<const std::uint8_t*>(bytes.data()),
                                   bytes.size()));
}

std::string Http2Session::take_output() {
  std::string output;
  const std::uint8_t* bytes = nullptr;
  while (const auto size = checked(nghttp2_session_mem_send(session_.get(), &bytes))) {
    output += as_text(bytes, static_cast<std::size_t>(size));
  }
  return output;
}

void Http2Session::check_open() const {
  const bool is_over =
      nghttp2_session_want_read(session_.get()) == 0 && nghttp2_session_want_write(session_.get()) == 0;
  if (is_over || (has_refused_ && is_idle())) throw ConnectionLost(close_reason_);
}

// Beyond the limit, nghttp2 would queue the request until another stream ends, which takes minutes for a
// watch.
bool Http2Session::has_room() const {
  return !has_refused_ && nghttp2_session_check_request_allowed(session_.get()) != 0 &&
         streams_.size() <
             nghttp2_session_get_remote_settings(session_.get(), NGHTTP2_SETTINGS_MAX_CONCURRENT_STREAMS);
}

StreamId Http2Session::start(const Request& request, std::string_view authority,
                             std::shared_ptr<Inbox> inbox) {
  std::vector fields{header_field(":method", request.method), header_field(":scheme", "https"),
                     header_field(":authority", authority), header_field(":path", request.target)};
  // HTTP/2 forbids the white space around a value that HTTP/1.1 ignores.
  for (const auto& [name, value] : request.headers) fields.push_back(header_field(name, trim(value)));
  const StreamId id = checked(
      nghttp2_submit_request(session_.get(), nullptr, fields.data(), fields.size(), nullptr, nullptr));
  streams_[id].inbox = std::move(inbox);
  return id;
}

void Http2Session::consume(StreamId id, std::size_t count) {
  checked(nghttp2_session_consume_stream(session_.get(), id, count));
}

void Http2Session::cancel(StreamId id) {
  if (streams_.erase(id) == 0) return;
  checked(nghttp2_submit_rst_stream(session_.get(), NGHTTP2_FLAG_NONE, id, NGHTTP2_CANCEL));
}

void Http2Session::ping() {
  checked(nghttp2_submit_ping(session_.get(), NGHTTP2_FLAG_NONE, nullptr));
}

void Http2Session::fail_streams(const Error& error) {
  for (const auto& [id, stream] : std::exchange(streams_, {})) stream.inbox->fail(error);
}

Http2Session::OpenStream* Http2Session::find(StreamId id) {
  const auto found = streams_.find(id);
  return found == streams_.end() ? nullptr : &found->second;
}

}  // namespace davit::net
