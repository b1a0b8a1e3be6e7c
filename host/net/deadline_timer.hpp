#pragma once

#include "net/asio.hpp"

namespace davit::net {

/// Calls `Owner::on_deadline` at a deadline that moves often. It is a member of its owner, which it keeps
/// alive until the deadline or `cancel`.
///
/// A request moves its connection's deadline several times, and setting a timer can take a system call. So
/// the timer is set only if it would otherwise fire too late. One that fires early is set again.
template <class Owner>
class DeadlineTimer {
 public:
  DeadlineTimer(asio::io_context& io, Owner& owner) : timer_(io), owner_(owner) {}

  [[nodiscard]] os::Instant deadline() const noexcept { return deadline_; }

  /// `os::Duration::max()` means no deadline.
  void expire_after(os::Duration limit) {
    deadline_ = os::CancelScope().within(limit).deadline();
    if (!is_cancelled_ && (!is_set_ || deadline_ < timer_.expiry())) set();
  }

  /// Stops the timer for good.
  void cancel() {
    is_cancelled_ = true;
    timer_.cancel();
  }

 private:
  void set() {
    is_set_ = true;
    timer_.expires_at(deadline_);
    timer_.async_wait([this, alive = owner_.shared_from_this()](error_code failure) {
      // A timer that is cancelled or set again just as it fires still reports success.
      const os::Instant now = os::Clock::now();
      if (failure || is_cancelled_ || timer_.expiry() > now) return;
      is_set_ = false;
      deadline_ > now ? set() : owner_.on_deadline();
    });
  }

  Timer timer_;
  Owner& owner_;
  os::Instant deadline_;
  bool is_set_ = false;
  bool is_cancelled_ = false;
};

}  // namespace davit::net
