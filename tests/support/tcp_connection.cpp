#include "support/tcp_connection.hpp"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <openssl/ssl.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <system_error>
#include <utility>

namespace davit::test {
namespace {

union Address {
  sockaddr any;
  sockaddr_in v4;
  sockaddr_in6 v6;
};

Address loopback(std::uint16_t port, bool ipv6) {
  if (ipv6) return {.v6 = {.sin6_family = AF_INET6, .sin6_port = htons(port), .sin6_addr = in6addr_loopback}};
  return {.v4 = {.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}}};
}

[[noreturn]] void fail(int fd, const char* what) {
  const int cause = errno;
  ::close(fd);
  throw std::system_error(cause, std::generic_category(), what);
}

}  // namespace

BoundSocket bind_loopback(bool ipv6, std::uint16_t port, std::uint32_t host) {
  Address address = loopback(port, ipv6);
  if (!ipv6) address.v4.sin_addr.s_addr = htonl(0x7F000000U | (host & 0xFFFFFFU));
  socklen_t size = sizeof address;
  const int fd = ::socket(address.any.sa_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
  const int reuse = port != 0;
  ::setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &reuse, sizeof reuse);
  if (::bind(fd, &address.any, size) != 0 || ::getsockname(fd, &address.any, &size) != 0) fail(fd, "bind");
  return {fd, ntohs(ipv6 ? address.v6.sin6_port : address.v4.sin_port)};
}

TcpConnection::TcpConnection(int fd) : fd_(fd) {
  const int on = 1;
  ::setsockopt(fd_, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
}

TcpConnection TcpConnection::connect(std::uint16_t port, bool ipv6) {
  const Address address = loopback(port, ipv6);
  const int fd = ::socket(address.any.sa_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (::connect(fd, &address.any, sizeof address) != 0) fail(fd, "connect");
  return TcpConnection(fd);
}

TcpConnection::~TcpConnection() {
  SSL_free(tls_);
  ::close(fd_);
}

bool TcpConnection::accept_tls(SSL_CTX* context) {
  tls_ = SSL_new(context);
  return SSL_set_fd(tls_, fd_) == 1 && SSL_accept(tls_) == 1;
}

bool TcpConnection::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = tls_ != nullptr ? SSL_write(tls_, bytes.data(), static_cast<int>(bytes.size()))
                                          : ::send(fd_, bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (count <= 0) return false;
    bytes.remove_prefix(static_cast<std::size_t>(count));
  }
  return true;
}

bool TcpConnection::fill() {
  // The buffer is as large as a TLS record, so that OpenSSL keeps no input that poll() would miss.
  std::array<char, 16384> block{};
  const ssize_t count = tls_ != nullptr ? SSL_read(tls_, block.data(), block.size())
                                        : ::recv(fd_, block.data(), block.size(), 0);
  if (count > 0) unread_.append(block.data(), static_cast<std::size_t>(count));
  return count > 0;
}

std::string TcpConnection::read(std::size_t count) {
  while (unread_.size() < count && fill()) {
  }
  std::string bytes = unread_.substr(0, count);
  unread_.erase(0, count);
  return bytes;
}

std::optional<std::string> TcpConnection::read_until(std::string_view delimiter) {
  while (unread_.find(delimiter) == std::string::npos) {
    if (!fill()) return std::nullopt;
  }
  std::string bytes = read(unread_.find(delimiter));
  unread_.erase(0, delimiter.size());
  return bytes;
}

bool TcpConnection::closed(std::chrono::milliseconds timeout) const {
  pollfd watched{.fd = fd_, .events = POLLRDHUP};
  return ::poll(&watched, 1, static_cast<int>(timeout.count())) > 0;
}

void TcpConnection::relay(TcpConnection& other) {
  while (other.write(std::exchange(unread_, {})) && write(std::exchange(other.unread_, {}))) {
    std::array<pollfd, 2> watched{{{.fd = fd_, .events = POLLIN}, {.fd = other.fd_, .events = POLLIN}}};
    ::poll(watched.data(), watched.size(), -1);
    if (!(watched[0].revents != 0 ? fill() : other.fill())) return;
  }
}

void TcpConnection::shut() const {
  ::shutdown(fd_, SHUT_RDWR);
}

}  // namespace davit::test
