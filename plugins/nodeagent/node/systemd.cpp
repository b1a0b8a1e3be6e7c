#include "nodeagent/node/systemd.hpp"

#include "nodeagent/base/lookup.hpp"
#include "nodeagent/base/unit_name.hpp"
#include "nodeagent/node/systemd_bus.hpp"

#include <algorithm>

namespace nodeagent {
namespace {

constexpr std::chrono::seconds job_timeout(10);

// These are the `runtime` and `force` arguments of systemd's methods. sd-bus takes booleans as ints.
constexpr int persistent = 0;
constexpr int forced = 1;

/// Runs `action`, and ignores the error that systemd does not know the unit that it names.
void if_known(const std::function<void()>& action) {
  try {
    action();
  } catch (const SystemdError& error) {
    if (!error.is_unknown_unit()) throw;
  }
}

bool is_running(std::string_view active_state) {
  return active_state == "active" || active_state == "activating" || active_state == "reloading" ||
         active_state == "refreshing";
}

/// Returns whether a unit file in this state has no symlinks that enabling or disabling could change.
bool is_made_at_runtime(std::string_view file_state) {
  return file_state == "generated" || file_state == "transient";
}

}  // namespace

Systemd::Systemd(davit::Context& ctx, std::string address) : ctx_(ctx), address_(std::move(address)) {}

Systemd::~Systemd() = default;

SystemdBus& Systemd::bus() {
  if (!bus_) bus_ = std::make_unique<SystemdBus>(ctx_, address_);
  return *bus_;
}

std::string Systemd::text_property(const std::string& unit, const char* name) {
  std::string value;
  if_known([&] { value = read_string(bus().property(unit, name, "s")); });
  return value;
}

std::string Systemd::file_state_of(const std::string& unit) {
  try {
    return read_string(bus().manager("GetUnitFileState", "s", unit.c_str()));
  } catch (const SystemdError& error) {
    // A unit file that systemd cannot read, such as a loop of symlinks, must not keep other units from being
    // synced.
    return error.is_unknown_unit() ? "" : "bad";
  }
}

std::string Systemd::install_name_of(const std::string& unit) {
  // An instance of a template's alias is not reported as an alias.
  if (is_template(unit) || (!is_instance(unit) && file_state_of(unit) != "alias")) return unit;
  const std::string id = text_property(unit, "Id");
  return id.empty() ? unit : id;
}

UnitState Systemd::state_of(const std::string& unit) {
  const std::string file_state = file_state_of(install_name_of(unit));
  UnitState state{.known = !file_state.empty()};
  if (file_state == "enabled") state.enabled = true;
  // A template without a DefaultInstance stays "disabled" when it is enabled.
  if (is_template(unit)) {
    state.running = !instances_of(unit).empty();
    return state;
  }
  if (file_state == "disabled" || file_state == "enabled-runtime") state.enabled = false;
  const std::string active_state = text_property(unit, "ActiveState");
  state.running = is_running(active_state);
  state.failed = active_state == "failed";
  return state;
}

UnitStatus Systemd::status_of(const std::string& unit) {
  const std::string id = text_property(unit, "Id");
  if (id.empty()) return {.id = unit};
  const auto flag = [&](const char* name) {
    int value = 0;
    check_bus(sd_bus_message_read_basic(bus().property(unit, name, "b").get(), 'b', &value));
    return value != 0;
  };
  return {.id = id,
          .loaded = text_property(unit, "LoadState") == "loaded",
          .running = is_running(text_property(unit, "ActiveState")),
          .can_start = flag("CanStart"),
          .can_stop = flag("CanStop"),
          .can_reload = flag("CanReload")};
}

UnitActivity Systemd::activity_of(const std::string& unit) {
  UnitActivity activity{.load_state = text_property(unit, "LoadState"),
                        .active_state = text_property(unit, "ActiveState"),
                        .sub_state = sub_state_of(unit)};
  if_known([&] {
    std::uint64_t microseconds = 0;
    check_bus(sd_bus_message_read_basic(bus().property(unit, "StateChangeTimestamp", "t").get(), 't',
                                        &microseconds));
    activity.changed_at = davit::Time(std::chrono::microseconds(microseconds));
    activity.runs_on_demand = activity.active_state == "inactive" &&
                              (!dependencies_of(unit, "TriggeredBy").empty() ||
                               (unit.ends_with(".service") &&
                                read_string(bus().property(unit, "Type", "s", "Service")) == "oneshot"));
  });
  return activity;
}

std::string Systemd::sub_state_of(const std::string& unit) {
  return text_property(unit, "SubState");
}

std::string Systemd::failure_of(const std::string& unit) {
  if (text_property(unit, "ActiveState") == "failed") return "the unit failed after it started";
  if (!unit.ends_with(".service")) return {};
  // Signals reveal a failure and an automatic restart that both came between two calls.
  std::string result = bus().failure_since(value_in(last_jobs_, unit), unit);
  if (result.empty() && sub_state_of(unit).starts_with("auto-restart"))
    result = read_string(bus().property(unit, "Result", "s", "Service"));
  return !result.empty() && is_failed_result(result) ? "the unit failed with the result " + result : "";
}

std::vector<std::string> Systemd::instances_of(const std::string& unit, bool and_failed) {
  const std::string pattern = std::string(unit).insert(unit.find('@') + 1, "*");
  const BusMessage reply = bus().manager("ListUnitsByPatterns", "asas", 0, 1, pattern.c_str());
  check_bus(sd_bus_message_enter_container(reply.get(), 'a', "(ssssssouso)"));
  std::vector<std::string> instances;
  const char* name = nullptr;
  const char* state = nullptr;
  while (check_bus(sd_bus_message_read(reply.get(), "(ssssssouso)", &name, nullptr, nullptr, &state, nullptr,
                                       nullptr, nullptr, nullptr, nullptr, nullptr)) > 0) {
    if (is_running(state) || (and_failed && std::string_view(state) == "failed"))
      instances.emplace_back(name);
  }
  return instances;
}

std::vector<std::string> Systemd::dependencies_of(const std::string& unit, const char* property) {
  std::vector<std::string> units;
  if_known([&] {
    const BusMessage reply = bus().property(unit, property, "as");
    check_bus(sd_bus_message_enter_container(reply.get(), 'a', "s"));
    for (std::string name = read_string(reply); !name.empty(); name = read_string(reply))
      units.push_back(name);
  });
  return units;
}

std::vector<std::string> Systemd::command_lines_of(const std::string& unit) {
  std::vector<std::string> lines;
  if_known([&] {
    const BusMessage reply = bus().manager("GetUnitProcesses", "s", unit.c_str());
    check_bus(sd_bus_message_enter_container(reply.get(), 'a', "(sus)"));
    const char* line = nullptr;
    while (check_bus(sd_bus_message_read(reply.get(), "(sus)", nullptr, nullptr, &line)) > 0)
      lines.emplace_back(line);
  });
  return lines;
}

void Systemd::enable(const std::string& unit, bool afresh) {
  const std::string name = install_name_of(unit);
  try {
    bus().manager(afresh ? "ReenableUnitFiles" : "EnableUnitFiles", "asbb", 1, name.c_str(), persistent,
                  forced);
  } catch (const SystemdError&) {
    // Removing the old symlinks reports an error if any other unit's symlink is bad.
    if (afresh) return enable(unit);
    const std::string file_state = file_state_of(name);
    // Slices, devices and mounts need no unit file.
    const bool needs_no_file = file_state.empty() && text_property(name, "LoadState") == "loaded";
    // A template without a DefaultInstance is enabled only through its instances.
    const bool needs_instance =
        is_template(name) && !file_state.empty() && file_state != "bad" && !file_state.starts_with("masked");
    if (!needs_no_file && !needs_instance && !is_made_at_runtime(file_state)) throw;
  }
}

void Systemd::disable(const std::string& unit) {
  const std::string name = install_name_of(unit);
  const std::string file_state = file_state_of(name);
  if (is_made_at_runtime(file_state) || file_state.starts_with("masked")) return;
  try {
    bus().manager("DisableUnitFiles", "asb", 1, name.c_str(), persistent);
  } catch (const SystemdError& error) {
    // systemd also reports another unit's bad symlink, after it has removed those of this unit.
    if (!error.is_unknown_unit() && file_state_of(name) == "enabled") throw;
  }
}

void Systemd::reload() {
  bus().manager("Reload", "");
}

std::map<std::string, std::string> Systemd::run(const std::vector<Job>& jobs) {
  // The names are in the order of the enumerators.
  constexpr std::array methods{"StartUnit", "RestartUnit", "ReloadUnit", "StopUnit"};
  std::map<std::string, std::string> failures;
  std::vector<std::string> queued;
  for (const auto& [unit, method] : jobs) {
    const char* name = unit.c_str();
    try {
      // Reset the unit first, so that failures under an earlier config do not count against its start limit.
      if_known([&] { bus().manager("ResetFailedUnit", "s", name); });
      last_jobs_[unit] = read_string(
          bus().manager(methods.at(static_cast<std::size_t>(method)), "ss", name, "replace"), 'o');
      queued.push_back(unit);
    } catch (const SystemdError& error) {
      if (method != JobMethod::Stop || !error.is_unknown_unit()) failures[unit] = error.what();
    }
  }

  const auto result_of = [&](const std::string& unit) { return bus().result_of(last_jobs_.at(unit)); };
  bus().process([&] { return std::ranges::all_of(queued, result_of); },
                SystemdBus::Clock::now() + job_timeout);
  for (const std::string& unit : queued) {
    // A job is "skipped" if it does not apply to the state that the unit is in.
    if (const std::string* result = result_of(unit); result && *result != "done" && *result != "skipped")
      failures[unit] = concat("its job ended with the result ", *result);
  }
  return failures;
}

}  // namespace nodeagent
