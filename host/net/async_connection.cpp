#include "net/async_connection.hpp"

#include <boost/asio/post.hpp>

#include <utility>

namespace davit::net {
namespace {

// After this many blocks, a busy connection lets the loop serve the others.
constexpr int blocks_per_turn = 16;

}  // namespace

AsyncConnection::AsyncConnection(boost::asio::io_context& io, std::unique_ptr<Socket> socket,
                                 const std::stop_token& identity)
    : socket_(std::move(socket)),
      readiness_(io, socket_->descriptor()),
      on_identity_change_(std::in_place, identity, ShutdownSocket{socket_.get()}) {}

AsyncConnection::~AsyncConnection() {
  readiness_.release();
}

void AsyncConnection::read() {
  attempt([this] {
    for (int blocks = 0; blocks < blocks_per_turn; ++blocks) {
      if (!is_open() || !wants_input()) return;
      if (read_block()) continue;
      if (std::exchange(awaits_input_, true)) return;
      readiness_.async_wait(boost::asio::posix::descriptor_base::wait_read,
                            [self = shared_from_this()](const boost::system::error_code&) {
                              self->awaits_input_ = false;
                              self->read();
                            });
      return;
    }
    // TLS may hold input that the descriptor no longer shows, so the next turn does not wait for that.
    boost::asio::post(readiness_.get_executor(), [self = shared_from_this()] { self->read(); });
  });
}

void AsyncConnection::when_writable(std::function<void()> resume) {
  readiness_.async_wait(boost::asio::posix::descriptor_base::wait_write,
                        [self = shared_from_this(), resume = std::move(resume)](
                            const boost::system::error_code&) { self->attempt(resume); });
}

void AsyncConnection::close(const Error& reason) {
  if (!is_open()) return;
  on_close(reason);
  on_identity_change_.reset();
  readiness_.release();
  socket_.reset();
}

}  // namespace davit::net
