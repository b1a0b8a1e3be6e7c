#include "nodeagent/node/systemd.hpp"

#include "nodeagent/base/open_file.hpp"

#include <poll.h>
#include <systemd/sd-bus.h>

#include <algorithm>
#include <cstdlib>
#include <functional>

namespace nodeagent {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr auto job_timeout = 10s;

constexpr const char* systemd_service = "org.freedesktop.systemd1";
constexpr const char* manager_path = "/org/freedesktop/systemd1";
constexpr const char* manager_interface = "org.freedesktop.systemd1.Manager";

// These are the `runtime` and `force` arguments of systemd's methods. sd-bus takes booleans as ints.
constexpr int persistent = 0;
constexpr int forced = 1;

struct Deleter {
  void operator()(sd_bus* bus) const noexcept { sd_bus_close_unref(bus); }
  void operator()(sd_bus_message* message) const noexcept { sd_bus_message_unref(message); }
  void operator()(sd_bus_slot* slot) const noexcept { sd_bus_slot_unref(slot); }
  void operator()(char* text) const noexcept { std::free(text); }
};
template <class Value>
using Owned = std::unique_ptr<Value, Deleter>;
using Message = Owned<sd_bus_message>;

int check(int result) {
  if (result < 0) throw errno_error("communicate with", "systemd", -result);
  return result;
}

// The error that systemd returns for an unknown unit depends on the method and on systemd's release.
bool is_unknown_unit_error(const sd_bus_error* error) {
  return sd_bus_error_has_names(error, "org.freedesktop.systemd1.NoSuchUnit",
                                "org.freedesktop.systemd1.BadUnitSetting", SD_BUS_ERROR_INVALID_ARGS,
                                SD_BUS_ERROR_FILE_NOT_FOUND, SD_BUS_ERROR_UNKNOWN_OBJECT) != 0;
}

std::string read_string(const Message& message, char type = 's') {
  const char* text = nullptr;
  check(sd_bus_message_read_basic(message.get(), type, static_cast<void*>(&text)));
  return text ? text : "";
}

/// Runs `action`, and returns false if systemd does not know the unit that it names.
bool if_known(const std::function<void()>& action) {
  try {
    action();
    return true;
  } catch (const SystemdError& error) {
    if (!error.is_unknown_unit()) throw;
    return false;
  }
}

}  // namespace

class Systemd::Connection {
 public:
  Connection(davit::Context& ctx, const std::string& address) : ctx_(ctx) {
    const bool direct = address.ends_with("/systemd/private");
    sd_bus* bus = nullptr;
    check(address.empty() ? sd_bus_open_system(&bus) : sd_bus_new(&bus));
    bus_.reset(bus);
    if (!address.empty()) {
      check(sd_bus_set_address(bus, address.c_str()));
      check(sd_bus_set_bus_client(bus, direct ? 0 : 1));
      check(sd_bus_start(bus));
    }
    check(sd_bus_match_signal_async(bus, nullptr, direct ? nullptr : systemd_service, manager_path,
                                    manager_interface, "JobRemoved", on_job_removed, nullptr, this));
    // A direct connection receives every signal without subscribing.
    if (!direct) manager("Subscribe", "");
  }

  template <class... Arguments>
  Message manager(const char* method, const char* signature, Arguments... arguments) {
    return call(manager_path, manager_interface, method, signature, arguments...);
  }

  /// Gets a property of a unit. Returns the reply, positioned at the value, whose D-Bus type is `signature`.
  Message property(const std::string& unit, std::string_view interface, const char* name,
                   const char* signature) {
    char* encoded = nullptr;
    check(sd_bus_path_encode("/org/freedesktop/systemd1/unit", unit.c_str(), &encoded));
    const Owned<char> path(encoded);
    Message reply = call(path.get(), "org.freedesktop.DBus.Properties", "Get", "ss",
                         concat(systemd_service, ".", interface).c_str(), name);
    check(sd_bus_message_enter_container(reply.get(), 'v', signature));
    return reply;
  }

  /// Handles D-Bus messages until `done` returns true or the deadline passes.
  void process(const std::function<bool()>& done, Clock::time_point deadline = Clock::time_point::max()) {
    while (!done()) {
      if (ctx_.cancelled()) throw Error(Code::Cancelled, "the sync was cancelled while waiting for systemd");
      if (check(sd_bus_process(bus_.get(), nullptr)) > 0) continue;
      if (Clock::now() >= deadline) return;
      const auto events = static_cast<short>(check(sd_bus_get_events(bus_.get())));
      std::array<pollfd, 2> sources{{{sd_bus_get_fd(bus_.get()), events}, {ctx_.cancellation_fd(), POLLIN}}};
      constexpr int clock_check_ms = 100;
      ::poll(sources.data(), sources.size(), clock_check_ms);
    }
  }

  /// The result of each finished job, by the job's D-Bus object path.
  std::map<std::string, std::string> job_results;

 private:
  // Calls a method and waits for the reply. The blocking sd_bus_call is not used because it cannot be
  // cancelled.
  template <class... Arguments>
  Message call(const char* path, const char* interface, const char* method, const char* signature,
               Arguments... arguments) {
    sd_bus_message* made = nullptr;
    check(sd_bus_message_new_method_call(bus_.get(), &made, systemd_service, path, interface, method));
    const Message request(made);
    check(sd_bus_message_append(made, signature, arguments...));

    Message reply;
    sd_bus_slot* slot = nullptr;
    check(sd_bus_call_async(bus_.get(), &slot, made, on_reply, &reply, UINT64_MAX));
    const Owned<sd_bus_slot> pending(slot);
    process([&] { return reply != nullptr; });

    const sd_bus_error* error = sd_bus_message_get_error(reply.get());
    if (!error) return reply;
    const std::string cause = error->message ? error->message : error->name;
    const bool unknown = is_unknown_unit_error(error);
    // Any other error means that systemd could not be reached, which says nothing about the unit.
    if (unknown || std::string_view(error->name).starts_with(systemd_service))
      throw SystemdError(cause, unknown);
    throw Error(Code::Failed, concat("systemd's ", method, " failed: ", cause));
  }

  static int on_reply(sd_bus_message* message, void* reply, sd_bus_error* /*error*/) noexcept {
    static_cast<Message*>(reply)->reset(sd_bus_message_ref(message));
    return 1;
  }

  static int on_job_removed(sd_bus_message* message, void* self, sd_bus_error* /*error*/) noexcept {
    const char* job = nullptr;
    const char* result = nullptr;
    if (sd_bus_message_read(message, "uoss", nullptr, &job, nullptr, &result) <= 0) return 0;
    try {
      static_cast<Connection*>(self)->job_results[job] = result;
      return 0;
    } catch (const std::bad_alloc&) {
      return -ENOMEM;
    }
  }

  davit::Context& ctx_;
  Owned<sd_bus> bus_;
};

Systemd::Systemd(davit::Context& ctx, std::string address) : ctx_(ctx), address_(std::move(address)) {}

Systemd::~Systemd() = default;

Systemd::Connection& Systemd::connection() {
  if (!connection_) connection_ = std::make_unique<Connection>(ctx_, address_);
  return *connection_;
}

UnitState Systemd::state_of(const std::string& unit) {
  Connection& bus = connection();
  UnitState state;
  state.known = if_known([&] {
    const std::string enablement = read_string(bus.manager("GetUnitFileState", "s", unit.c_str()));
    if (enablement == "enabled") state.enabled = true;
    if (enablement == "disabled" || enablement == "enabled-runtime") state.enabled = false;
  });
  if_known([&] {
    const std::string activity = read_string(bus.property(unit, "Unit", "ActiveState", "s"));
    state.running = activity == "active" || activity == "activating" || activity == "reloading";
  });
  return state;
}

std::string Systemd::failure_of(const std::string& unit) {
  Connection& bus = connection();
  if (read_string(bus.property(unit, "Unit", "ActiveState", "s")) == "failed")
    return "the unit failed after it started";
  if (!unit.ends_with(".service")) return {};
  // NRestarts reveals an automatic restart that began and ended between two polls.
  const bool restarting =
      read_string(bus.property(unit, "Unit", "SubState", "s")).starts_with("auto-restart");
  std::uint32_t restarts = 0;
  check(sd_bus_message_read_basic(bus.property(unit, "Service", "NRestarts", "u").get(), 'u', &restarts));
  return restarting || restarts > 0 ? "the unit exited, and systemd had to restart it" : "";
}

void Systemd::enable(const std::string& unit) {
  connection().manager("EnableUnitFiles", "asbb", 1, unit.c_str(), persistent, forced);
}

void Systemd::reenable(const std::string& unit) {
  connection().manager("ReenableUnitFiles", "asbb", 1, unit.c_str(), persistent, forced);
}

void Systemd::disable(const std::string& unit) {
  Connection& bus = connection();
  if_known([&] { bus.manager("DisableUnitFiles", "asb", 1, unit.c_str(), persistent); });
}

void Systemd::reload() {
  connection().manager("Reload", "");
}

std::map<std::string, std::string> Systemd::run(const std::map<std::string, UnitJob>& jobs) {
  Connection& bus = connection();
  std::map<std::string, std::string> failures;
  std::map<std::string, std::string> units_by_job;
  for (const auto& [unit, job] : jobs) {
    const char* name = unit.c_str();
    const bool stops = job == UnitJob::Stop;
    try {
      // Reset the unit first, so that failures under an earlier config do not count against its start limit.
      if (!stops) if_known([&] { bus.manager("ResetFailedUnit", "s", name); });
      units_by_job[read_string(bus.manager(stops ? "StopUnit" : "RestartUnit", "ss", name, "replace"), 'o')] =
          unit;
    } catch (const SystemdError& error) {
      if (!stops || !error.is_unknown_unit()) failures[unit] = error.what();
    }
  }

  const auto has_ended = [&](const auto& job) { return bus.job_results.contains(job.first); };
  bus.process([&] { return std::ranges::all_of(units_by_job, has_ended); }, Clock::now() + job_timeout);
  for (const auto& [job, unit] : units_by_job) {
    const auto result = bus.job_results.find(job);
    if (result != bus.job_results.end() && result->second != "done")
      failures[unit] = concat("its job ended with the result ", result->second);
  }
  return failures;
}

}  // namespace nodeagent
