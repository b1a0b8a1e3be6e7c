#include "manager/why_report.hpp"

#include "api/discovery.hpp"
#include "bridge/services.hpp"
#include "cache/informer_factory.hpp"
#include "controller/reconcile_history.hpp"
#include "manager/plugin_manager.hpp"
#include "manager/status_report.hpp"

#include <davit/kind.hpp>
#include <davit/text.hpp>
#include <davit/time.hpp>

#include <algorithm>
#include <set>

namespace davit::manager {
namespace {

using bridge::Instance;
using bridge::Services;
using bridge::Trigger;
using State = Instance::State;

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
