#include "sandbox/extensions/warmpool/slow_start.hpp"

#include "sandbox/core/backoff.hpp"

#include <davit/error.hpp>

#include <algorithm>
#include <exception>
#include <utility>
#include <vector>

namespace sandbox {
namespace {

// Waits for every request of the batch. If several fail, it throws for one that may have happened.
void send_batch(davit::Context& ctx, std::size_t first, std::size_t size,
                const SlowStart::MakeRequest& request, const SlowStart::OnEnd& on_end) {
  // This thread sends the last request itself, so a batch of one needs no other thread.
  std::vector<davit::Pending> started;
  while (started.size() + 1 < size) started.push_back(ctx.start(request(first + started.size())));

  std::exception_ptr failure;
  const auto finish = [&](std::size_t index, const auto& get_reply) {
    std::optional<davit::Object> reply;
    try {
      reply = get_reply();
    } catch (const davit::Error& error) {
      if (!failure || may_have_happened(error)) failure = std::current_exception();
    }
    on_end(index, reply);
  };
  const std::size_t last = first + started.size();
  finish(last, [&] { return ctx.send(request(last)); });
  for (std::size_t i = 0; i < started.size(); ++i) finish(first + i, [&] { return ctx.wait(started[i]); });
  if (failure) std::rethrow_exception(failure);
}

}  // namespace

std::size_t SlowStart::send(davit::Context& ctx, std::size_t count, Clock::time_point deadline,
                            const MakeRequest& request, const OnEnd& on_end) {
  std::size_t sent = 0;
  for (std::size_t size = std::exchange(first_batch_, 1); sent < count;
       size = std::min(2 * size, max_batch)) {
    if (sent > 0 && Clock::now() >= deadline) {
      first_batch_ = size;
      break;
    }
    const std::size_t batch = std::min(size, count - sent);
    send_batch(ctx, sent, batch, request, on_end);
    sent += batch;
  }
  return sent;
}

}  // namespace sandbox
