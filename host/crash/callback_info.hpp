// Records which plugin callback each thread is running, so that a crash or a hang can be attributed to it.
#pragma once

#include <davit/key.hpp>

#include <chrono>
#include <string_view>
#include <thread>

namespace davit::crash {

struct CallbackInfo {
  std::string_view plugin;
  std::string_view version;
  /// A hash of the plugin's code and config.
  std::string_view fingerprint;
  /// The sort of callback, such as "a reconcile".
  std::string_view callback;
  std::string_view controller;
  const Key* key = nullptr;
  /// The resourceVersion of the object that `key` names, if it is known.
  std::string_view object_version;
  /// True if other plugins wait for this callback, as when it runs under the lock of a shared cache.
  bool blocks_shared_thread = false;
};

/// Sets the calling thread's `CallbackInfo` until it is destroyed. Guards may be nested.
class CallbackInfoGuard {
 public:
  explicit CallbackInfoGuard(const CallbackInfo& info) noexcept;
  CallbackInfoGuard(const CallbackInfoGuard&) = delete;
  CallbackInfoGuard& operator=(const CallbackInfoGuard&) = delete;
  ~CallbackInfoGuard();

  [[nodiscard]] bool is_outermost() const noexcept { return outer_ == nullptr; }

  /// Returns the calling thread's `CallbackInfo`, or null. It is safe to call in a signal handler.
  static const CallbackInfo* current() noexcept;

 private:
  const CallbackInfo info_;
  const CallbackInfo* const outer_;
};

/// A callback that blocks a shared thread cannot be interrupted. If one never returns, the watchdog turns the
/// hang into a crash, which is reported and counts against the plugin.
class Watchdog {
 public:
  /// The timeout is counted in the watchdog's own ticks, so that a pause of the whole process is not mistaken
  /// for a hang.
  static constexpr std::chrono::seconds timeout{10};
  /// Returns the signal that the watchdog sends to a thread that hangs.
  static int signal() noexcept;

  Watchdog();

 private:
  std::jthread thread_;
};

}  // namespace davit::crash
