#pragma once

#include "bridge/partial_write.hpp"
#include "controller/history.hpp"
#include "controller/loop_detector.hpp"
#include "crash/activity.hpp"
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
struct Services;

/// What kind of callback a call is, which decides what it may ask of the host.
enum class Phase : std::uint8_t {
  Setup,
  Indexing,  ///< Under a store's lock.
  Watching,  ///< On a thread that others wait for.
  Working,
};

}  // namespace davit::bridge

/// One callback from the host into a plugin.
struct davit_call {
  /// `what` is for reports, such as "a reconcile".
  davit_call(davit::bridge::Instance& owner, std::string_view what, davit::bridge::Phase kind,
             davit::os::CancelScope limits = {})
      : instance(owner), callback(what), phase(kind), scope(std::move(limits)) {}

  // Each of these throws `Code::Invalid` in a phase that does not allow it.
  [[nodiscard]] davit::bridge::Declarations& declaring() const;
  [[nodiscard]] davit::bridge::Services& running() const;
  [[nodiscard]] davit::bridge::Services& blocking() const;

  /// Puts the exception being handled on the call, and returns its code.
  davit_code report_exception() noexcept;
  /// The cause of a callback's failure.
  [[nodiscard]] std::string failure() const;

  /// Whose writes and events these are: the controller's, or else the plugin's.
  [[nodiscard]] std::string actor() const;

  /// Lends these to the plugin, in place of what was lent before.
  davit_objects lend(std::vector<davit::json::ObjectPtr> objects);
  davit_str lend(std::string text);

  /// Adds the plugin, controller and key to the fields.
  void log(davit::log::Level level, std::string_view text, std::span<const davit::log::Field> fields) const;

  int cancellation_fd();

  /// The threads for requests that run beside the callback.
  [[nodiscard]] davit::os::ThreadPool& request_pool() const;

  davit::bridge::Instance& instance;
  const std::string_view callback;
  const davit::bridge::Phase phase;
  const davit::os::CancelScope scope;

  // Of a reconcile.
  std::string_view controller;
  davit::controller::Controller* queue = nullptr;
  const davit::Key* key = nullptr;
  std::string_view object_version;
  std::int32_t priority = 0;
  std::vector<davit::controller::History::Write> writes;
  std::size_t write_count = 0;
  /// The writes that succeeded, for the controller's `LoopDetector`.
  std::vector<davit::controller::LoopDetector::Write> effects;
  bool needs_details_of_effects = false;

  davit::bridge::ObjectSources sources;

  /// Of a review, which must then change nothing.
  bool dry_run = false;

  // Where results go, in the callbacks that have them.
  davit::webhook::Verdict* verdict = nullptr;
  std::string* converted = nullptr;
  std::vector<std::string>* index_values = nullptr;
  std::vector<davit::Key>* mapped_keys = nullptr;

  /// Told how the callback ended.
  std::function<void(davit_code)> on_return;

  std::string message;
  std::string status;
  /// Members of groups, which may leave them before the callback returns.
  std::set<std::shared_ptr<davit_cache>> found_caches;
  /// Ending a registration cancels its request, and waits for that.
  std::map<davit_pending*, davit::os::Cleanup> pending;

 private:
  std::vector<davit::json::ObjectPtr> lent_objects_;
  std::vector<const davit_object*> lent_pointers_;
  std::string lent_text_;
  davit::Descriptor cancellation_;
  std::shared_ptr<void> on_cancellation_;
};

namespace davit::bridge {

/// Runs the body of a host function, which no exception may leave.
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

/// The time that a thread spends in a callback, which goes on the plugin's account, as does a crash.
class Stay {
 public:
  explicit Stay(const davit_call& call) noexcept;
  Stay(const Stay&) = delete;
  Stay& operator=(const Stay&) = delete;
  ~Stay();

 private:
  Instance& instance_;
  const crash::Visit visit_;
  const std::chrono::nanoseconds cpu_before_;
};

/// Runs a plugin's callback. The SDK lets no exception out, but a plugin written without it might.
template <class Callback>
davit_code invoke(davit_call& call, const Callback& callback) noexcept {
  const Stay stay(call);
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
