#pragma once

#include "listeners/stream.hpp"

#include <deque>
#include <memory>
#include <string>
#include <unordered_map>

namespace davit::listeners {

/// The idle connections to backends, by `Forward::pool_key`. It is used on the port's I/O thread only.
class BackendPool {
 public:
  /// A request that meets a connection which the backend is just closing fails, since it cannot be repeated.
  /// So a connection is kept for less than the 2 s after which the quickest of the common servers closes it.
  static constexpr std::chrono::seconds idle_lifetime{1};

  explicit BackendPool(net::asio::io_context& io) : sweep_timer_(io) {}

  /// Returns the connection that was used last, or null.
  std::shared_ptr<Stream> take(const std::string& key);
  /// Keeps the connection, or closes it if the pool already has `limit`.
  void put(const std::string& key, std::shared_ptr<Stream> stream, std::size_t limit);

 private:
  struct Idle {
    std::shared_ptr<Stream> stream;
    os::Instant expiry;
  };

  void schedule_sweep();
  void sweep();

  std::unordered_map<std::string, std::deque<Idle>> idle_;
  std::size_t count_ = 0;
  net::Timer sweep_timer_;
};

}  // namespace davit::listeners
