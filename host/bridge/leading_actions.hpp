#pragma once

#include "os/cancel_scope.hpp"

#include <davit/abi/core.h>

#include <atomic>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>
#include <string>
#include <utility>

namespace davit::bridge {

class Instance;

/// The actions that a plugin runs when it starts to lead. Except for `add`, this class is thread-safe.
class LeadingActions {
 public:
  using Function = davit_code (*)(void* context, davit_call* call);

  void add(void* context, Function action);

  /// Runs the actions that have not succeeded yet. It stops at the first that fails, and returns its error.
  std::optional<std::string> run(Instance& instance, const os::CancelScope& scope);
  /// Repeats `run` with backoff, until it succeeds or the scope ends.
  void run_until_done(Instance& instance, const os::CancelScope& scope);

  /// Waits until every action has succeeded. Returns false if the scope ends first.
  bool wait(const os::CancelScope& scope);
  [[nodiscard]] bool is_done() const noexcept { return is_done_; }
  /// Returns whether an action has failed, and has not succeeded since.
  [[nodiscard]] bool is_failing() const noexcept { return is_failing_; }

 private:
  /// This is held while an action runs.
  std::mutex running_;
  std::deque<std::pair<void*, Function>> remaining_;
  std::atomic<bool> is_failing_ = false;

  std::mutex mutex_;
  std::condition_variable_any finished_;
  std::atomic<bool> is_done_ = true;
};

}  // namespace davit::bridge
