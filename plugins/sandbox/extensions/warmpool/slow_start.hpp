#pragma once

#include "sandbox/core/requeue.hpp"

#include <davit/context.hpp>

#include <cstddef>
#include <functional>
#include <optional>

namespace sandbox {

/// Sends a pool's creates or deletes in batches of 1, 2, 4 and so on, and stops after a batch in which one
/// fails. So an error that every request would get, such as an exceeded quota, costs only one request.
class SlowStart {
 public:
  /// The most requests that one pool has in flight. A namespace's pools share the threads that send them.
  static constexpr std::size_t max_batch = 16;

  using MakeRequest = std::function<davit::Request(std::size_t index)>;
  /// Is called for each request that was sent. The reply is empty if the request failed.
  using OnEnd = std::function<void(std::size_t index, const std::optional<davit::Object>& reply)>;

  /// Sends up to `count` requests, and returns how many it sent. After the first batch, it starts none past
  /// `deadline`. The next call then continues with the batch size that this one reached.
  std::size_t send(davit::Context& ctx, std::size_t count, Clock::time_point deadline,
                   const MakeRequest& request, const OnEnd& on_end);

 private:
  std::size_t first_batch_ = 1;
};

}  // namespace sandbox
