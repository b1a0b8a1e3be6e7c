#include "listeners/stream.hpp"

#include <davit/descriptor.hpp>

#include <netinet/tcp.h>
#include <boost/asio/post.hpp>
#include <boost/asio/write.hpp>

#include <algorithm>
#include <cstring>
#include <tuple>

namespace davit::listeners {
namespace {

namespace asio = net::asio;

constexpr std::size_t small_buffer = MemoryBudget::always_allowed;
constexpr std::size_t large_buffer = std::size_t{64} << 10U;

asio::ip::tcp::endpoint to_asio(const Endpoint& endpoint) {
  const auto& bytes = endpoint.address;
  if (endpoint.is_ipv6) return {asio::ip::address_v6(bytes), endpoint.port};
  return {asio::ip::address_v4({bytes[0], bytes[1], bytes[2], bytes[3]}), endpoint.port};
}

void set_option(net::TcpSocket& socket, int level, int option, int value) {
  ::setsockopt(socket.native_handle(), level, option, &value, sizeof value);
}

}  // namespace

void Stream::connect(const Endpoint& endpoint) {
  is_opening_ = true;
  const auto address = to_asio(endpoint);
  const auto done = [self = shared_from_this()](net::error_code failure) { self->on_opened(failure); };
  // Asio would not make the socket close-on-exec.
  Descriptor descriptor(::socket(address.protocol().family(), SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  net::error_code failure;
  if (!descriptor || socket_.assign(address.protocol(), descriptor.get(), failure))
    return asio::post(socket_.get_executor(), [done] { done(asio::error::no_descriptors); });
  descriptor.release();
  set_option(socket_, IPPROTO_TCP, TCP_NODELAY, 1);
  socket_.async_connect(address, done);
}

void Stream::accept_tls(net::TlsSession session) {
  is_opening_ = true;
  tls_ = std::make_unique<asio::ssl::stream<net::TcpSocket&>>(socket_, session.release());
  tls_->async_handshake(asio::ssl::stream_base::server,
                        [self = shared_from_this()](net::error_code failure) { self->on_opened(failure); });
}

void Stream::on_opened(net::error_code failure) {
  is_opening_ = false;
  if (failure) has_ended_ = has_failed_ = has_write_failed_ = true;
  notify();
}

// Moves the input to the front of a buffer of the right size. A connection has a large one only while it
// needs it, so an idle one costs little.
bool Stream::make_room() {
  using enum MemoryBudget::Purpose;
  const std::string_view unread = input();
  const bool must_grow = unread.size() >= small_buffer;
  const bool is_large =
      (must_grow || is_busy_) && memory_.resize(large_buffer, must_grow ? Necessary : Speed);
  if (!is_large) memory_.release();
  const std::size_t capacity = is_large ? large_buffer : small_buffer;
  if (unread.size() >= capacity) return false;

  if (capacity == capacity_) {
    std::memmove(buffer_.get(), unread.data(), unread.size());
  } else {
    auto other = std::make_unique_for_overwrite<char[]>(capacity);  // NOLINT(modernize-avoid-c-arrays)
    std::ranges::copy(unread, other.get());
    buffer_ = std::move(other);
    capacity_ = capacity;
  }
  begin_ = 0;
  end_ = unread.size();
  return true;
}

bool Stream::read() {
  if (is_reading_ || is_opening_ || has_ended_) return true;
  if (!make_room()) return false;
  is_reading_ = true;
  const auto room = asio::buffer(buffer_.get() + end_, capacity_ - end_);
  auto done = [self = shared_from_this()](net::error_code failure, std::size_t count) {
    self->on_read(failure, count);
  };
  tls_ ? tls_->async_read_some(room, net::Completion(std::move(done)))
       : socket_.async_read_some(room, std::move(done));
  return true;
}

void Stream::watch() {
  if (input().size() < small_buffer) read();
}

void Stream::on_read(net::error_code failure, std::size_t count) {
  is_reading_ = false;
  end_ += count;
  is_busy_ = end_ == capacity_;
  if (failure) {
    has_ended_ = true;
    // Many TLS clients close their connection with no close_notify.
    has_failed_ = failure != asio::error::eof && failure != asio::ssl::error::stream_truncated;
  }
  notify();
}

void Stream::flush() {
  if (has_write_failed_) queued_.clear();
  if (is_writing_ || queued_.empty()) return;
  is_writing_ = true;
  sending_.swap(queued_);
  auto done = [self = shared_from_this()](net::error_code failure, std::size_t) {
    self->on_written(failure);
  };
  tls_ ? asio::async_write(*tls_, asio::buffer(sending_), net::Completion(std::move(done)))
       : asio::async_write(socket_, asio::buffer(sending_), std::move(done));
}

void Stream::on_written(net::error_code failure) {
  is_writing_ = false;
  std::string().swap(sending_);
  if (failure) has_write_failed_ = true;
  flush();
  notify();
}

void Stream::end_output() {
  net::error_code ignored;
  std::ignore = socket_.shutdown(net::TcpSocket::shutdown_send, ignored);
}

void Stream::probe_when_idle() {
  set_option(socket_, SOL_SOCKET, SO_KEEPALIVE, 1);
  set_option(socket_, IPPROTO_TCP, TCP_KEEPIDLE, 60);
  set_option(socket_, IPPROTO_TCP, TCP_KEEPINTVL, 10);
  set_option(socket_, IPPROTO_TCP, TCP_KEEPCNT, 6);
}

void Stream::close() noexcept {
  observer_ = nullptr;
  has_ended_ = has_write_failed_ = true;
  net::error_code ignored;
  std::ignore = socket_.close(ignored);
}

void Stream::notify() {
  if (observer_) observer_->on_progress();
}

}  // namespace davit::listeners
