#include "net/server_connection.hpp"

#include "net/server_response.hpp"
#include "net/url.hpp"
#include "os/threads.hpp"

#include <limits>
#include <tuple>

namespace davit::net {
namespace {

using namespace std::chrono_literals;

// A body up to this size is always accepted, since `max_connections` limits the sum of such bodies.
constexpr std::size_t small_buffer_bytes = std::size_t{32} << 10U;

}  // namespace

ServerConnection::ServerConnection(ServerState& server, TcpSocket socket, std::string peer)
    : server_(server),
      socket_(std::move(socket)),
      timer_(server.io, *this),
      peer_(std::move(peer)),
      position_(server.connections.insert(server.connections.end(), this)) {}

void ServerConnection::start(TlsSession tls) {
  if (!tls) return await_request();
  tls_.emplace(socket_, tls.release());
  timer_.expire_after(server_.options.header_timeout);
  tls_->async_handshake(asio::ssl::stream_base::server, [done = then(&ServerConnection::await_request)](
                                                            error_code failure) { done(failure, 0); });
}

void ServerConnection::close_if_it_stays_idle() {
  if (phase_ == Phase::Idle) timer_.expire_after(250ms);
}

// NOLINTNEXTLINE(bugprone-exception-escape): cancelling a timer never fails.
void ServerConnection::close() noexcept {
  if (!socket_.is_open()) return;
  error_code ignored;
  std::ignore = socket_.close(ignored);
  timer_.cancel();
  server_.connections.erase(position_);
  release_buffer();
}

bool ServerConnection::reserve_buffer(std::size_t bytes) {
  if (bytes <= buffered_bytes_) return true;
  if (buffered_bytes_ == 0) buffered_since_ = os::Clock::now();
  while (bytes > small_buffer_bytes &&
         server_.buffered_bytes - buffered_bytes_ + bytes > server_.options.max_buffered_bytes) {
    ServerConnection* slowest = nullptr;
    for (ServerConnection* other : server_.connections) {
      const bool may_close =
          other != this && other->is_waiting_for_client() && other->buffered_bytes_ > small_buffer_bytes;
      if (may_close && (!slowest || other->buffered_since_ < slowest->buffered_since_)) slowest = other;
    }
    if (!slowest) return false;
    slowest->close();
  }
  server_.buffered_bytes += bytes - std::exchange(buffered_bytes_, bytes);
  return true;
}

void ServerConnection::await_request() {
  release_buffer();
  server_.connections.splice(server_.connections.end(), server_.connections, position_);
  phase_ = Phase::Idle;
  head_bytes_ = 0;
  parser_.emplace();
  parser_->header_limit(static_cast<std::uint32_t>(server_.options.max_header_bytes));
  parser_->body_limit(std::numeric_limits<std::uint64_t>::max());
  timer_.expire_after(server_.options.idle_timeout);
  parse();
}

void ServerConnection::parse() {
  if (phase_ == Phase::Idle && input_.size() > 0) {
    phase_ = Phase::Head;
    timer_.expire_after(server_.options.header_timeout);
  }
  while (input_.size() > 0 && !parser_->is_done()) {
    error_code failure;
    const std::size_t parsed = parser_->put(input_.data(), failure);
    input_.consume(parsed);
    // Beast's own limit starts again with each read, so it does not stop headers that arrive line by line.
    if (phase_ == Phase::Head) head_bytes_ += parsed;
    if (head_bytes_ > server_.options.max_header_bytes) return reject(431);
    // Beast puts no limit on a chunk's header or on trailers, so the header limit is applied to them here.
    if (failure == http::error::need_more && input_.size() <= server_.options.max_header_bytes) break;
    if (failure == http::error::body_limit) return reject_body();
    if (failure == http::error::header_limit || failure == http::error::need_more) return reject(431);
    if (failure) return reject(400);
    if (phase_ == Phase::Head && parser_->is_header_done()) return route();
    // The length of a chunked body is not known in advance, so its memory is reserved as it grows.
    if (parser_->chunked() && !reserve_buffer(parser_->get().body().capacity())) return reject(503);
  }
  parser_->is_done() ? dispatch() : read(&ServerConnection::parse);
}

void ServerConnection::route() {
  const auto& head = parser_->get();
  auto target = parse_target(head.target());
  if (!target) return reject(400);
  request_ = std::make_shared<ServerRequest>(ServerRequest{.method = head.method_string(),
                                                           .path = std::move(target->path),
                                                           .query = std::move(target->query),
                                                           .peer = peer_});
  for (const auto& field : head) request_->headers.emplace_back(field.name_string(), field.value());
  route_ = server_.router(*request_);
  if (!route_) return reject(404);
  limits_ = route_->limits(*request_);
  if (parser_->content_length().value_or(0) > limits_.body_bytes) return reject_body();
  if (!reserve_buffer(parser_->content_length().value_or(0))) return reject(503);

  parser_->body_limit(limits_.body_bytes);
  phase_ = Phase::Body;
  timer_.expire_after(server_.options.transfer_timeout);
  if (parser_->is_done() || !same_header(head[http::field::expect], "100-continue")) return parse();
  write("HTTP/1.1 100 Continue\r\n\r\n", &ServerConnection::parse);
}

void ServerConnection::dispatch() {
  keep_alive_ = parser_->get().version() >= 11 && parser_->keep_alive();
  request_->body = std::move(parser_->get().body());
  phase_ = Phase::Answering;
  timer_.expire_after(limits_.time);

  // The job holds the request weakly, so that one which times out in the queue is freed and never handled.
  const bool queued =
      route_->pool().post([connection = weak_from_this(), waiting = std::weak_ptr(request_), route = route_,
                           deadline = timer_.deadline(), completions = server_.completions] {
        const std::shared_ptr<const ServerRequest> request = waiting.lock();
        if (!request) return;
        completions->post([connection, request, response = answer_or_fail(*route, *request, deadline)] {
          const auto self = connection.lock();
          if (self && self->request_ == request) self->respond(response);
        });
      });
  if (!queued) respond(route_->error_response(*request_, Route::RequestError::TimedOut));
}

void ServerConnection::reject(int status) {
  keep_alive_ = false;
  respond(plain_error(status));
}

void ServerConnection::reject_body() {
  keep_alive_ = false;
  respond(route_ ? route_->error_response(*request_, Route::RequestError::TooLarge) : plain_error(413));
}

void ServerConnection::respond(const ServerResponse& response) {
  if (!socket_.is_open()) return;
  const auto request = std::exchange(request_, nullptr);
  if (route_) std::exchange(route_, nullptr)->answered(response.status);
  const bool keep_alive = keep_alive_ && server_.keeps_alive;
  phase_ = Phase::Sending;
  has_responded_ = true;
  // Free what was read of a rejected body before reserving memory for the response.
  std::string().swap(parser_->get().body());
  release_buffer();
  if (!reserve_buffer(response.body.size())) return close();
  timer_.expire_after(server_.options.transfer_timeout);
  write(serialize(response, !request || request->method != "HEAD", keep_alive),
        keep_alive ? &ServerConnection::await_request : &ServerConnection::close_after_draining_input);
}

void ServerConnection::close_after_draining_input() {
  error_code ignored;
  std::ignore = socket_.shutdown(TcpSocket::shutdown_send, ignored);
  timer_.expire_after(1s);
  discard();
}

void ServerConnection::discard() {
  input_.clear();
  read(&ServerConnection::discard);
}

void ServerConnection::read(Step next) {
  const std::size_t room = phase_ == Phase::Idle ? 1024 : 16384;
  if (phase_ == Phase::Idle) input_.shrink_to_fit();
  Completion done = [this, go_on = then(next)](error_code failure, std::size_t count) {
    input_.commit(count);
    go_on(failure, count);
  };
  tls_ ? tls_->async_read_some(input_.prepare(room), std::move(done))
       : socket_.async_read_some(input_.prepare(room), std::move(done));
}

void ServerConnection::write(std::string wire, Step next) {
  output_ = std::move(wire);
  Completion done = [this, go_on = then(next)](error_code failure, std::size_t count) {
    std::string().swap(output_);
    go_on(failure, count);
  };
  tls_ ? asio::async_write(*tls_, asio::buffer(output_), std::move(done))
       : asio::async_write(socket_, asio::buffer(output_), std::move(done));
}

Completion ServerConnection::then(Step next) {
  return [self = shared_from_this(), next](error_code failure, std::size_t /*count*/) {
    failure || !self->socket_.is_open() ? self->close() : (*self.*next)();
  };
}

void ServerConnection::on_deadline() {
  if (phase_ != Phase::Answering) return close();
  respond(route_->error_response(*request_, Route::RequestError::TimedOut));
}

}  // namespace davit::net
