#include "net/server.hpp"

#include "net/acceptor.hpp"
#include "net/server_connection.hpp"
#include "net/server_response.hpp"
#include "net/tls.hpp"
#include "net/url.hpp"
#include "os/threads.hpp"
#include "telemetry/log.hpp"

#include <atomic>
#include <limits>
#include <list>
#include <optional>
#include <thread>
#include <utility>
#include <vector>

namespace davit::net {
namespace {

using namespace std::chrono_literals;

class HandlerRoute final : public Route {
 public:
  HandlerRoute(Server::Handler handler, std::size_t max_body_bytes, os::ThreadPool& pool)
      : handler_(std::move(handler)), max_body_bytes_(max_body_bytes), pool_(pool) {}

  [[nodiscard]] Limits limits(const ServerRequest& /*head*/) const override { return {max_body_bytes_}; }
  [[nodiscard]] os::ThreadPool& pool() const override { return pool_; }
  ServerResponse answer(const ServerRequest& request, os::Instant /*deadline*/) override {
    return handler_(request);
  }
  ServerResponse error_response(const ServerRequest& /*request*/, RequestError error) override {
    return plain_error(error == RequestError::TooLarge ? 413 : 503);
  }

 private:
  const Server::Handler handler_;
  const std::size_t max_body_bytes_;
  os::ThreadPool& pool_;
};

}  // namespace

class Server::Impl {
 public:
  Impl(ServerOptions options, Handler handler, Router router)
      : state_{.options = std::move(options), .router = std::move(router)},
        acceptor_(state_.io, state_.options.host, state_.options.port, std::bind_front(&Impl::admit, this)),
        handlers_("http", {.threads = state_.options.max_handler_threads, .idle_lifetime = 60s}) {
    if (handler) {
      const auto route =
          std::make_shared<HandlerRoute>(std::move(handler), state_.options.max_body_bytes, handlers_);
      state_.router = [route](const ServerRequest&) { return std::shared_ptr<Route>(route); };
    }
    state_.completions->io = &state_.io;
    acceptor_.start();
    thread_ = std::thread([this] { serve(); });
  }

  ~Impl() {
    state_.io.stop();
    thread_.join();
    {
      const std::scoped_lock lock(state_.completions->mutex);
      state_.completions->io = nullptr;
    }
    while (!state_.connections.empty()) state_.connections.front()->close();
  }

  [[nodiscard]] std::uint16_t port() const noexcept { return acceptor_.port(); }

  void set_certificate(std::string_view certificates, std::string_view key) {
    auto context = std::make_shared<const TlsServerContext>(certificates, key);
    const std::scoped_lock lock(mutex_);
    tls_ = std::move(context);
  }

  void stop_keeping_alive() { state_.keeps_alive = false; }

  void drain(const os::CancelScope& scope) {
    stop_keeping_alive();
    asio::post(state_.io, [this] {
      acceptor_.close();
      for (ServerConnection* connection : state_.connections) connection->close_if_it_stays_idle();
    });
    // With no listener, the I/O thread runs out of work and stops when the last connection has closed.
    std::unique_lock lock(mutex_);
    scope.wait(stopped_, lock, [this] { return state_.io.stopped(); });
  }

 private:
  void serve() {
    os::name_thread("http I/O");
    while (!state_.io.stopped()) {
      try {
        state_.io.run();
      } catch (const std::exception& error) {
        log::error("dropped a request", {{"error", error.what()}});
      }
    }
    const std::scoped_lock lock(mutex_);
    stopped_.notify_all();
  }

  void admit(TcpSocket socket, std::string peer) {
    TlsSession tls = new_tls_session();
    if ((state_.options.tls && !tls) || !make_room()) return;
    std::make_shared<ServerConnection>(state_, std::move(socket), std::move(peer))->start(std::move(tls));
  }

  TlsSession new_tls_session() {
    const std::scoped_lock lock(mutex_);
    return tls_ ? tls_->session() : nullptr;
  }

  // Slow or idle clients must not be able to lock out the API server or a health probe. Closing a kept-alive
  // connection can fail a request that its client is just sending, and closing a new one fails its first
  // request. So the larger of those two groups loses its oldest connection, and a flood of one sort does not
  // affect the other.
  bool make_room() {
    if (state_.connections.size() < state_.options.max_connections) return true;
    std::vector<ServerConnection*> fresh;
    std::vector<ServerConnection*> kept_alive;
    for (ServerConnection* connection : state_.connections) {
      if (connection->is_waiting_for_client())
        (connection->has_responded() ? kept_alive : fresh).push_back(connection);
    }
    const std::vector<ServerConnection*>& larger = kept_alive.size() > fresh.size() ? kept_alive : fresh;
    if (larger.empty()) return false;
    larger.front()->close();
    return true;
  }

  ServerState state_;
  Acceptor acceptor_;
  std::mutex mutex_;
  std::condition_variable_any stopped_;
  std::shared_ptr<const TlsServerContext> tls_;
  os::ThreadPool handlers_;
  std::thread thread_;
};

Server::Server(ServerOptions options, Handler handler)
    : impl_(std::make_unique<Impl>(std::move(options), std::move(handler), nullptr)) {}

Server::Server(ServerOptions options, Router router)
    : impl_(std::make_unique<Impl>(std::move(options), nullptr, std::move(router))) {}

Server::~Server() = default;

std::uint16_t Server::port() const noexcept {
  return impl_->port();
}

void Server::set_certificate(std::string_view certificates, std::string_view key) {
  impl_->set_certificate(certificates, key);
}

void Server::stop_keeping_alive() {
  impl_->stop_keeping_alive();
}

void Server::drain(const os::CancelScope& scope) {
  impl_->drain(scope);
}

}  // namespace davit::net
