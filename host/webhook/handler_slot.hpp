#pragma once

#include "os/cancel_scope.hpp"

#include <davit/error.hpp>

#include <condition_variable>
#include <cstddef>
#include <memory>
#include <mutex>
#include <stop_token>
#include <string>
#include <utility>

namespace davit::webhook {

/// Holds the current handler of one webhook. Requests refer to the slot and not to the handler, so that a
/// plugin can be replaced while they wait. This class is thread-safe.
template <class Function>
class HandlerSlot {
 public:
  struct Handler {
    std::string plugin;
    Function function;
    std::stop_source stop;
    std::size_t calls = 0;
  };
  using HandlerPtr = std::shared_ptr<Handler>;

  /// Calls the handler. It waits while the slot is paused, and throws if the slot is then empty.
  auto operator()(const auto& argument, os::Instant deadline) {
    std::unique_lock lock(mutex_);
    if (!os::CancelScope({}, deadline).wait(changed_, lock, [this] { return pauses_ == 0; })) {
      throw Error(Code::TimedOut, "the plugin is being replaced");
    }
    if (!handler_) throw Error(Code::Cancelled, "the plugin has stopped");
    const Call call(*this);
    lock.unlock();
    const os::CancelScope scope(call.handler->stop.get_token(), deadline);
    scope.check();
    return call.handler->function(argument, scope);
  }

  /// Sets the handler, and replaces any earlier one.
  HandlerPtr set(std::string plugin, Function function) {
    const std::scoped_lock lock(mutex_);
    return handler_ = std::make_shared<Handler>(Handler{std::move(plugin), std::move(function)});
  }

  /// Cancels the calls of `handler` and waits for them. Empties the slot unless another handler has replaced
  /// it.
  void clear(const HandlerPtr& handler) {
    handler->stop.request_stop();
    std::unique_lock lock(mutex_);
    if (handler_ == handler) handler_ = nullptr;
    changed_.wait(lock, [&] { return handler->calls == 0; });
    handler->function = nullptr;
  }

  /// If the handler belongs to `plugin`, makes new calls wait until `resume`. Returns whether it does.
  bool pause(const std::string& plugin) {
    const std::scoped_lock lock(mutex_);
    if (!handler_ || handler_->plugin != plugin) return false;
    ++pauses_;
    return true;
  }

  void resume() {
    const std::scoped_lock lock(mutex_);
    --pauses_;
    changed_.notify_all();
  }

  /// Waits for the calls in progress. Returns false if the scope ends first.
  bool wait_until_idle(const os::CancelScope& scope) {
    std::unique_lock lock(mutex_);
    return scope.wait(changed_, lock, [this] { return !handler_ || handler_->calls == 0; });
  }

  [[nodiscard]] bool is_unused() {
    const std::scoped_lock lock(mutex_);
    return !handler_ && pauses_ == 0;
  }

 private:
  /// Counts a call in progress. It must be constructed with the lock held, and destroyed without it.
  struct Call {
    explicit Call(HandlerSlot& of) : slot(of), handler(of.handler_) { ++handler->calls; }
    Call(const Call&) = delete;
    Call& operator=(const Call&) = delete;
    ~Call() {
      const std::scoped_lock lock(slot.mutex_);
      if (--handler->calls == 0) slot.changed_.notify_all();
    }

    HandlerSlot& slot;
    const HandlerPtr handler;
  };

  std::mutex mutex_;
  std::condition_variable_any changed_;
  HandlerPtr handler_;
  std::size_t pauses_ = 0;
};

}  // namespace davit::webhook
