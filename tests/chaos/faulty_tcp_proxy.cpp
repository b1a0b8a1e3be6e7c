#include "faulty_tcp_proxy.hpp"

#include "support/tcp_connection.hpp"

#include <davit/text.hpp>

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>

#include <array>
#include <memory>
#include <utility>

namespace davit::test {
namespace {

constexpr int poll_ms = 50;

void send_at_once(int socket) {
  const int on = 1;
  ::setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
}

}  // namespace

FaultyTcpProxy::FaultyTcpProxy(std::vector<std::uint16_t> targets) : targets_(std::move(targets)) {
  const BoundSocket bound = bind_loopback();
  listener_ = Descriptor(bound.fd);
  port_ = bound.port;
  ::listen(bound.fd, SOMAXCONN);
  acceptor_ = std::jthread([this](const std::stop_token& stop) { accept(stop); });
}

FaultyTcpProxy::~FaultyTcpProxy() {
  ending_ = true;
}

std::string FaultyTcpProxy::url() const {
  return concat("https://127.0.0.1:", port_);
}

void FaultyTcpProxy::accept(const std::stop_token& stop) {
  while (!stop.stop_requested()) {
    pollfd waiting{.fd = listener_.get(), .events = POLLIN};
    if (::poll(&waiting, 1, poll_ms) <= 0) continue;
    const auto near =
        std::make_shared<Descriptor>(::accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC));
    const auto far = std::make_shared<Descriptor>(dial());
    if (*near && *far) connections_.spawn("tcp proxy", [this, near, far] { carry(near->get(), far->get()); });
  }
}

Descriptor FaultyTcpProxy::dial() {
  for (std::size_t tries = 0; tries < targets_.size(); ++tries) {
    const sockaddr_in address{.sin_family = AF_INET,
                              .sin_port = htons(targets_[turn_++ % targets_.size()]),
                              .sin_addr = {htonl(INADDR_LOOPBACK)}};
    Descriptor socket(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
    if (::connect(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0)
      return socket;
  }
  return {};
}

void FaultyTcpProxy::carry(int near, int far) const {
  send_at_once(near);
  send_at_once(far);
  std::array<char, 32768> bytes{};
  bool damaged = false;
  for (const int cuts = cuts_; cuts == cuts_ && !ending_ && (!damaged || state_ != State::Sound);) {
    std::array<pollfd, 2> ends{{{.fd = near, .events = POLLIN}, {.fd = far, .events = POLLIN}}};
    ::poll(ends.data(), ends.size(), poll_ms);
    for (const pollfd& end : ends) {
      if (end.revents == 0) continue;
      const ssize_t count = ::recv(end.fd, bytes.data(), bytes.size(), 0);
      if (count <= 0) return;
      const State state = state_;
      if (state == State::Slow) std::this_thread::sleep_for(std::chrono::milliseconds(300));
      if (state == State::Blackhole || (state == State::Deaf && end.fd == far)) {
        damaged = true;
      } else if (::send(end.fd == near ? far : near, bytes.data(), static_cast<std::size_t>(count),
                        MSG_NOSIGNAL) != count) {
        return;
      }
    }
  }
}

}  // namespace davit::test
