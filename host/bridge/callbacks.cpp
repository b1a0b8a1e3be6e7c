#include "bridge/callbacks.hpp"

#include "bridge/call.hpp"
#include "bridge/convert.hpp"
#include "bridge/failure_events.hpp"
#include "bridge/instance.hpp"
#include "bridge/services.hpp"
#include "crash/crash_history.hpp"

#include <davit/kind.hpp>

#include <algorithm>
#include <charconv>

namespace davit::bridge {
namespace {

using Field = json::Object::Field;

// Runs a callback and logs its failure. NotSynced is logged only at debug level, since it is normal during
// start-up.
davit_code attempt(davit_call& call, std::string_view subject, const auto& callback) {
  const davit_code code = invoke(call, callback);
  if (code == DAVIT_OK) return code;
  const std::string cause = call.failure();
  call.log(code == DAVIT_NOT_SYNCED ? log::Level::Debug : log::Level::Error, concat(call.callback, " failed"),
           {{{"for", subject}, {"error", cause}}});
  return code;
}

bool passes(Instance& instance, const Trigger& trigger, const cache::Change& change) {
  if (!trigger.filter || !change.before || !change.after || change.background) return true;
  davit_call call(instance, "a filter", Phase::Watching);
  std::uint32_t pass = 1;
  const davit_code code = attempt(call, change.after->name(), [&] {
    return trigger.filter(trigger.context, &call, to_abi(change.before.get()), to_abi(change.after.get()),
                          &pass);
  });
  return code != DAVIT_OK || pass != 0;
}

// Adds the keys for `object` to `keys`. Returns false if the mapper must run again later, because it read a
// cache that has not synced.
bool map(Instance& instance, const Trigger& trigger, const json::Object& object, std::vector<Key>& keys) {
  if (trigger.mapping == DAVIT_MAP_SELF) {
    keys.push_back({std::string(object.ns()), std::string(object.name())});
  } else if (trigger.mapping == DAVIT_MAP_FUNCTION) {
    davit_call call(instance, "a map function", Phase::Watching);
    call.ns = object.ns();
    call.mapped_keys = &keys;
    const auto callback = [&] { return trigger.map(trigger.context, &call, to_abi(&object)); };
    return attempt(call, object.name(), callback) != DAVIT_NOT_SYNCED;
  } else if (object.field(Field::OwnerKind) == trigger.owner_kind &&
             group_of(object.field(Field::OwnerApiVersion)) == trigger.owner_group) {
    keys.push_back({trigger.owner_cluster_scoped ? std::string() : std::string(object.ns()),
                    std::string(object.field(Field::OwnerName))});
  }
  return true;
}

controller::Result run(davit_call& call, const davit_controller& controller) {
  const davit_key key{to_abi(call.key->ns), to_abi(call.key->name), to_abi(call.key->part)};
  davit_outcome outcome{.struct_size = sizeof outcome};
  const davit_code code =
      invoke(call, [&] { return controller.reconcile(controller.context, &call, &key, &outcome); });

  using enum controller::Result::Kind;
  if (code == DAVIT_OK)
    return {outcome.requeue_after_ms > 0 ? RequeueAfter : Done, to_delay(outcome.requeue_after_ms)};
  controller::Result result{
      .kind = Error, .message = call.failure(), .panicked = (outcome.flags & DAVIT_OUTCOME_PANICKED) != 0};
  if ((outcome.flags & DAVIT_OUTCOME_RACED) != 0) result.kind = Conflict;
  if ((outcome.flags & DAVIT_OUTCOME_TERMINAL) != 0) result.kind = TerminalError;
  return result;
}

controller::Result run_unless_quarantined(davit_call& call, const davit_controller& controller,
                                          const controller::Cause& cause) {
  crash::CrashHistory& crashes = call.instance.services().crashes;
  const crash::CrashHistory::CrashKey subject{call.instance.fingerprint(), controller.options.name,
                                              *call.key};
  // If the key names no cached object, any watch event that enqueues it counts as a change of its object.
  const bool changed = call.object_version.empty() && cause.is_fresh_change();
  if (!changed && crashes.is_key_quarantined(subject, call.object_version)) {
    return {.kind = controller::Result::Kind::TerminalError,
            .message =
                "the key is quarantined for crashing the host, until the object, the plugin or its config "
                "changes"};
  }
  controller::Result result = run(call, controller);
  // A cancelled reconcile has not shown that the key no longer crashes.
  if (!call.scope.cancelled()) crashes.clear_key(subject);
  return result;
}

controller::Cause cause_of(const cache::Change& change) {
  using enum controller::Cause::Kind;
  const json::Object& object = change.after ? *change.after : *change.before;
  controller::Cause cause{Changed,
                          controller::object_title(object.field(Field::Kind), object.ns(), object.name())};
  if (!change.before) cause.kind = Created;
  if (!change.after) cause.kind = Deleted;
  if (change.background) {
    cause.kind = Listed;
    // Recency is only a hint, so it stays 0 if the resourceVersion is not a number.
    std::from_chars(object.version().begin(), object.version().end(), cause.recency);
  }
  return cause;
}

// Returns false if the mapper must run again later. See `map`.
bool enqueue_keys(Instance& instance, davit_controller& controller, const Trigger& trigger,
                  const cache::Change& change) {
  std::vector<Key> keys;
  bool complete = !change.before || map(instance, trigger, *change.before, keys);
  if (change.after && change.after != change.before)
    complete = map(instance, trigger, *change.after, keys) && complete;
  // Remove duplicates, because a worker could take the key between two `enqueue` calls and so run it twice.
  std::ranges::sort(keys);
  keys.erase(std::unique(keys.begin(), keys.end()), keys.end());
  const std::int32_t priority = change.background ? controller::background_priority : 0;
  for (const Key& key : keys) controller.running->enqueue(key, priority, {}, cause_of(change));
  return complete;
}

}  // namespace

os::Duration to_delay(std::int64_t milliseconds) {
  constexpr auto longest =
      std::chrono::floor<std::chrono::milliseconds>(controller::WorkQueue::longest_delay);
  return std::clamp(std::chrono::milliseconds(milliseconds), std::chrono::milliseconds::zero(), longest);
}

controller::Result reconcile(Instance& instance, davit_controller& controller,
                             const controller::WorkQueue::Item& item, const os::CancelScope& scope) {
  const Services& services = instance.services();
  if (auto reason = controller.gate.defer_if_closed(item.key)) {
    controller::Result result{.kind = controller::Result::Kind::Conflict, .message = std::move(*reason)};
    services.history.record(controller.options.name, item, {}, result, {}, 0);
    return result;
  }
  // A plan has no leader election, and starts no controller that could wait for the actions.
  if (services.is_plan() && controller.needs_leadership) {
    if (const auto failure = instance.handles().on_leading.run(instance, scope))
      return {.kind = controller::Result::Kind::Error, .message = "an on_leading action failed: " + *failure};
  }
  const os::Instant began = os::Clock::now();
  const json::ObjectPtr object = controller.object_of(item.key);
  davit_call call(instance, "a reconcile", Phase::Working, scope);
  call.controller = controller.options.name;
  call.queue = &controller.running.value();
  call.key = &item.key;
  call.ns = item.key.ns;
  call.key_object = object;
  call.object_version = object ? object->version() : "";
  call.priority = item.priority;
  call.needs_details_of_effects = call.queue->loop_detector().begin(item.key);

  controller::Result result =
      services.crashes.empty() ? run(call, controller) : run_unless_quarantined(call, controller, item.cause);
  result.pause = call.queue->note_effects(item.key, object ? object->generation() : 0, call.effects);
  if (result.is_error()) result.record_warning = failure_event(call, result.message);
  services.history.record(controller.options.name, item, os::Clock::now() - began, result, call.writes,
                          call.write_count);
  return result;
}

void enqueue_for_change(Instance& instance, davit_controller& controller, const Trigger& trigger,
                        const cache::Change& change) {
  if (passes(instance, trigger, change) && !enqueue_keys(instance, controller, trigger, change))
    trigger.deferred->add(change);
}

void retry_mappers(Instance& instance, davit_controller& controller) {
  for (const Trigger& trigger : controller.triggers) {
    trigger.deferred->retry(
        [&](const cache::Change& change) { return enqueue_keys(instance, controller, trigger, change); });
  }
}

std::vector<std::string> index_values(Instance& instance, const davit_index& index,
                                      const json::Object& object) {
  std::vector<std::string> values;
  davit_call call(instance, "an index function", Phase::Indexing);
  call.index_values = &values;
  const auto callback = [&] { return index.function(index.context, &call, to_abi(&object)); };
  if (attempt(call, object.name(), callback) != DAVIT_OK) values.clear();
  return values;
}

void collect(Instance& instance, davit_metric& metric) {
  davit_call call(instance, "a collector", Phase::Watching);
  attempt(call, metric.name(), [&] { return metric.collect(&call); });
}

webhook::Verdict review(Instance& instance, const Handles::Webhook& webhook, const webhook::Review& request,
                        const os::CancelScope& scope) {
  webhook::Verdict verdict;
  davit_call call(instance, "an admission request", Phase::Working, scope);
  call.ns = request.ns;
  call.dry_run = request.dry_run;
  call.verdict = &verdict;
  const davit_review raw{.struct_size = sizeof raw,
                         .dry_run = request.dry_run,
                         .operation = to_abi(request.operation),
                         .ns = to_abi(request.ns),
                         .name = to_abi(request.name),
                         .subresource = to_abi(request.subresource),
                         .request = to_abi(request.request),
                         .object = to_abi(request.object),
                         .old_object = to_abi(request.old_object)};
  if (invoke(call, [&] { return webhook.review(webhook.context, &call, &raw); }) != DAVIT_OK) {
    throw Error(Code::Failed, call.failure());
  }
  // A plugin that gave up at its deadline has not really decided.
  scope.check();
  return verdict;
}

std::string convert(Instance& instance, const Handles::Conversion& conversion,
                    const webhook::Conversion& request, const os::CancelScope& scope) {
  std::string result;
  davit_call call(instance, "a conversion", Phase::Watching, scope);
  call.converted = &result;
  const davit_code code = invoke(call, [&] {
    return conversion.convert(conversion.context, &call, to_abi(request.object),
                              to_abi(request.desired_api_version));
  });
  if (code != DAVIT_OK) throw Error(Code::Failed, call.failure());
  return result;
}

}  // namespace davit::bridge
