#include "bridge/call.hpp"

#include "bridge/convert.hpp"
#include "bridge/instance.hpp"
#include "os/file.hpp"
#include "telemetry/redaction.hpp"

#include <davit/error.hpp>
#include <davit/json.hpp>

#include <sys/eventfd.h>

#include <cerrno>

using davit::Code;
using davit::Error;
using davit::bridge::Phase;

static_assert(static_cast<davit_code>(Code::Failed) == DAVIT_FAILED &&
              static_cast<davit_code>(Code::Invalid) == DAVIT_INVALID &&
              static_cast<davit_code>(Code::Refused) == DAVIT_REFUSED &&
              static_cast<davit_code>(Code::Unreachable) == DAVIT_UNREACHABLE &&
              static_cast<davit_code>(Code::OutcomeUnknown) == DAVIT_OUTCOME_UNKNOWN &&
              static_cast<davit_code>(Code::TimedOut) == DAVIT_TIMED_OUT &&
              static_cast<davit_code>(Code::Cancelled) == DAVIT_CANCELLED &&
              static_cast<davit_code>(Code::NoSuchKind) == DAVIT_NO_SUCH_KIND &&
              static_cast<davit_code>(Code::NotSynced) == DAVIT_NOT_SYNCED &&
              static_cast<davit_code>(Code::Undeclared) == DAVIT_UNDECLARED);

davit::bridge::Declarations& davit_call::declaring() const {
  if (phase != Phase::Setup) throw Error(Code::Invalid, "this can be declared only during setup");
  return instance.declarations_in_setup();
}

davit::bridge::Services& davit_call::running() const {
  if (phase == Phase::Setup)
    throw Error(Code::Invalid, "setup may only declare: do this in start or a reconcile");
  if (phase == Phase::Indexing)
    throw Error(Code::Invalid, "an index function may use nothing but its object");
  return instance.services();
}

davit::bridge::Services& davit_call::blocking() const {
  if (phase == Phase::Watching && handling)
    throw Error(Code::Invalid, "this listener's handler is declared to never block");
  if (phase == Phase::Watching)
    throw Error(Code::Invalid, "a mapper, filter, collector or conversion may not block");
  return running();
}

davit_code davit_call::report_exception() noexcept {
  status.clear();
  try {
    try {
      throw;
    } catch (const Error& error) {
      message = error.what();
      if (!error.status().is_null()) status = error.status().dump();
      return static_cast<davit_code>(error.code());
    } catch (const std::exception& error) {
      message = error.what();
    } catch (...) {
      message = "exception of unknown type";
    }
  } catch (...) {
    message.clear();
  }
  return DAVIT_FAILED;
}

std::string davit_call::failure() const {
  return message.empty() ? "the plugin gave no reason" : davit::telemetry::redacted(message);
}

std::string davit_call::actor() const {
  return controller.empty() ? instance.name() : std::string(controller);
}

davit_objects davit_call::return_borrowed(std::vector<davit::json::ObjectPtr> objects) {
  borrowed_objects_ = std::move(objects);
  borrowed_pointers_.clear();
  for (const auto& object : borrowed_objects_)
    borrowed_pointers_.push_back(davit::bridge::to_abi(object.get()));
  return {borrowed_pointers_.data(), borrowed_pointers_.size()};
}

davit_str davit_call::return_borrowed(std::string text) {
  borrowed_text_ = std::move(text);
  return davit::bridge::to_abi(borrowed_text_);
}

void davit_call::log(davit::log::Level level, std::string_view text,
                     std::span<const davit::log::Field> fields) const {
  if (!davit::log::enabled(level)) return;
  const std::string key_text = key ? key->to_string() : std::string();
  std::vector<davit::log::Field> all{{"plugin", instance.name()}};
  if (!controller.empty()) all.push_back({"controller", controller});
  if (key) all.push_back({"key", key_text});
  all.insert(all.end(), fields.begin(), fields.end());
  davit::log::write(level, text, all);
}

int davit_call::cancellation_fd() {
  if (!cancellation_) {
    cancellation_ = davit::Descriptor(::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK));
    if (!cancellation_)
      throw Error(Code::Failed, "cannot make a descriptor: " + davit::os::error_text(errno));
    const auto signal = [fd = cancellation_.get()] { ::eventfd_write(fd, 1); };
    on_cancellation_ = std::make_shared<std::stop_callback<decltype(signal)>>(scope.stop_token(), signal);
  }
  return cancellation_.get();
}

davit::os::ThreadPool& davit_call::request_pool() const {
  return verdict ? instance.admission_request_pool() : instance.request_pool();
}

namespace davit::bridge {
namespace {

// Reading a thread's CPU time takes a system call. The interval is prime, so that callbacks which take turns
// are all sampled.
int cpu_weight_of(const davit_call& call) noexcept {
  constexpr int interval = 17;
  thread_local int calls = 0;
  if (!call.samples_cpu_time) return 1;
  calls = (calls + 1) % interval;
  return calls == 0 ? interval : 0;
}

}  // namespace

CallbackScope::CallbackScope(const davit_call& call) noexcept
    : instance_(call.instance),
      info_guard_(
          {.plugin = instance_.name(),
           .version = instance_.version(),
           .fingerprint = instance_.fingerprint(),
           .callback = call.callback,
           .controller = call.controller,
           .key = call.key,
           .object_version = call.object_version,
           // A conversion may not block either, but it has its own threads, so it blocks no other plugin.
           .blocks_shared_thread =
               call.phase == Phase::Indexing || (call.phase == Phase::Watching && !call.converted)}),
      cpu_weight_(info_guard_.is_outermost() ? cpu_weight_of(call) : 0),
      cpu_before_(cpu_weight_ > 0 ? PluginUsage::thread_cpu_time() : std::chrono::nanoseconds()) {}

CallbackScope::~CallbackScope() {
  if (cpu_weight_ > 0)
    instance_.usage().add_cpu(cpu_weight_ * (PluginUsage::thread_cpu_time() - cpu_before_));
}

}  // namespace davit::bridge
