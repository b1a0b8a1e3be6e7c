#include "manager/status_report.hpp"

#include "api/discovery.hpp"
#include "bridge/services.hpp"
#include "cache/informer_factory.hpp"
#include "controller/reconcile_history.hpp"
#include "crash/crash_history.hpp"
#include "crds/crd_installer.hpp"
#include "manager/plugin_manager.hpp"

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
using bridge::Trigger;
using State = Instance::State;

// These names are in the order of `Instance::State`.
constexpr auto state_names =
    std::to_array<std::string_view>({"stopped", "running", "quarantined", "stopping"});

double rounded(double value) {
  return std::round(value * 1000) / 1000;
}

// Calls `visit` for each controller of the instance. Its second argument is null if the controller is not
// running.
void for_each_controller(
    Instance& instance, const std::function<void(davit_controller&, controller::Controller*, State)>& visit) {
  instance.inspect([&](State state) {
    for (davit_controller& controller : instance.declarations().controllers) {
      visit(controller, state != State::Stopped && controller.running ? &*controller.running : nullptr,
            state);
    }
  });
}

std::string awaited_by(const Instance& instance, const davit_controller& controller) {
  for (const Trigger& trigger : controller.triggers) {
    const auto problem = trigger.cache ? trigger.cache->view->problem() : std::nullopt;
    if (!problem) continue;
    const std::string& kind = trigger.cache->spec.kind;
    if (problem->code() == Code::NoSuchKind) return concat("the CRD of ", kind);
    return concat(problem->code() == Code::Refused ? "RBAC permission to watch " : "the first list of ",
                  kind);
  }
  for (const auto& crd : instance.declarations().crds) {
    const auto state = instance.services().crds.state_of(crd.name, instance.fingerprint());
    if (controller.uses_crd(crd.name) ? !state.usable : !state.tried)
      return concat("the update of the CRD ", crd.name);
  }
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
  for (const auto& [field, keys] :
       {std::pair{"overdue", status.overdue},
        std::pair{"heldBack", queue ? quarantined_keys(instance, controller) : std::vector<Key>()}}) {
    for (const Key& key : keys) entry.edit(field).push(details ? key.to_string() : "(hidden)");
  }
  for (const auto& loop : status.loops) {
    const Json named{{"key", loop.key.to_string()},
                     {"object", loop.object},
                     {"fields", Json::array({loop.fields.begin(), loop.fields.end()})}};
    entry.edit("loops").push(details ? named : Json{{"key", "(hidden)"}});
  }
  return entry;
}

Json describe_crd(const Instance& instance, const std::string& name, Services& services, bool details) {
  const auto state = services.crds.state_of(name, instance.fingerprint());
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

bool has_name(const api::Resource& resource, std::string_view spelt) {
  const std::string wanted = lower_case(spelt);
  std::vector<std::string> names = resource.aliases;
  names.insert(names.end(), {resource.plural, lower_case(resource.kind)});
  return std::ranges::any_of(names, [&](const std::string& name) {
    return !name.empty() && (wanted == name || wanted == concat(name, ".", resource.group) ||
                             wanted == concat(name, ".", resource.version, ".", resource.group));
  });
}

std::shared_ptr<const api::Resource> find_watched(Services& services, std::string_view spelt,
                                                  const os::CancelScope& scope) {
  std::set<std::string> known;
  std::shared_ptr<const api::Resource> found;
  for (const auto& informer : services.caches.informers()) {
    if (informer->health().problem()) continue;
    const auto resource =
        services.discovery.resolve(informer->spec().api_version, informer->spec().kind, scope);
    known.insert(resource->plural);
    // If several kinds have the name, the core group wins, as in kubectl.
    if (has_name(*resource, spelt) && (!found || resource->group.empty())) found = resource;
  }
  if (found) return found;
  throw Error(Code::NoSuchKind, concat("this host watches no kind ", quote(truncate(spelt, 100)),
                                       "; it watches ", known.empty() ? "none" : join(known, ", ")));
}

bool reconciles(const davit_controller& controller, const api::Resource& resource) {
  return std::ranges::any_of(controller.triggers, [&](const Trigger& trigger) {
    if (trigger.mapping == DAVIT_MAP_OWNER)
      return trigger.owner_kind == resource.kind && trigger.owner_group == resource.group;
    return trigger.mapping == DAVIT_MAP_SELF && trigger.cache && trigger.cache->spec.kind == resource.kind &&
           group_of(trigger.cache->spec.api_version) == resource.group;
  });
}

std::string when(const controller::WorkQueue::KeyState& key_state) {
  const os::Instant now = os::Clock::now();
  if (key_state.running) return "running now";
  if (!key_state.due) return "on a change";
  if (*key_state.due <= now) return "queued";
  return concat("in ", format_duration(std::chrono::ceil<std::chrono::milliseconds>(*key_state.due - now)));
}

Json::Array next_runs(const Instance& instance, const davit_controller& controller,
                      controller::Controller* queue, State state, const Key& key) {
  const Json entry{{"controller", controller.options.name}};
  const Json described = describe_controller(instance, controller, queue, state, true);
  if (described.contains("waitsFor"))
    return {Json(entry).set("when", concat("waits for ", described["waitsFor"].as_string()))};
  if (std::ranges::count(described["heldBack"].items(), Json(key.to_string())) > 0)
    return {Json(entry).set("when", "quarantined until the object changes")};

  auto parts = queue->key_states(key);
  if (parts.empty()) parts[""];
  Json::Array runs;
  for (const auto& [part, key_state] : parts) {
    runs.push_back(Json(entry).set("when", when(key_state)));
    if (!part.empty()) runs.back().set("part", part);
  }
  return runs;
}

}  // namespace

Json describe_running(PluginManager& plugins, Services& services, bool details) {
  Json status{{"plugins", Json::array()},
              {"controllers", Json::array()},
              {"caches", Json::array()},
              {"crds", Json::array()},
              {"webhooks", Json::array()}};
  std::map<const cache::Informer*, std::set<std::string>> users;
  plugins.for_each([&](Instance& instance) {
    status.edit("plugins").push({{"name", instance.name()},
                                 {"version", instance.version()},
                                 {"digest", instance.library().digest()},
                                 {"state", state_names.at(static_cast<std::size_t>(instance.state()))},
                                 {"cpuSeconds", rounded(instance.usage().cpu_seconds())},
                                 {"apiCalls", instance.usage().calls()},
                                 {"crashes", services.crashes.crashes_of(instance.fingerprint()).size()}});
    for_each_controller(
        instance, [&](davit_controller& controller, controller::Controller* queue, State state) {
          status.edit("controllers").push(describe_controller(instance, controller, queue, state, details));
        });
    for (const auto& informer : instance.informers()) users[informer.get()].insert(instance.name());
    for (const auto& crd : instance.declarations().crds)
      status.edit("crds").push(describe_crd(instance, crd.name, services, details));
    for (const auto& webhook : instance.declarations().webhooks) {
      const webhook::Webhook& hook = webhook.hook;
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
  return status;
}

Json explain(PluginManager& plugins, Services& services, const admin::ObjectQuery& query,
             const os::CancelScope& scope) {
  const auto resource = find_watched(services, query.kind, scope);
  const Key key{resource->namespaced ? query.ns : "", query.name};
  const std::string title = controller::object_title(resource->kind, key.ns, key.name);
  Json::Array records = services.history.about(key, title);

  // If a controller gets its keys from a mapper, only its history shows whether they name objects of this
  // kind.
  std::set<std::string, std::less<>> own;
  for (const Json& record : records) {
    if (record["key"] == key.to_string() && record["causeObject"] == title)
      own.emplace(record["controller"].as_string());
  }
  Json next = Json::array();
  plugins.for_each([&](Instance& instance) {
    for_each_controller(
        instance, [&](davit_controller& controller, controller::Controller* queue, State state) {
          if (reconciles(controller, *resource)) {
            own.insert(controller.options.name);
          } else if (std::ranges::count(controller.triggers, DAVIT_MAP_SELF, &Trigger::mapping) > 0) {
            own.erase(controller.options.name);
          }
          if (!own.contains(controller.options.name)) return;
          for (Json& run : next_runs(instance, controller, queue, state, key)) next.push(std::move(run));
        });
  });

  std::erase_if(records, [&](const Json& record) {
    const bool wrote_it = std::ranges::any_of(record["writes"].items(),
                                              [&](const Json& write) { return write["object"] == title; });
    const bool is_its_own =
        record["key"] == key.to_string() && own.contains(record["controller"].as_string());
    return !wrote_it && !is_its_own && record["causeObject"] != title;
  });
  return {{"object", title}, {"reconciles", Json::array(std::move(records))}, {"next", std::move(next)}};
}

}  // namespace davit::manager
