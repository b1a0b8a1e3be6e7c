#include "listeners/handler_calls.hpp"

#include "listeners/message_writer.hpp"
#include "os/cleanup.hpp"

namespace davit::listeners {

std::optional<Decision> HandlerCalls::decide(Request& request, os::Instant deadline) {
  const os::CancelScope scope(stop_.get_token(), deadline);
  {
    const std::scoped_lock lock(mutex_);
    if (is_withdrawn_) return std::nullopt;
    if (scope.ended()) return error_answer(503, "The server is too busy.");
    ++running_;
  }
  const os::Cleanup count_return([this] {
    const std::scoped_lock lock(mutex_);
    if (--running_ == 0) idle_.notify_all();
  });
  return handler_.decide(request, scope);
}

void HandlerCalls::withdraw(os::Duration patience) {
  std::unique_lock lock(mutex_);
  is_withdrawn_ = true;
  const auto is_idle = [this] { return running_ == 0; };
  if (os::CancelScope().within(patience).wait(idle_, lock, is_idle)) return;
  stop_.request_stop();
  idle_.wait(lock, is_idle);
}

}  // namespace davit::listeners
