#include "net/inbox.hpp"

#include "net/socket.hpp"

#include <utility>

namespace davit::net {

void Inbox::set_head(Response head) {
  const std::scoped_lock lock(mutex_);
  if (ended_) return;
  head_ = std::move(head);
  changed_.notify_all();
}

void Inbox::append(std::string_view bytes) {
  std::unique_lock lock(mutex_);
  if (ended_ || bytes.empty()) return;
  unread_ += bytes;
  notify(std::move(lock));
}

void Inbox::end() {
  std::unique_lock lock(mutex_);
  ended_ = true;
  notify(std::move(lock));
}

void Inbox::fail(const Error& error) {
  std::unique_lock lock(mutex_);
  if (std::exchange(ended_, true)) return;
  failure_ = {error.code(), error.what()};
  notify(std::move(lock));
}

bool Inbox::is_full() const {
  const std::scoped_lock lock(mutex_);
  return unread_.size() >= capacity;
}

Response Inbox::wait_for_head(const os::CancelScope& scope) {
  std::unique_lock lock(mutex_);
  while (!scope.wait(changed_, lock, [this] { return head_ || ended_; })) scope.check();
  if (head_) return std::move(*head_);
  throw_if_failed();
  throw ConnectionLost("the stream ended with no response");
}

std::string Inbox::take(const os::CancelScope& scope) {
  scope.check();
  std::unique_lock lock(mutex_);
  while (!scope.wait(changed_, lock, [this] { return is_readable(); })) scope.check();
  return take_unread();
}

std::optional<std::string> Inbox::try_take(std::function<void()> on_readable) {
  const std::scoped_lock lock(mutex_);
  if (is_readable()) return take_unread();
  on_readable_ = std::move(on_readable);
  return std::nullopt;
}

void Inbox::stop_notifying() {
  const std::scoped_lock lock(mutex_);
  const std::scoped_lock calling(calling_);
  on_readable_ = nullptr;
}

std::string Inbox::take_unread() {
  if (unread_.empty()) throw_if_failed();
  return std::exchange(unread_, {});
}

void Inbox::throw_if_failed() const {
  if (!failure_) return;
  if (failure_->code == Code::Unreachable) throw ConnectionLost(failure_->message);
  throw Error(failure_->code, failure_->message);
}

// The reader is woken without the lock, since the lock is the first thing that it needs.
void Inbox::notify(std::unique_lock<std::mutex> lock) {
  const std::function<void()> on_readable = std::exchange(on_readable_, nullptr);
  const std::scoped_lock calling(calling_);
  lock.unlock();
  changed_.notify_all();
  if (on_readable) on_readable();
}

}  // namespace davit::net
