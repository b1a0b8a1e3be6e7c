#include "bridge/failure_events.hpp"

#include "bridge/call.hpp"
#include "bridge/instance.hpp"
#include "bridge/services.hpp"

#include <davit/text.hpp>

#include <algorithm>
#include <string>
#include <utility>

namespace davit::bridge {
namespace {

// A repeated Event is patched, so both verbs are needed.
bool may_record_events(const Instance& instance, std::string_view ns) {
  const RbacRules& rbac = instance.declarations().rbac;
  return rbac.allows({"create", "", "events", std::string(ns)}) &&
         rbac.allows({"patch", "", "events", std::string(ns)});
}

// An owner often reports for all that it controls, as a pool does for its members.
bool has_plugin_warned(Instance& instance, const json::Object& object) {
  const os::Instant now = os::Clock::now();
  return std::ranges::any_of(instance.handles().controllers, [&](davit_controller& controller) {
    const controller::RecentWarnings& warnings = controller.running->own_warnings();
    return warnings.may_include(object.uid(), now) || warnings.may_include(object.owner_uid(), now);
  });
}

// An error can quote the object, and more people may read Events than Secrets.
std::string failure_message(const json::Object& object, std::string_view error) {
  const bool is_secret = object.field(json::Object::Field::Kind) == "Secret";
  return concat("The reconcile keeps failing: ", is_secret ? "`davit status` shows the error" : error);
}

}  // namespace

Json reference_to(const json::Object& object) {
  Json reference{{"apiVersion", object.field(json::Object::Field::ApiVersion)},
                 {"kind", object.field(json::Object::Field::Kind)},
                 {"name", object.name()},
                 {"uid", object.uid()},
                 {"resourceVersion", object.version()}};
  if (!object.ns().empty()) reference.set("namespace", object.ns());
  return reference;
}

void note_own_warning(const davit_call& call, const json::Object& object) {
  if (!call.queue) return;
  const os::Instant now = os::Clock::now();
  call.queue->own_warnings().add(object.uid(), now);
  if (call.key_object) call.queue->own_warnings().add(call.key_object->uid(), now);
}

std::function<void()> failure_event(const davit_call& call, std::string_view error) {
  Instance& instance = call.instance;
  if (instance.services().is_plan() || !call.key_object || has_plugin_warned(instance, *call.key_object) ||
      !may_record_events(instance, call.key_object->ns())) {
    return {};
  }
  client::EventInput event{.object = reference_to(*call.key_object),
                           .source = call.actor(),
                           .warning = true,
                           .reason = "ReconcileFailed",
                           .message = failure_message(*call.key_object, error)};
  return [&instance, event = std::move(event)] { instance.unchecked_client().record_event(event); };
}

}  // namespace davit::bridge
