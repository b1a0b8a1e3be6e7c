#include "net/server.hpp"

#include "net/listener.hpp"
#include "net/server_response.hpp"
#include "net/tls.hpp"
#include "net/url.hpp"
#include "os/file.hpp"
#include "os/threads.hpp"
#include "telemetry/log.hpp"

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/posix/basic_stream_descriptor.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/ssl/stream.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>

#include <atomic>
#include <limits>
#include <list>
#include <optional>
#include <thread>
#include <utility>
#include <vector>

namespace davit::net {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using boost::system::error_code;
using namespace std::chrono_literals;

// Asio's default executor is type-erased, which costs code and compile time for nothing here.
using Executor = asio::io_context::executor_type;
using TcpSocket = asio::basic_stream_socket<asio::ip::tcp, Executor>;
using Timer = asio::basic_waitable_timer<os::Clock, asio::wait_traits<os::Clock>, Executor>;
// One type for every completion, so that the TLS machinery is compiled once for each operation.
using Completion = std::function<void(error_code, std::size_t)>;

// A body or response up to this long always has room, since the limit on connections bounds their sum.
constexpr std::size_t small_buffer_bytes = std::size_t{32} << 10U;

class HandlerRoute final : public Route {
 public:
  HandlerRoute(Server::Handler handler, std::size_t max_body_bytes, os::ThreadPool& pool)
      : handler_(std::move(handler)), max_body_bytes_(max_body_bytes), pool_(pool) {}

  [[nodiscard]] Limits limits(const ServerRequest& /*head*/) const override { return {max_body_bytes_}; }
  [[nodiscard]] os::ThreadPool& pool() const override { return pool_; }
  ServerResponse answer(const ServerRequest& request, os::Instant /*deadline*/) override {
    return handler_(request);
  }
  ServerResponse excuse(const ServerRequest& /*request*/, Trouble trouble) override {
    return plain_refusal(trouble == Trouble::TooLarge ? 413 : 503);
  }

 private:
  const Server::Handler handler_;
  const std::size_t max_body_bytes_;
  os::ThreadPool& pool_;
};

/// The way back to the I/O thread for a route's threads, which may outlive the server.
struct Mailbox {
  void post(std::function<void()> action) {
    const std::scoped_lock lock(mutex);
    if (io) asio::post(*io, std::move(action));
  }

  std::mutex mutex;
  asio::io_context* io = nullptr;
};

class Session;

/// What the connections of one server share. The members are in the order that lets them be destroyed.
struct Site {
  const ServerOptions options;
  Server::Router router;
  std::atomic<bool> keeps_alive = true;
  /// The open connections, by when each began to wait for its latest request.
  std::list<Session*> sessions;
  std::size_t buffered_bytes = 0;
  asio::io_context io{1};
  const std::shared_ptr<Mailbox> mailbox = std::make_shared<Mailbox>();
};

/// One connection. It lives while its timer or an operation holds it, and is used only on the I/O thread.
class Session : public std::enable_shared_from_this<Session> {
 public:
  Session(Site& site, TcpSocket socket, std::string peer)
      : site_(site),
        socket_(std::move(socket)),
        timer_(site.io),
        peer_(std::move(peer)),
        place_(site.sessions.insert(site.sessions.end(), this)) {}
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session() { close(); }

  void start(TlsSession tls) {
    if (!tls) return await_request();
    tls_.emplace(socket_, tls.release());
    expire_after(site_.options.header_timeout);
    tls_->async_handshake(asio::ssl::stream_base::server,
                          [done = then(&Session::await_request)](error_code failure) { done(failure, 0); });
  }

  [[nodiscard]] bool is_waiting_for_client() const { return phase_ != Phase::Answering; }
  [[nodiscard]] bool has_responded() const { return has_responded_; }

  /// A request that the client has already sent still gets its answer.
  void close_if_it_stays_idle() {
    if (phase_ == Phase::Idle) expire_after(250ms);
  }

  void close() noexcept {
    if (!socket_.is_open()) return;
    error_code ignored;
    std::ignore = socket_.close(ignored);
    timer_.cancel(ignored);
    site_.sessions.erase(place_);
    release_buffer();
  }

 private:
  enum class Phase : std::uint8_t { Idle, Head, Body, Answering, Sending };
  using Step = void (Session::*)();

  /// Raises this connection's share of the server's buffers. Returns false if there is no room.
  bool reserve_buffer(std::size_t bytes) {
    if (bytes <= buffered_bytes_) return true;
    if (buffered_bytes_ == 0) buffered_since_ = os::Clock::now();
    while (bytes > small_buffer_bytes &&
           site_.buffered_bytes - buffered_bytes_ + bytes > site_.options.max_buffered_bytes) {
      Session* slowest = nullptr;
      for (Session* other : site_.sessions) {
        const bool may_go =
            other != this && other->is_waiting_for_client() && other->buffered_bytes_ > small_buffer_bytes;
        if (may_go && (!slowest || other->buffered_since_ < slowest->buffered_since_)) slowest = other;
      }
      if (!slowest) return false;
      slowest->close();
    }
    site_.buffered_bytes += bytes - std::exchange(buffered_bytes_, bytes);
    return true;
  }

  void release_buffer() noexcept { site_.buffered_bytes -= std::exchange(buffered_bytes_, 0); }

  void await_request() {
    release_buffer();
    site_.sessions.splice(site_.sessions.end(), site_.sessions, place_);
    phase_ = Phase::Idle;
    parser_.emplace();
    parser_->header_limit(static_cast<std::uint32_t>(site_.options.max_header_bytes));
    parser_->body_limit(std::numeric_limits<std::uint64_t>::max());
    expire_after(site_.options.idle_timeout);
    parse();
  }

  /// Takes in what has arrived, and then reads on, refuses the request or hands it over.
  void parse() {
    if (phase_ == Phase::Idle && input_.size() > 0) {
      phase_ = Phase::Head;
      expire_after(site_.options.header_timeout);
    }
    while (input_.size() > 0 && !parser_->is_done()) {
      error_code failure;
      input_.consume(parser_->put(input_.data(), failure));
      // Beast puts no limit on a chunk's header or on trailers.
      if (failure == http::error::need_more && input_.size() <= site_.options.max_header_bytes) break;
      if (failure == http::error::body_limit) return refuse_body();
      if (failure == http::error::header_limit || failure == http::error::need_more) return refuse(431);
      if (failure) return refuse(400);
      if (phase_ == Phase::Head && parser_->is_header_done()) return route();
      // A chunked body has no length to reserve beforehand.
      if (parser_->chunked() && !reserve_buffer(parser_->get().body().capacity())) return refuse(503);
    }
    parser_->is_done() ? hand_over() : read(&Session::parse);
  }

  void route() {
    const auto& head = parser_->get();
    auto target = parse_target(head.target());
    if (!target) return refuse(400);
    request_ = std::make_shared<ServerRequest>(ServerRequest{.method = head.method_string(),
                                                             .path = std::move(target->path),
                                                             .query = std::move(target->query),
                                                             .peer = peer_});
    for (const auto& field : head) request_->headers.emplace_back(field.name_string(), field.value());
    route_ = site_.router(*request_);
    if (!route_) return refuse(404);
    limits_ = route_->limits(*request_);
    if (parser_->content_length().value_or(0) > limits_.body_bytes) return refuse_body();
    if (!reserve_buffer(parser_->content_length().value_or(0))) return refuse(503);

    parser_->body_limit(limits_.body_bytes);
    phase_ = Phase::Body;
    expire_after(site_.options.transfer_timeout);
    if (parser_->is_done() || !same_header(head[http::field::expect], "100-continue")) return parse();
    write("HTTP/1.1 100 Continue\r\n\r\n", &Session::parse);
  }

  void hand_over() {
    keep_alive_ = parser_->get().version() >= 11 && parser_->keep_alive();
    request_->body = std::move(parser_->get().body());
    phase_ = Phase::Answering;
    expire_after(limits_.time);

    // Held weakly, so that a request which has been excused neither takes up memory nor is answered.
    const bool queued =
        route_->pool().post([session = weak_from_this(), waiting = std::weak_ptr(request_), route = route_,
                             deadline = timer_.expiry(), mailbox = site_.mailbox] {
          const std::shared_ptr<const ServerRequest> request = waiting.lock();
          if (!request) return;
          mailbox->post([session, request, response = answer_or_fail(*route, *request, deadline)] {
            const auto self = session.lock();
            if (self && self->request_ == request) self->respond(response);
          });
        });
    if (!queued) respond(route_->excuse(*request_, Route::Trouble::Overdue));
  }

  void refuse(int status) {
    keep_alive_ = false;
    respond(plain_refusal(status));
  }

  void refuse_body() {
    keep_alive_ = false;
    respond(route_ ? route_->excuse(*request_, Route::Trouble::TooLarge) : plain_refusal(413));
  }

  void respond(const ServerResponse& response) {
    if (!socket_.is_open()) return;
    const auto request = std::exchange(request_, nullptr);
    if (route_) std::exchange(route_, nullptr)->answered(response.status);
    const bool keep_alive = keep_alive_ && site_.keeps_alive;
    phase_ = Phase::Sending;
    has_responded_ = true;
    // What is left of a refused body is freed, and the response takes its place.
    std::string().swap(parser_->get().body());
    release_buffer();
    if (!reserve_buffer(response.body.size())) return close();
    expire_after(site_.options.transfer_timeout);
    write(serialize(response, !request || request->method != "HEAD", keep_alive),
          keep_alive ? &Session::await_request : &Session::linger);
  }

  // To close with input unread sends a reset, which can destroy the response before the client reads it.
  void linger() {
    error_code ignored;
    std::ignore = socket_.shutdown(TcpSocket::shutdown_send, ignored);
    expire_after(1s);
    discard();
  }

  void discard() {
    input_.clear();
    read(&Session::discard);
  }

  // All traffic passes through `read` and `write`.

  void read(Step next) {
    const std::size_t room = phase_ == Phase::Idle ? 1024 : 16384;
    if (phase_ == Phase::Idle) input_.shrink_to_fit();
    Completion done = [this, go_on = then(next)](error_code failure, std::size_t count) {
      input_.commit(count);
      go_on(failure, count);
    };
    tls_ ? tls_->async_read_some(input_.prepare(room), std::move(done))
         : socket_.async_read_some(input_.prepare(room), std::move(done));
  }

  void write(std::string wire, Step next) {
    output_ = std::move(wire);
    Completion done = [this, go_on = then(next)](error_code failure, std::size_t count) {
      std::string().swap(output_);
      go_on(failure, count);
    };
    tls_ ? asio::async_write(*tls_, asio::buffer(output_), std::move(done))
         : asio::async_write(socket_, asio::buffer(output_), std::move(done));
  }

  Completion then(Step next) {
    return [self = shared_from_this(), next](error_code failure, std::size_t /*count*/) {
      failure || !self->socket_.is_open() ? self->close() : (*self.*next)();
    };
  }

  void expire_after(os::Duration limit) {
    timer_.expires_at(os::CancelScope().within(limit).deadline());
    timer_.async_wait([self = shared_from_this()](error_code /*failure*/) {
      // A timer that is set again just as it fires still reports success.
      if (self->timer_.expiry() > os::Clock::now()) return;
      if (self->phase_ != Phase::Answering) return self->close();
      self->respond(self->route_->excuse(*self->request_, Route::Trouble::Overdue));
    });
  }

  Site& site_;
  TcpSocket socket_;
  std::optional<asio::ssl::stream<TcpSocket&>> tls_;
  Timer timer_;
  const std::string peer_;
  const std::list<Session*>::iterator place_;
  Phase phase_ = Phase::Idle;
  boost::beast::flat_buffer input_;
  std::optional<http::request_parser<http::string_body>> parser_;
  std::shared_ptr<ServerRequest> request_;
  std::shared_ptr<Route> route_;
  Route::Limits limits_;
  bool keep_alive_ = false;
  bool has_responded_ = false;
  std::string output_;
  std::size_t buffered_bytes_ = 0;
  os::Instant buffered_since_;
};

}  // namespace

class Server::Impl {
 public:
  Impl(ServerOptions options, Handler handler, Router router)
      : site_{.options = std::move(options), .router = std::move(router)},
        listener_(std::in_place, site_.options.host, site_.options.port),
        port_(listener_->port()),
        arrivals_(site_.io, listener_->descriptor()),
        pause_(site_.io),
        handlers_("http", {.threads = site_.options.max_handler_threads, .idle_lifetime = 60s}) {
    if (handler) {
      const auto route =
          std::make_shared<HandlerRoute>(std::move(handler), site_.options.max_body_bytes, handlers_);
      site_.router = [route](const ServerRequest&) { return std::shared_ptr<Route>(route); };
    }
    site_.mailbox->io = &site_.io;
    await_arrival();
    thread_ = std::thread([this] { serve(); });
  }

  ~Impl() {
    site_.io.stop();
    thread_.join();
    {
      const std::scoped_lock lock(site_.mailbox->mutex);
      site_.mailbox->io = nullptr;
    }
    stop_listening();
    while (!site_.sessions.empty()) site_.sessions.front()->close();
  }

  [[nodiscard]] std::uint16_t port() const noexcept { return port_; }

  void set_certificate(std::string_view certificates, std::string_view key) {
    auto context = std::make_shared<const TlsServerContext>(certificates, key);
    const std::scoped_lock lock(mutex_);
    tls_ = std::move(context);
  }

  void stop_keeping_alive() { site_.keeps_alive = false; }

  void drain(const os::CancelScope& scope) {
    stop_keeping_alive();
    asio::post(site_.io, [this] {
      while (listener_ && accept_one() == 0) continue;
      stop_listening();
      for (Session* session : site_.sessions) session->close_if_it_stays_idle();
    });
    // With no listener, the I/O thread runs out of work when the last session has ended.
    std::unique_lock lock(mutex_);
    scope.wait(stopped_, lock, [this] { return site_.io.stopped(); });
  }

 private:
  void serve() {
    os::name_thread("http I/O");
    while (!site_.io.stopped()) {
      try {
        site_.io.run();
      } catch (const std::exception& error) {
        log::error("dropped a request", {{"error", error.what()}});
      }
    }
    const std::scoped_lock lock(mutex_);
    stopped_.notify_all();
  }

  void stop_listening() {
    if (!listener_) return;
    arrivals_.release();  // The descriptor is the listener's.
    listener_.reset();
  }

  void await_arrival() {
    arrivals_.async_wait(asio::posix::descriptor_base::wait_read, [this](error_code) { accept(); });
  }

  void accept() {
    if (!listener_) return;
    const int failure = accept_one();
    if (failure == EAGAIN) return await_arrival();
    if (failure == 0 || failure == ECONNABORTED) return asio::post(site_.io, [this] { accept(); });
    // Most likely there are no descriptors left, and to try again at once would spin.
    log::warning("cannot accept a connection", {{"error", os::error_text(failure)}});
    pause_.expires_after(1s);
    pause_.async_wait([this](error_code) { accept(); });
  }

  // Returns an `errno`, or 0.
  int accept_one() {
    Listener::Accepted accepted = listener_->accept();
    if (!accepted.socket) return accepted.failure;
    try {
      TlsSession tls = new_tls_session();
      if ((site_.options.tls && !tls) || !make_room()) return 0;
      TcpSocket socket(site_.io, listener_->is_ipv6() ? asio::ip::tcp::v6() : asio::ip::tcp::v4(),
                       accepted.socket.get());
      accepted.socket.release();
      std::make_shared<Session>(site_, std::move(socket), std::move(accepted.peer))->start(std::move(tls));
      return 0;
    } catch (const std::exception&) {
      return ENOMEM;
    }
  }

  TlsSession new_tls_session() {
    const std::scoped_lock lock(mutex_);
    return tls_ ? tls_->session() : nullptr;
  }

  // Slow or idle clients must not be able to keep the API server or a health probe out. Closing a connection
  // that is kept alive fails a request that its client is just sending, and closing a new one fails its first
  // request. So the larger of those two groups loses its oldest connection, and a flood of one sort leaves
  // the other alone.
  bool make_room() {
    if (site_.sessions.size() < site_.options.max_connections) return true;
    std::vector<Session*> fresh;
    std::vector<Session*> kept_alive;
    for (Session* session : site_.sessions) {
      if (session->is_waiting_for_client())
        (session->has_responded() ? kept_alive : fresh).push_back(session);
    }
    const std::vector<Session*>& larger = kept_alive.size() > fresh.size() ? kept_alive : fresh;
    if (larger.empty()) return false;
    larger.front()->close();
    return true;
  }

  Site site_;
  std::optional<Listener> listener_;
  const std::uint16_t port_;
  asio::posix::basic_stream_descriptor<Executor> arrivals_;
  Timer pause_;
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
