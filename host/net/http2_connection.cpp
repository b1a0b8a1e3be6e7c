#include "net/http2_connection.hpp"

#include <davit/text.hpp>
#include <davit/time.hpp>

#include <utility>

namespace davit::net {
namespace {

void pass_input(Http2Session& session, std::string_view bytes) {
  if (bytes.empty()) throw ConnectionLost("the connection was closed");
  session.receive(bytes);
}

}  // namespace

std::unique_ptr<Http2Session> start_http2(Socket& socket, const os::CancelScope& scope) {
  auto session = std::make_unique<Http2Session>();
  Socket::Block block;  // NOLINT(cppcoreguidelines-pro-type-member-init): filled by the read.
  while (!session->has_settings()) {
    socket.write(session->take_output(), scope);
    session->check_open();
    pass_input(*session, {block.data(), socket.read(block, scope)});
  }
  return session;
}

Http2Connection::Http2Connection(boost::asio::io_context& io, std::unique_ptr<Socket> socket,
                                 const std::stop_token& identity, std::unique_ptr<Http2Session> session,
                                 const Http2Options& options)
    : AsyncConnection(io, std::move(socket), identity),
      session_(std::move(session)),
      options_(options),
      health_timer_(io) {}

void Http2Connection::start() {
  attempt([this] { check_health_at(last_input_ + options_.ping_after); });
  read();
}

std::optional<StreamId> Http2Connection::open(const Request& request, std::string_view authority,
                                              const std::shared_ptr<Inbox>& inbox) {
  std::optional<StreamId> id;
  attempt([&] {
    if (!session_->has_room()) return;
    id = session_->start(request, authority, inbox);
    flush();
  });
  return id;
}

void Http2Connection::consume(StreamId id, std::size_t count) {
  attempt([&] {
    session_->consume(id, count);
    flush();
  });
}

void Http2Connection::cancel(StreamId id) {
  attempt([&] {
    session_->cancel(id);
    flush();
  });
}

bool Http2Connection::read_block() {
  Socket::Block block;  // NOLINT(cppcoreguidelines-pro-type-member-init): filled by the read.
  const std::optional<std::size_t> count = socket().read_now(block);
  if (!count) return false;
  last_input_ = os::Clock::now();
  pinged_ = false;
  pass_input(*session_, {block.data(), *count});
  flush();
  return true;
}

void Http2Connection::on_close(const Error& reason) {
  session_->fail_streams(reason);
  health_timer_.cancel();
}

void Http2Connection::flush() {
  while (!awaits_output_) {
    if (unsent_.empty()) unsent_ = session_->take_output();
    if (unsent_.empty()) return session_->check_open();
    const std::size_t count = socket().write_now(unsent_);
    unsent_.erase(0, count);
    if (count > 0) continue;
    awaits_output_ = true;
    when_writable([this] {
      awaits_output_ = false;
      flush();
    });
  }
}

void Http2Connection::check_health_at(os::Instant time) {
  health_timer_.expires_at(time);
  health_timer_.async_wait([this, alive = shared_from_this()](const boost::system::error_code&) {
    // If this process was paused, the answer may be waiting in the socket.
    read();
    attempt([this] { check_health(); });
  });
}

void Http2Connection::check_health() {
  if (session_->is_idle()) return close(ConnectionLost("the connection was idle"));
  if (pinged_) {
    const auto timeout = std::chrono::ceil<std::chrono::milliseconds>(options_.ping_timeout);
    return close(
        ConnectionLost(concat("the server did not answer a ping within ", format_duration(timeout))));
  }
  const os::Instant now = os::Clock::now();
  if (now < last_input_ + options_.ping_after) return check_health_at(last_input_ + options_.ping_after);
  pinged_ = true;
  session_->ping();
  flush();
  check_health_at(now + options_.ping_timeout);
}

}  // namespace davit::net
