// What each thread is doing for a plugin, so that a crash or a hang can be put down to it.
#pragma once

#include <davit/key.hpp>

#include <chrono>
#include <string_view>
#include <thread>

namespace davit::crash {

struct Activity {
  std::string_view plugin;
  std::string_view version;
  /// Stands for the plugin's code and config.
  std::string_view fingerprint;
  /// Such as "a reconcile".
  std::string_view callback;
  std::string_view controller;
  const Key* key = nullptr;
  /// The resourceVersion of the object that the key names, if that is known.
  std::string_view object_version;
  /// Other plugins wait for it, as for a callback under the lock of a shared cache.
  bool holds_up_others = false;
};

/// Makes an activity the calling thread's until it is destroyed. Visits may nest.
class Visit {
 public:
  explicit Visit(const Activity& activity) noexcept;
  Visit(const Visit&) = delete;
  Visit& operator=(const Visit&) = delete;
  ~Visit();

  [[nodiscard]] bool is_outermost() const noexcept { return outer_ == nullptr; }

  /// The calling thread's, or null. Safe in a signal handler.
  static const Activity* current() noexcept;

 private:
  const Activity activity_;
  const Activity* const outer_;
};

/// A callback that holds up other plugins cannot be interrupted. So this turns one that never returns into a
/// crash, which is reported and counts against its plugin.
class Watchdog {
 public:
  /// Counted in its own ticks, so that a pause of the whole process is not taken for a hang.
  static constexpr std::chrono::seconds patience{10};
  /// What it sends to the thread.
  static int signal() noexcept;

  Watchdog();

 private:
  std::jthread thread_;
};

}  // namespace davit::crash
