#include "server.hpp"

#include <davit/address.hpp>
#include <davit/error.hpp>
#include <davit/text.hpp>

#include <arpa/inet.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <list>
#include <system_error>
#include <vector>

namespace sidecar {
namespace {

using davit::concat;

constexpr std::size_t max_head_bytes = 8192;
// At this many connections, the oldest is closed to accept a new one. That replaces a timeout, so the sidecar
// needs no timer and uses no CPU between scrapes.
constexpr std::size_t max_clients = 32;

// Returns a listening socket, or -1 with `errno` set.
template <class Address>
int bind_to(int family, const Address& address) {
  const int listener = ::socket(family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
  if (listener < 0) return -1;
  const int on = 1;
  const int off = 0;
  ::setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  if (family == AF_INET6) ::setsockopt(listener, IPPROTO_IPV6, IPV6_V6ONLY, &off, sizeof off);
  if (::bind(listener, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0 &&
      ::listen(listener, SOMAXCONN) == 0) {
    return listener;
  }
  const int failure = errno;
  ::close(listener);
  errno = failure;
  return -1;
}

class Client {
 public:
  explicit Client(int fd) : fd_(fd) {}
  Client(const Client&) = delete;
  Client& operator=(const Client&) = delete;
  ~Client() { ::close(fd_); }

  [[nodiscard]] pollfd interest() const {
    return {.fd = fd_, .events = static_cast<short>(unsent_.empty() ? POLLIN : POLLOUT)};
  }

  /// Reads more of the request or sends more of the response. Returns false when the connection should be
  /// closed.
  bool advance(const std::function<Response(std::string_view)>& handler) {
    if (unsent_.empty()) {
      std::array<char, 1024> block{};
      const ssize_t count = ::recv(fd_, block.data(), block.size(), 0);
      if (count <= 0) return count < 0 && errno == EAGAIN;
      head_.append(block.data(), static_cast<std::size_t>(count));
      if (head_.find("\r\n\r\n") == std::string::npos) return head_.size() < max_head_bytes;
      unsent_ = respond(handler);
    }
    const ssize_t count = ::send(fd_, unsent_.data(), unsent_.size(), MSG_NOSIGNAL);
    if (count < 0) return errno == EAGAIN;
    return !unsent_.erase(0, static_cast<std::size_t>(count)).empty();
  }

 private:
  [[nodiscard]] std::string respond(const std::function<Response(std::string_view)>& handler) const {
    const auto parts = davit::split(std::string_view(head_).substr(0, head_.find('\r')), ' ');
    Response response{"400 Bad Request"};
    if (parts.size() == 3)
      response = parts[0] == "GET" ? handler(parts[1].substr(0, parts[1].find('?')))
                                   : Response{"405 Method Not Allowed"};
    return concat("HTTP/1.1 ", response.status,
                  "\r\nContent-Type: application/json\r\nContent-Length: ", response.json.size(),
                  "\r\nConnection: close\r\n\r\n", response.json);
  }

  const int fd_;
  std::string head_;
  std::string unsent_;
};

}  // namespace

int listen_on(std::string_view address) {
  const auto invalid_address = [&] {
    return davit::Error(davit::Code::Invalid, concat(davit::quote(address), " is not :PORT or IP:PORT"));
  };
  const auto parts = davit::split_host_port(address);
  if (!parts) throw invalid_address();
  const std::string host(parts->host);

  sockaddr_in6 ipv6{.sin6_family = AF_INET6, .sin6_port = htons(parts->port)};
  sockaddr_in ipv4{.sin_family = AF_INET, .sin_port = htons(parts->port)};
  const bool try_ipv6 = host.empty() || ::inet_pton(AF_INET6, host.c_str(), &ipv6.sin6_addr) == 1;
  const bool try_ipv4 = host.empty() || ::inet_pton(AF_INET, host.c_str(), &ipv4.sin_addr) == 1;
  if (!try_ipv6 && !try_ipv4) throw invalid_address();

  int listener = try_ipv6 ? bind_to(AF_INET6, ipv6) : -1;
  if (listener < 0 && try_ipv4) listener = bind_to(AF_INET, ipv4);
  if (listener >= 0) return listener;
  throw davit::Error(davit::Code::Failed,
                     concat("cannot listen on ", address, ": ", std::generic_category().message(errno)));
}

void serve(int listener, const std::function<Response(std::string_view)>& handler) {
  std::list<Client> clients;
  std::vector<pollfd> watched;
  while (true) {
    watched.assign({{.fd = listener, .events = POLLIN}});
    for (const Client& client : clients) watched.push_back(client.interest());
    ::poll(watched.data(), watched.size(), -1);

    std::size_t index = 0;
    for (auto client = clients.begin(); client != clients.end();) {
      client = watched[++index].revents == 0 || client->advance(handler) ? std::next(client)
                                                                         : clients.erase(client);
    }
    if (watched.front().revents == 0) continue;
    if (clients.size() == max_clients) clients.pop_front();
    const int accepted = ::accept4(listener, nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC);
    if (accepted >= 0) clients.emplace_back(accepted);
  }
}

}  // namespace sidecar
