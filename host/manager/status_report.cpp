#include "manager/status_report.hpp"

#include "bridge/blockers.hpp"
#include "bridge/services.hpp"
#include "cache/informer_factory.hpp"
#include "crash/crash_history.hpp"
#include "crds/crd_installer.hpp"
#include "manager/plugin_manager.hpp"
#include "manager/stuck_deletions.hpp"

#include <davit/kind.hpp>
#include <davit/text.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

namespace davit::manager {
namespace {

using bridge::Instance;
using bridge::Services;
using State = Instance::State;

// These names are in the order of `Instance::State`.
constexpr auto state_names =
    std::to_array<std::string_view>({"stopped", "running", "quarantined", "stopping"});

double rounded(double value) {
  return std::round(value * 1000) / 1000;
}

std::string awaited_by(const Instance& instance, const davit_controller& controller) {
  if (const auto blockers = bridge::blockers_of(instance, controller); !blockers.empty())
    return blockers.front().awaited;
  if (controller.awaits_leading_actions) return "the plugin's on_leading action";
  if (controller.is_catching_up) return "a new list of its caches";
  return controller.needs_leadership ? "leadership" : "";
}

std::vector<Key> quarantined_keys(const Instance& instance, const davit_controller& controller) {
  const crash::CrashHistory& history = instance.services().crashes;
  std::set<Key> keys;
  for (const auto& crash : history.crashes_of(instance.fingerprint())) {
    if (crash.crash_key.controller == controller.options.name &&
        history.is_key_quarantined(crash.crash_key, crash.object_version)) {
      keys.insert(crash.crash_key.key);
    }
  }
  return {keys.begin(), keys.end()};
}

std::int64_t seconds_since(os::Instant time) {
  return std::chrono::floor<std::chrono::seconds>(os::Clock::now() - time).count();
}

// Returns the kind of the cached object that the key names, or an empty string.
std::string kind_of_key(const davit_controller& controller, const Key& key) {
  try {
    const json::ObjectPtr object = controller.object_of(key);
    return std::string(object ? object->field(json::Object::Field::Kind) : "");
  } catch (const Error&) {
    // The key's namespace has not synced, or has just left.
    return {};
  }
}

Json describe_failure(const davit_controller& controller, const controller::FailingKeys::Failure& failure,
                      bool details) {
  Json entry{{"key", details ? failure.key.to_string() : "(hidden)"},
             {"error", details ? failure.error : "(hidden)"},
             {"failures", failure.count},
             {"seconds", seconds_since(failure.since)},
             {"keepsFailing", failure.keeps_failing}};
  if (const std::string kind = kind_of_key(controller, failure.key); !kind.empty()) entry.set("kind", kind);
  return entry;
}

Json describe_loop(const controller::LoopDetector::Loop& loop, bool details) {
  Json entry{{"key", details ? loop.key.to_string() : "(hidden)"}, {"seconds", seconds_since(loop.since)}};
  if (details)
    entry.set("object", loop.object).set("fields", Json::array({loop.fields.begin(), loop.fields.end()}));
  return entry;
}

// Returns what blocks a controller, each once, although every namespace may have the same blocker.
void add_blockers(Json& entry, const Instance& instance, const davit_controller& controller) {
  std::set<std::string> awaited;
  for (const bridge::Blocker& blocker : bridge::blockers_of(instance, controller)) {
    if (blocker.reason == bridge::Blocker::Reason::StandingBy) {
      entry.set("standingBy", true);
    } else {
      awaited.insert(blocker.awaited);
    }
  }
  if (!awaited.empty()) entry.set("blockedBy", Json::array({awaited.begin(), awaited.end()}));
}

Json describe_crd(const Instance& instance, const std::string& name, Services& services, bool details) {
  const auto state = services.crds->state_of(name, instance.fingerprint());
  Json entry{{"name", name}, {"plugin", instance.name()}, {"usable", state.usable}};
  if (!state.problem.empty()) entry.set("problem", details ? state.problem : "(hidden)");
  return entry;
}

Json describe_cache(cache::Informer& informer, const std::set<std::string>& users, bool details) {
  const cache::WatchSpec& spec = informer.spec();
  std::size_t bytes = 0;
  const std::vector<json::ObjectPtr> objects = informer.store().watched();
  for (const json::ObjectPtr& object : objects) bytes += object->text().size();
  Json entry{
      {"watch", details ? spec.to_string() : cache::WatchSpec{spec.api_version, spec.kind}.to_string()},
      {"objects", objects.size()},
      {"bytes", bytes},
      {"users", users.empty() ? Json::array({"(host)"}) : Json::array({users.begin(), users.end()})}};
  const auto problem = informer.health().problem();
  if (problem) entry.set("problem", details ? problem->what() : "(hidden)");
  return entry;
}

void add_listeners(Json& entries, const Instance& instance) {
  instance.inspect([&](State state) {
    if (state == State::Stopped) return;
    for (const davit_listener& listener : instance.handles().listeners) {
      const listeners::PortStatistics now = listener.port->statistics();
      entries.push({{"name", listener.name},
                    {"plugin", instance.name()},
                    {"port", listener.port->number()},
                    {"tls", !listener.cert_dir.empty()},
                    {"connections", now.connections},
                    {"held", now.held}});
    }
  });
}

}  // namespace

void for_each_controller(
    Instance& instance, const std::function<void(davit_controller&, controller::Controller*, State)>& visit) {
  instance.inspect([&](State state) {
    for (davit_controller& controller : instance.handles().controllers) {
      visit(controller, state != State::Stopped && controller.running ? &*controller.running : nullptr,
            state);
    }
  });
}

Json describe_controller(const Instance& instance, const davit_controller& controller,
                         controller::Controller* queue, State state, bool details) {
  const auto status = queue ? queue->status() : controller::Controller::Status();
  Json entry{
      {"name", controller.options.name}, {"plugin", instance.name()},       {"depth", status.due},
      {"active", status.running},        {"reconciles", status.reconciles}, {"rate", rounded(status.rate)},
      {"errors", status.errors}};
  if (state != State::Running) {
    entry.set("waitsFor", concat("its plugin, which is ", state_names.at(static_cast<std::size_t>(state))));
  } else if (!status.started) {
    entry.set("waitsFor", awaited_by(instance, controller));
  }
  if (state == State::Running) add_blockers(entry, instance, controller);
  for (const auto& [field, keys] :
       {std::pair{"overdue", status.overdue},
        std::pair{"heldBack", queue ? quarantined_keys(instance, controller) : std::vector<Key>()}}) {
    for (const Key& key : keys) entry.edit(field).push(details ? key.to_string() : "(hidden)");
  }
  for (const auto& loop : status.loops) entry.edit("loops").push(describe_loop(loop, details));
  for (const auto& failure : status.failing.failures)
    entry.edit("failing").push(describe_failure(controller, failure, details));
  if (status.loop_count > 0) entry.set("loopCount", status.loop_count);
  if (status.failing.total > 0) entry.set("failingCount", status.failing.total);
  return entry;
}

Json describe_running(PluginManager& plugins, Services& services, bool details) {
  Json status{{"plugins", Json::array()}, {"controllers", Json::array()}, {"caches", Json::array()},
              {"crds", Json::array()},    {"webhooks", Json::array()},    {"listeners", Json::array()}};
  std::map<const cache::Informer*, std::set<std::string>> users;
  StuckDeletions deletions;
  plugins.for_each([&](Instance& instance) {
    status.edit("plugins").push({{"name", instance.name()},
                                 {"version", instance.version()},
                                 {"digest", instance.library().digest()},
                                 {"state", state_names.at(static_cast<std::size_t>(instance.state()))},
                                 {"cpuSeconds", rounded(instance.usage().cpu_seconds())},
                                 {"apiCalls", instance.usage().calls()},
                                 {"crashes", services.crashes.crashes_of(instance.fingerprint()).size()}});
    for_each_controller(instance,
                        [&](davit_controller& controller, controller::Controller* queue, State state) {
                          Json entry = describe_controller(instance, controller, queue, state, details);
                          if (!entry.contains("waitsFor")) deletions.search(instance.name(), controller);
                          status.edit("controllers").push(std::move(entry));
                        });
    for (const auto& informer : instance.informers()) users[informer.get()].insert(instance.name());
    for (const auto& crd : instance.declarations().crds)
      status.edit("crds").push(describe_crd(instance, crd.name, services, details));
    add_listeners(status.edit("listeners"), instance);
    for (const webhook::Webhook& hook : instance.declarations().webhooks) {
      status.edit("webhooks")
          .push({{"name", hook.name},
                 {"plugin", instance.name()},
                 {"type", hook.mutating ? "mutating" : "validating"},
                 {"path", hook.path},
                 {"failurePolicy", hook.settings["failurePolicy"].as_string("Fail")}});
    }
    for (const auto& conversion : instance.declarations().conversions) {
      status.edit("webhooks")
          .push({{"name", conversion.crd},
                 {"plugin", instance.name()},
                 {"type", "conversion"},
                 {"path", webhook::conversion_path},
                 {"failurePolicy", "Fail"}});
    }
  });
  for (const auto& informer : services.caches.informers()) {
    status.edit("caches").push(describe_cache(*informer, users[informer.get()], details));
  }
  return status.set("deleting", deletions.describe(details)).set("deletingCount", deletions.count());
}

}  // namespace davit::manager
