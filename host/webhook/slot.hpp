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

/// The place of a plugin's function, which requests in flight go on holding while one plugin leaves it and
/// another comes. Safe from any thread.
template <class Function>
class Slot {
 public:
  struct Occupant {
    std::string plugin;
    Function function;
    std::stop_source stop;
    std::size_t calls = 0;
  };
  using OccupantPtr = std::shared_ptr<Occupant>;

  /// Waits while the slot is held. Throws if it is then empty.
  auto operator()(const auto& argument, os::Instant deadline) {
    std::unique_lock lock(mutex_);
    if (!os::CancelScope({}, deadline).wait(changed_, lock, [this] { return holds_ == 0; })) {
      throw Error(Code::TimedOut, "the plugin is being replaced");
    }
    if (!occupant_) throw Error(Code::Cancelled, "the plugin has stopped");
    const Call call(*this);
    lock.unlock();
    const os::CancelScope scope(call.occupant->stop.get_token(), deadline);
    scope.check();
    return call.occupant->function(argument, scope);
  }

  /// Takes the place of any earlier occupant.
  OccupantPtr fill(std::string plugin, Function function) {
    const std::scoped_lock lock(mutex_);
    return occupant_ = std::make_shared<Occupant>(Occupant{std::move(plugin), std::move(function)});
  }

  /// Cancels the occupant's calls, and waits for them.
  void evict(const OccupantPtr& occupant) {
    occupant->stop.request_stop();
    std::unique_lock lock(mutex_);
    if (occupant_ == occupant) occupant_ = nullptr;
    changed_.wait(lock, [&] { return occupant->calls == 0; });
    occupant->function = nullptr;
  }

  /// Makes new calls wait until `release`, if that plugin is the occupant. Returns whether it is.
  bool hold(const std::string& plugin) {
    const std::scoped_lock lock(mutex_);
    if (!occupant_ || occupant_->plugin != plugin) return false;
    ++holds_;
    return true;
  }

  void release() {
    const std::scoped_lock lock(mutex_);
    --holds_;
    changed_.notify_all();
  }

  /// Returns false if calls are still in progress when the scope ends.
  bool wait_until_idle(const os::CancelScope& scope) {
    std::unique_lock lock(mutex_);
    return scope.wait(changed_, lock, [this] { return !occupant_ || occupant_->calls == 0; });
  }

  [[nodiscard]] bool is_abandoned() {
    const std::scoped_lock lock(mutex_);
    return !occupant_ && holds_ == 0;
  }

 private:
  /// Made with the lock held, and destroyed without.
  struct Call {
    explicit Call(Slot& of) : slot(of), occupant(of.occupant_) { ++occupant->calls; }
    Call(const Call&) = delete;
    Call& operator=(const Call&) = delete;
    ~Call() {
      const std::scoped_lock lock(slot.mutex_);
      if (--occupant->calls == 0) slot.changed_.notify_all();
    }

    Slot& slot;
    const OccupantPtr occupant;
  };

  std::mutex mutex_;
  std::condition_variable_any changed_;
  OccupantPtr occupant_;
  std::size_t holds_ = 0;
};

}  // namespace davit::webhook
