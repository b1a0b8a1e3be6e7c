#include "support/http2_peer.hpp"

#include <davit/text.hpp>

namespace davit::test {
namespace {

constexpr std::uint8_t end_stream = 1, acknowledges = 1, end_headers = 4;
constexpr std::size_t preface_size = 24, frame_header_size = 9, max_payload_size = 16384;

std::string big_endian(std::size_t number, std::size_t size) {
  std::string bytes;
  while (size-- > 0) bytes += static_cast<char>(number >> (8 * size));
  return bytes;
}

std::uint32_t from_big_endian(std::string_view bytes) {
  std::uint32_t number = 0;
  for (const char byte : bytes) number = number << 8U | static_cast<unsigned char>(byte);
  return number;
}

}  // namespace

Http2Peer::Http2Peer(Exchange& exchange, std::uint32_t max_streams) : exchange_(exchange) {
  constexpr std::size_t max_concurrent_streams = 3;
  exchange_.read_raw(preface_size);
  send(Type::Settings, 0, 0, big_endian(max_concurrent_streams, 2) + big_endian(max_streams, 4));
}

std::optional<Http2Peer::Frame> Http2Peer::await(Type type) {
  while (true) {
    const std::string header = exchange_.read_raw(frame_header_size);
    if (header.size() < frame_header_size) return std::nullopt;
    Frame frame{static_cast<Type>(header[3]), from_big_endian(header.substr(5)),
                exchange_.read_raw(from_big_endian(header.substr(0, 3)))};
    if (frame.type == type) return frame;
    if (frame.type == Type::Settings && header[4] == 0) send(Type::Settings, acknowledges, 0, {});
  }
}

std::uint32_t Http2Peer::next_request() {
  const std::optional<Frame> frame = await(Type::Head);
  return frame ? frame->stream : 0;
}

std::uint32_t Http2Peer::accept() {
  const std::uint32_t stream = next_request();
  // This is ":status: 200" in HPACK's static table.
  if (stream != 0) send_headers(stream, "\x88");
  return stream;
}

void Http2Peer::serve(std::string_view text) {
  while (const std::uint32_t stream = accept()) send_data(stream, text);
}

void Http2Peer::send(Type type, std::uint8_t flags, std::uint32_t stream, std::string_view payload) {
  exchange_.send_raw(concat(big_endian(payload.size(), 3), big_endian(static_cast<std::size_t>(type), 1),
                            big_endian(flags, 1), big_endian(stream, 4), payload));
}

void Http2Peer::send_headers(std::uint32_t stream, std::string_view block) {
  send(Type::Head, end_headers, stream, block);
}

void Http2Peer::send_data(std::uint32_t stream, std::string_view bytes) {
  for (std::size_t at = 0; at < bytes.size(); at += max_payload_size)
    send(Type::Data, 0, stream, bytes.substr(at, max_payload_size));
}

void Http2Peer::end(std::uint32_t stream) {
  send(Type::Data, end_stream, stream, {});
}

void Http2Peer::reset(std::uint32_t stream, Cause cause) {
  send(Type::Reset, 0, stream, big_endian(static_cast<std::size_t>(cause), 4));
}

void Http2Peer::go_away(std::uint32_t last_stream) {
  send(Type::GoAway, 0, 0, big_endian(last_stream, 4) + big_endian(0, 4));
}

}  // namespace davit::test
