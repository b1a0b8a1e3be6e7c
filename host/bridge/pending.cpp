#include "bridge/pending.hpp"

#include <utility>

davit_pending::davit_pending(Work work, const davit::os::CancelScope& scope)
    : work_(std::move(work)),
      on_outer_stop_(scope.stop_token(), [this] { stop_.request_stop(); }),
      scope_(stop_.get_token(), scope.deadline()) {}

void davit_pending::run() noexcept {
  std::unique_lock lock(mutex_);
  if (state_ != State::Queued) return;
  state_ = State::Running;
  lock.unlock();
  try {
    reply_ = work_(scope_);
  } catch (...) {
    failure_ = std::current_exception();
  }
  lock.lock();
  state_ = State::Over;
  changed_.notify_all();
}

davit::json::ObjectPtr davit_pending::wait() {
  std::unique_lock lock(mutex_);
  scope_.wait(changed_, lock, [this] { return state_ == State::Over; });
  if (!settle(lock)) scope_.check();
  if (failure_) std::rethrow_exception(failure_);
  return reply_;
}

void davit_pending::cancel() {
  stop_.request_stop();
  std::unique_lock lock(mutex_);
  settle(lock);
}

// Returns false if the work never began. Work that has begun is waited for, because only it knows whether a
// write was sent.
bool davit_pending::settle(std::unique_lock<std::mutex>& lock) {
  changed_.wait(lock, [this] { return state_ != State::Running; });
  return std::exchange(state_, State::Over) == State::Over;
}

davit::os::Cleanup davit::bridge::launch(const std::shared_ptr<davit_pending>& pending, os::ThreadPool& pool,
                                         std::string_view ns) {
  os::Cleanup registration([pending] { pending->cancel(); });
  pool.post([pending] { pending->run(); }, ns);
  return registration;
}
