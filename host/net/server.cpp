#include "net/server.hpp"

#include "net/handler_pool.hpp"
#include "net/listener.hpp"
#include "net/url.hpp"
#include "os/file.hpp"
#include "telemetry/log.hpp"

#include <davit/error.hpp>
#include <davit/text.hpp>

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/posix/basic_stream_descriptor.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>

#include <algorithm>
#include <list>
#include <optional>
#include <thread>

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

ServerResponse plain_refusal(int status) {
  return {.status = status, .body = concat(status_text(status), "\n")};
}

std::string serialize(const ServerResponse& response, bool with_body, bool keep_alive) {
  if (response.status < 200 || response.status > 599) {
    throw Error(Code::Invalid, concat(response.status, " is not the status of a final response"));
  }
  const bool has_content = response.status != 204 && response.status != 304;
  std::string wire = concat("HTTP/1.1 ", response.status, " ", status_text(response.status), "\r\n");
  append_headers(wire, response.headers);
  if (has_content) {
    append_headers(
        wire, {{"Content-Type", response.content_type}, {"Content-Length", concat(response.body.size())}});
  }
  wire += keep_alive ? "\r\n" : "Connection: close\r\n\r\n";
  if (has_content && with_body) wire += response.body;
  return wire;
}

std::string answer(const Server::Handler& handler, const ServerRequest& request, bool keep_alive) {
  const bool with_body = request.method != "HEAD";
  try {
    return serialize(handler(request), with_body, keep_alive);
  } catch (const std::exception& error) {
    log::error("a request's handler failed", {{"path", request.path}, {"error", error.what()}});
  } catch (...) {
    log::error("a request's handler failed", {{"path", request.path}});
  }
  return serialize(plain_refusal(500), with_body, keep_alive);
}

class Session;

/// What the connections of one server share. The members are in the order that lets them be destroyed.
struct Site {
  const ServerOptions options;
  const Server::Handler handler;
  /// The open connections, by when each began to wait for its latest request.
  std::list<Session*> sessions;
  asio::io_context io{1};
  HandlerPool handlers{options.max_handler_threads, 60s};
};

/// One connection. It lives while an operation or a handler holds it, and is used only on the I/O thread.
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

  void await_request() {
    if (!socket_.is_open()) return;
    site_.sessions.splice(site_.sessions.end(), site_.sessions, place_);
    phase_ = Phase::Idle;
    parser_.emplace();
    parser_->header_limit(static_cast<std::uint32_t>(site_.options.max_header_bytes));
    parser_->body_limit(site_.options.max_body_bytes);
    close_after(site_.options.idle_timeout);
    parse();
  }

  /// Whether closing it would lose no request that has been accepted.
  [[nodiscard]] bool is_waiting() const { return phase_ == Phase::Idle || phase_ == Phase::Head; }

  void close() noexcept {
    if (!socket_.is_open()) return;
    error_code ignored;
    std::ignore = socket_.close(ignored);
    site_.sessions.erase(place_);
  }

 private:
  enum class Phase : std::uint8_t { Idle, Head, Body, Answer };
  using Step = void (Session::*)();

  /// Takes in what has arrived, and then reads on, refuses the request or hands it over.
  void parse() {
    if (phase_ == Phase::Idle && input_.size() > 0) {
      phase_ = Phase::Head;
      close_after(site_.options.header_timeout);
    }
    while (input_.size() > 0 && !parser_->is_done()) {
      error_code failure;
      input_.consume(parser_->put(input_.data(), failure));
      // Beast puts no limit on a chunk's header or on trailers.
      if (failure == http::error::need_more && input_.size() <= site_.options.max_header_bytes) break;
      if (failure == http::error::body_limit) return refuse(413);
      if (failure == http::error::header_limit || failure == http::error::need_more) return refuse(431);
      if (failure) return refuse(400);
      if (phase_ == Phase::Head && parser_->is_header_done() && !parser_->is_done()) return begin_body();
    }
    parser_->is_done() ? hand_over() : read(&Session::parse);
  }

  void begin_body() {
    phase_ = Phase::Body;
    close_after(site_.options.transfer_timeout);
    if (!same_header(parser_->get()[http::field::expect], "100-continue")) return parse();
    write("HTTP/1.1 100 Continue\r\n\r\n", &Session::parse);
  }

  void hand_over() {
    http::request<http::string_body> message = parser_->release();
    auto target = parse_target(message.target());
    if (!target) return refuse(400);
    ServerRequest request{.method = message.method_string(),
                          .path = std::move(target->path),
                          .query = std::move(target->query),
                          .body = std::move(message.body()),
                          .peer = peer_};
    for (const auto& field : message) request.headers.emplace_back(field.name_string(), field.value());
    const bool keep_alive = message.version() >= 11 && message.keep_alive();

    phase_ = Phase::Answer;
    close_after(std::nullopt);
    site_.handlers.run(
        [&site = site_, self = shared_from_this(), request = std::move(request), keep_alive]() mutable {
          std::string wire = answer(site.handler, request, keep_alive);
          // Moved, so that this thread is never the one to destroy the session.
          asio::post(site.io, [self = std::move(self), wire = std::move(wire), keep_alive]() mutable {
            self->respond(std::move(wire), keep_alive);
          });
        });
  }

  void refuse(int status) {
    phase_ = Phase::Answer;
    respond(serialize(plain_refusal(status), true, false), false);
  }

  void respond(std::string wire, bool keep_alive) {
    close_after(site_.options.transfer_timeout);
    write(std::move(wire), keep_alive ? &Session::await_request : &Session::linger);
  }

  // To close with input unread sends a reset, which can destroy the response before the client reads it.
  void linger() {
    error_code ignored;
    std::ignore = socket_.shutdown(TcpSocket::shutdown_send, ignored);
    close_after(1s);
    discard();
  }

  void discard() {
    input_.clear();
    read(&Session::discard);
  }

  // All traffic passes through `read` and `write`. On a failure they let go of the session, which ends it.

  void read(Step next) {
    const std::size_t room = phase_ == Phase::Idle ? 1024 : 16384;
    if (phase_ == Phase::Idle) input_.shrink_to_fit();
    socket_.async_read_some(input_.prepare(room),
                            [self = shared_from_this(), next](error_code failure, std::size_t count) {
                              self->input_.commit(count);
                              if (!failure) (*self.*next)();
                            });
  }

  void write(std::string wire, Step next) {
    output_ = std::move(wire);
    asio::async_write(socket_, asio::buffer(output_),
                      [self = shared_from_this(), next](error_code failure, std::size_t) {
                        std::string().swap(self->output_);
                        if (!failure) (*self.*next)();
                      });
  }

  void close_after(std::optional<os::Duration> limit) {
    timer_.expires_at(limit ? os::Scope().within(*limit).deadline() : os::Instant::max());
    timer_.async_wait([weak = weak_from_this()](error_code /*failure*/) {
      // A timer that is set again just as it fires still reports success.
      const auto self = weak.lock();
      if (self && self->timer_.expiry() <= os::Clock::now()) self->close();
    });
  }

  Site& site_;
  TcpSocket socket_;
  Timer timer_;
  const std::string peer_;
  const std::list<Session*>::iterator place_;
  Phase phase_ = Phase::Idle;
  boost::beast::flat_buffer input_;
  std::optional<http::request_parser<http::string_body>> parser_;
  std::string output_;
};

}  // namespace

class Server::Impl {
 public:
  Impl(ServerOptions options, Handler handler)
      : site_{.options = std::move(options), .handler = std::move(handler)},
        listener_(site_.options.host, site_.options.port),
        arrivals_(site_.io, listener_.descriptor()),
        pause_(site_.io) {
    await_arrival();
    thread_ = std::thread([this] { serve(); });
  }

  ~Impl() {
    site_.io.stop();
    thread_.join();
    arrivals_.release();  // The descriptor is the listener's.
    while (!site_.sessions.empty()) site_.sessions.front()->close();
  }

  [[nodiscard]] std::uint16_t port() const noexcept { return listener_.port(); }

 private:
  void serve() {
    while (!site_.io.stopped()) {
      try {
        site_.io.run();
      } catch (const std::exception& error) {
        log::error("dropped a connection", {{"error", error.what()}});
      }
    }
  }

  void await_arrival() {
    arrivals_.async_wait(asio::posix::descriptor_base::wait_read, [this](error_code) { accept(); });
  }

  void accept() {
    Listener::Accepted accepted = listener_.accept();
    if (accepted.failure == EAGAIN) return await_arrival();
    if (accepted.socket || accepted.failure == ECONNABORTED) {
      asio::post(site_.io, [this] { accept(); });
    } else {
      // Most likely there are no descriptors left, and to try again at once would spin.
      log::warning("cannot accept a connection", {{"error", os::error_text(accepted.failure)}});
      pause_.expires_after(1s);
      pause_.async_wait([this](error_code) { accept(); });
    }
    if (!accepted.socket || !make_room()) return;

    TcpSocket socket(site_.io, listener_.is_ipv6() ? asio::ip::tcp::v6() : asio::ip::tcp::v4(),
                     accepted.socket.get());
    accepted.socket.release();
    std::make_shared<Session>(site_, std::move(socket), std::move(accepted.peer))->await_request();
  }

  // Idle connections must not be able to keep a health probe out.
  bool make_room() {
    if (site_.sessions.size() < site_.options.max_connections) return true;
    const auto oldest = std::ranges::find_if(site_.sessions, &Session::is_waiting);
    if (oldest == site_.sessions.end()) return false;
    (*oldest)->close();
    return true;
  }

  Site site_;
  Listener listener_;
  asio::posix::basic_stream_descriptor<Executor> arrivals_;
  Timer pause_;
  std::thread thread_;
};

const std::string* ServerRequest::parameter(std::string_view name) const noexcept {
  const auto found = std::ranges::find(query, name, &Fields::value_type::first);
  return found == query.end() ? nullptr : &found->second;
}

Server::Server(ServerOptions options, Handler handler)
    : impl_(std::make_unique<Impl>(std::move(options), std::move(handler))) {}

Server::~Server() = default;

std::uint16_t Server::port() const noexcept {
  return impl_->port();
}

}  // namespace davit::net
