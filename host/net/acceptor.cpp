#include "net/acceptor.hpp"

#include "os/file.hpp"
#include "telemetry/log.hpp"

#include <boost/asio/post.hpp>

#include <cerrno>
#include <utility>

namespace davit::net {

Acceptor::Acceptor(asio::io_context& io, const std::string& host, std::uint16_t port,
                   OnConnection on_connection)
    : io_(io),
      listener_(std::in_place, host, port),
      port_(listener_->port()),
      on_connection_(std::move(on_connection)),
      readiness_(io, listener_->descriptor()),
      pause_(io) {}

void Acceptor::close() {
  while (listener_ && accept_one() == 0) continue;
  stop_listening();
}

void Acceptor::stop_listening() {
  if (!listener_) return;
  readiness_.release();  // The listener owns the descriptor.
  listener_.reset();
}

void Acceptor::await_connection() {
  readiness_.async_wait(asio::posix::descriptor_base::wait_read, [this](error_code) { accept(); });
}

void Acceptor::accept() {
  if (!listener_) return;
  const int failure = accept_one();
  if (failure == EAGAIN) return await_connection();
  if (failure == 0 || failure == ECONNABORTED) return asio::post(io_, [this] { accept(); });
  // The process has probably run out of descriptors, so retrying at once would be a busy loop.
  log::warning("cannot accept a connection", {{"error", os::error_text(failure)}});
  pause_.expires_after(std::chrono::seconds(1));
  pause_.async_wait([this](error_code) { accept(); });
}

int Acceptor::accept_one() {
  Listener::Accepted accepted = listener_->accept();
  if (!accepted.socket) return accepted.failure;
  try {
    TcpSocket socket(io_, listener_->is_ipv6() ? asio::ip::tcp::v6() : asio::ip::tcp::v4(),
                     accepted.socket.get());
    accepted.socket.release();
    on_connection_(std::move(socket), std::move(accepted.peer));
    return 0;
  } catch (const std::exception&) {
    return ENOMEM;
  }
}

}  // namespace davit::net
