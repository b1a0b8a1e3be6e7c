#include "bridge/call.hpp"
#include "bridge/callbacks.hpp"
#include "bridge/convert.hpp"
#include "bridge/handles.hpp"
#include "bridge/instance.hpp"
#include "bridge/plan_observer.hpp"
#include "bridge/services.hpp"
#include "bridge/tables.hpp"

#include <davit/kind.hpp>
#include <davit/names.hpp>

#include <algorithm>

davit::json::ObjectPtr davit_controller::object_of(const davit::Key& key) const {
  for (const davit::bridge::Trigger& trigger : triggers) {
    if (trigger.mapping != DAVIT_MAP_SELF || !trigger.cache || !trigger.cache->view->covers(key.ns)) continue;
    if (auto object = trigger.cache->view->get({key.ns, key.name})) return object;
  }
  return nullptr;
}

bool davit_controller::uses_crd(std::string_view name) const {
  return std::ranges::any_of(triggers, [&](const davit::bridge::Trigger& trigger) {
    return trigger.cache && trigger.cache->resource == name;
  });
}

namespace davit::bridge {
namespace {

constexpr std::uint32_t max_workers = 1000;

davit_code declare(davit_call* call, const davit_controller_spec* raw,
                   davit_controller** controller) noexcept {
  return guarded(call, [&] {
    Declarations& declarations = call->declaring();
    const davit_controller_spec spec = read_sized(raw);
    const std::string name = copy(spec.name);
    if (name.empty() || !is_label_value(name)) {
      throw Error(
          Code::Invalid,
          concat(quote(name), " is not a valid controller name: use up to 63 letters, digits and .-_"));
    }
    if (spec.workers > max_workers) {
      throw Error(Code::Invalid, concat("controller ", name, " may have at most ", max_workers, " workers"));
    }
    required(spec.reconcile, "the reconcile function");
    required(controller, "the controller");

    Declarations::Controller& declared = declarations.controllers.emplace_back();
    declared.options.name = name;
    declared.options.workers = std::max(spec.workers, 1U);
    if (spec.timeout_ms > 0) declared.options.timeout = to_delay(spec.timeout_ms);
    if (spec.first_retry_ms > 0) declared.options.retries.first = to_delay(spec.first_retry_ms);
    if (spec.longest_retry_ms > 0) declared.options.retries.longest = to_delay(spec.longest_retry_ms);
    declared.needs_leadership = spec.without_leadership == 0;
    davit_controller& handle = call->instance.handles().controllers.emplace_back(declared);
    handle.context = spec.context;
    handle.reconcile = spec.reconcile;
    *controller = &handle;
  });
}

davit_code add_trigger(davit_call* call, davit_controller* controller, const davit_trigger* raw) noexcept {
  return guarded(call, [&] {
    static_cast<void>(call->declaring());
    const davit_trigger trigger = read_sized(raw);
    if (trigger.mapping < DAVIT_MAP_SELF || trigger.mapping > DAVIT_MAP_NOTHING) {
      throw Error(Code::Invalid, "the trigger's mapping is unknown");
    }
    if (trigger.mapping == DAVIT_MAP_FUNCTION) required(trigger.map, "the map function");
    if (trigger.mapping == DAVIT_MAP_OWNER && trigger.owner.kind.len == 0) {
      throw Error(Code::Invalid, "the trigger does not name its owner's kind");
    }
    if (!trigger.cache == !trigger.group) throw Error(Code::Invalid, "a trigger needs a cache or a group");
    required(controller, "the controller")
        .triggers.push_back({.cache = trigger.cache,
                             .group = trigger.group,
                             .mapping = trigger.mapping,
                             .owner_group = std::string(group_of(view(trigger.owner.api_version))),
                             .owner_kind = copy(trigger.owner.kind),
                             .owner_cluster_scoped = trigger.owner.cluster_scoped != 0,
                             .context = trigger.context,
                             .map = trigger.map,
                             .filter = trigger.filter});
  });
}

davit_code emit(davit_call* call, const davit_key* key) noexcept {
  return guarded(call, [&] {
    if (!call->mapped_keys) throw Error(Code::Invalid, "only a map function can emit keys");
    call->mapped_keys->push_back(to_key(key));
  });
}

davit_code enqueue(davit_call* call, davit_controller* controller, const davit_key* key,
                   std::int64_t delay_ms, std::int32_t priority) noexcept {
  return guarded(call, [&] {
    const Services& services = call->running();
    controller::Controller& queue = required(controller, "the controller").running.value();
    if (delay_ms > 0 && services.is_plan())
      return services.plan->note_timer(controller->options.name, to_key(key), to_delay(delay_ms));
    queue.enqueue(to_key(key), priority, to_delay(delay_ms));
  });
}

davit_code on_leading(davit_call* call, void* context, LeadingActions::Function action) noexcept {
  return guarded(call, [&] {
    Declarations& declarations = call->declaring();
    required(action, "the action");
    call->instance.handles().on_leading.add(context, action);
    declarations.acts_on_leading = true;
  });
}

}  // namespace

constinit const davit_controller_ext controller_table{
    sizeof(davit_controller_ext), declare, add_trigger, emit, enqueue, on_leading};

}  // namespace davit::bridge
