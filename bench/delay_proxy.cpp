#include "delay_proxy.hpp"

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/write.hpp>

#include <array>
#include <deque>
#include <string>
#include <thread>
#include <utility>

namespace davit::test {
namespace {

namespace asio = boost::asio;
using asio::ip::tcp;
using boost::system::error_code;
using Clock = std::chrono::steady_clock;

/// One direction of a connection.
class DelayLine : public std::enable_shared_from_this<DelayLine> {
 public:
  DelayLine(std::shared_ptr<tcp::socket> from, std::shared_ptr<tcp::socket> to, Clock::duration delay)
      : from_(std::move(from)), to_(std::move(to)), delay_(delay) {}

  void read() {
    from_->async_read_some(
        asio::buffer(buffer_), [self = shared_from_this()](error_code error, std::size_t size) {
          self->pieces_.push_back({Clock::now() + self->delay_, std::string(self->buffer_.data(), size)});
          if (self->pieces_.size() == 1) self->write_when_due();
          if (!error) self->read();
        });
  }

 private:
  struct Piece {
    Clock::time_point due;
    /// This is empty at the end of the stream.
    std::string bytes;
  };

  void write_when_due() {
    timer_.expires_at(pieces_.front().due);
    timer_.async_wait([self = shared_from_this()](error_code) { self->write(); });
  }

  void write() {
    asio::async_write(*to_, asio::buffer(pieces_.front().bytes),
                      [self = shared_from_this()](error_code error, std::size_t size) {
                        if (error || size == 0) return self->to_->close();
                        self->pieces_.pop_front();
                        if (!self->pieces_.empty()) self->write_when_due();
                      });
  }

  const std::shared_ptr<tcp::socket> from_;
  const std::shared_ptr<tcp::socket> to_;
  const Clock::duration delay_;
  asio::steady_timer timer_{to_->get_executor()};
  std::array<char, 65536> buffer_{};
  std::deque<Piece> pieces_;
};

}  // namespace

class DelayProxy::Impl {
 public:
  Impl(std::uint16_t target, Clock::duration delay)
      : target_(asio::ip::address_v4::loopback(), target), delay_(delay) {
    accept();
    thread_ = std::jthread([this](const std::stop_token& stop) {
      const std::stop_callback on_stop(stop, [this] { io_.stop(); });
      io_.run();
    });
  }

  [[nodiscard]] std::uint16_t port() const { return port_; }

 private:
  void accept() {
    acceptor_.async_accept([this](error_code error, tcp::socket accepted) {
      if (error) return;
      const auto near = std::make_shared<tcp::socket>(std::move(accepted));
      const auto far = std::make_shared<tcp::socket>(io_);
      far->connect(target_);
      for (const auto& [from, to] : {std::pair(near, far), std::pair(far, near)}) {
        to->set_option(tcp::no_delay(true));
        std::make_shared<DelayLine>(from, to, delay_)->read();
      }
      accept();
    });
  }

  const tcp::endpoint target_;
  const Clock::duration delay_;
  asio::io_context io_{1};
  tcp::acceptor acceptor_{io_, {asio::ip::address_v4::loopback(), 0}};
  const std::uint16_t port_ = acceptor_.local_endpoint().port();
  std::jthread thread_;
};

DelayProxy::DelayProxy(std::uint16_t target, std::chrono::milliseconds round_trip)
    : impl_(std::make_unique<Impl>(target, Clock::duration(round_trip) / 2)) {}

DelayProxy::~DelayProxy() = default;

std::uint16_t DelayProxy::port() const {
  return impl_->port();
}

}  // namespace davit::test
