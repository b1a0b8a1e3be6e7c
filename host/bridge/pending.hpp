#pragma once

#include "bridge/effects.hpp"
#include "bridge/field_warnings.hpp"
#include "json/object.hpp"
#include "os/cancel_scope.hpp"
#include "os/cleanup.hpp"
#include "os/threads.hpp"

#include <condition_variable>
#include <cstdint>
#include <exception>
#include <functional>
#include <limits>
#include <memory>
#include <mutex>
#include <stop_token>
#include <string_view>

/// A request that runs on a pool thread while the plugin's callback continues, and that the callback later
/// waits for.
struct davit_pending {
 public:
  using Work = std::function<davit::json::ObjectPtr(const davit::os::CancelScope&)>;

  /// The request is cancelled when `scope` ends.
  davit_pending(Work work, const davit::os::CancelScope& scope);

  /// Does the work, unless it has already been cancelled.
  void run() noexcept;
  /// Waits for the work, and returns its result or throws its exception.
  davit::json::ObjectPtr wait();
  /// When this returns, the work is not running and never will be.
  void cancel();

  /// The index of this request in `davit_call::writes`, if it is listed there.
  std::size_t index_in_history = std::numeric_limits<std::size_t>::max();
  davit::bridge::Effect effect;
  std::shared_ptr<const davit::bridge::FieldWarnings::Texts> warnings;

 private:
  enum class State : std::uint8_t { Queued, Running, Over };

  bool settle(std::unique_lock<std::mutex>& lock);

  const Work work_;
  std::stop_source stop_;
  const std::stop_callback<std::function<void()>> on_outer_stop_;
  const davit::os::CancelScope scope_;

  std::mutex mutex_;
  std::condition_variable_any changed_;
  State state_ = State::Queued;
  davit::json::ObjectPtr reply_;
  std::exception_ptr failure_;
};

namespace davit::bridge {

/// Runs the request on one of the threads of `pool` that the namespace may use. Destroying the result cancels
/// the request and waits for it to end.
os::Cleanup launch(const std::shared_ptr<davit_pending>& pending, os::ThreadPool& pool, std::string_view ns);

}  // namespace davit::bridge
