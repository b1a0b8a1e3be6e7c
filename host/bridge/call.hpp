#pragma once

#include "bridge/partial_write.hpp"
#include "controller/loop_detector.hpp"
#include "controller/reconcile_history.hpp"
#include "crash/callback_info.hpp"
#include "json/object.hpp"
#include "os/cancel_scope.hpp"
#include "os/cleanup.hpp"
#include "os/threads.hpp"
#include "telemetry/log.hpp"
#include "webhook/review.hpp"

#include <davit/abi.h>
#include <davit/descriptor.hpp>
#include <davit/key.hpp>

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace davit::controller {
class Controller;
}

namespace davit::bridge {

class Instance;
struct Declarations;
struct Handling;
struct Services;

/// The sort of a callback, which decides what it may ask of the host.
enum class Phase : std::uint8_t {
  Setup,
  Indexing,  ///< The callback runs under a store's lock.
  Watching,  ///< The callback runs on a shared thread, and must not block.
  Working,
};

}  // namespace davit::bridge

/// The state of one callback from the host into a plugin.
struct davit_call {
  /// `what` names the callback in logs and crash reports, such as "a reconcile".
  davit_call(davit::bridge::Instance& owner, std::string_view what, davit::bridge::Phase kind,
             davit::os::CancelScope limits = {})
      : instance(owner), callback(what), phase(kind), scope(std::move(limits)) {}

  // Each of these three throws `Code::Invalid` if the callback's phase does not allow it to declare, to use
  // the running host, or to block.
  [[nodiscard]] davit::bridge::Declarations& declaring() const;
  [[nodiscard]] davit::bridge::Services& running() const;
  [[nodiscard]] davit::bridge::Services& blocking() const;

  /// Stores the exception that is being handled as the call's error, and returns its code.
  davit_code report_exception() noexcept;
  /// Returns the error message of a callback that failed.
  [[nodiscard]] std::string failure() const;

  /// Returns the field manager and Event source for this call: the controller's name, or else the plugin's.
  [[nodiscard]] std::string actor() const;

  /// Keeps a result alive so that the plugin can borrow it. That invalidates the previous result of the same
  /// type.
  davit_objects return_borrowed(std::vector<davit::json::ObjectPtr> objects);
  davit_str return_borrowed(std::string text);

  /// Logs a record, with the plugin, controller and key added to its fields.
  void log(davit::log::Level level, std::string_view text, std::span<const davit::log::Field> fields) const;

  int cancellation_fd();

  /// Returns the threads for requests that run concurrently with the callback.
  [[nodiscard]] davit::os::ThreadPool& request_pool() const;

  davit::bridge::Instance& instance;
  const std::string_view callback;
  const davit::bridge::Phase phase;
  const davit::os::CancelScope scope;
  /// The namespace of the key or object that the callback is about. A read of a cache never leaves it out.
  std::string_view ns;

  // The members from here to `sources` describe a reconcile.
  std::string_view controller;
  davit::controller::Controller* queue = nullptr;
  const davit::Key* key = nullptr;
  /// The cached object that the key named when the reconcile began, if there was one.
  davit::json::ObjectPtr key_object;
  std::string_view object_version;
  /// The latest object that the API server returned, which a write may be based on although no cache has it.
  davit::json::ObjectPtr last_reply;
  std::int32_t priority = 0;
  std::vector<davit::controller::ReconcileHistory::Write> writes;
  std::size_t write_count = 0;
  /// The writes that succeeded, for the controller's `LoopDetector`.
  std::vector<davit::controller::LoopDetector::Write> effects;
  bool needs_details_of_effects = false;

  davit::bridge::ObjectSources sources;

  /// True for a callback that is so short and frequent that its CPU time is measured only now and then.
  bool samples_cpu_time = false;

  /// True in an admission request for a dry run, where the plugin's writes must be dry runs too.
  bool dry_run = false;

  // Each of these points to where a result goes, and is null in other sorts of callback.
  davit::webhook::Verdict* verdict = nullptr;
  davit::bridge::Handling* handling = nullptr;
  std::string* converted = nullptr;
  std::vector<std::string>* index_values = nullptr;
  std::vector<davit::Key>* mapped_keys = nullptr;

  /// If set, this is called with the callback's result.
  std::function<void(davit_code)> on_return;

  std::string message;
  std::string status;
  /// Keeps the caches that were found in a group alive until the callback returns, even if their watches
  /// stop.
  std::set<std::shared_ptr<davit_cache>> found_caches;
  /// The requests in flight. Erasing one cancels it and waits for it to end.
  std::map<davit_pending*, davit::os::Cleanup> pending;

 private:
  std::vector<davit::json::ObjectPtr> borrowed_objects_;
  std::vector<const davit_object*> borrowed_pointers_;
  std::string borrowed_text_;
  davit::Descriptor cancellation_;
  std::shared_ptr<void> on_cancellation_;
};

namespace davit::bridge {

/// Runs the body of a host function, and turns any exception into an error code, since none may cross the
/// ABI.
template <class Body>
davit_code guarded(davit_call* call, const Body& body) noexcept {
  if (!call) return DAVIT_INVALID;
  try {
    body();
    return DAVIT_OK;
  } catch (...) {
    return call->report_exception();
  }
}

/// While this exists, the thread's CPU time and any crash are attributed to the plugin of `call`.
class CallbackScope {
 public:
  explicit CallbackScope(const davit_call& call) noexcept;
  CallbackScope(const CallbackScope&) = delete;
  CallbackScope& operator=(const CallbackScope&) = delete;
  ~CallbackScope();

 private:
  Instance& instance_;
  const crash::CallbackInfoGuard info_guard_;
  /// The number of callbacks that this one's CPU time stands for. It is 0 if that time is not measured.
  const int cpu_weight_;
  const std::chrono::nanoseconds cpu_before_;
};

/// Runs a plugin's callback. The SDK lets no exception escape, but a plugin written without it might.
template <class Callback>
davit_code invoke(davit_call& call, const Callback& callback) noexcept {
  const CallbackScope callback_scope(call);
  davit_code code = DAVIT_FAILED;
  try {
    code = callback();
  } catch (...) {
    code = call.report_exception();
  }
  if (call.on_return) guarded(&call, [&] { call.on_return(code); });
  return code;
}

}  // namespace davit::bridge
