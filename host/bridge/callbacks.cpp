#include "bridge/callbacks.hpp"

#include "bridge/call.hpp"
#include "bridge/convert.hpp"

#include <davit/kind.hpp>

#include <algorithm>

namespace davit::bridge {
namespace {

using Field = cache::Object::Field;

// Returns whether it succeeded. Reading a cache that is not filled is to be expected at start-up, when
// every object of that cache is about to be announced anyway.
bool attempt(davit_call& call, std::string_view what, std::string_view subject, const auto& callback) {
  const davit_code code = invoke(call, callback);
  if (code == DAVIT_OK) return true;
  const std::string cause = call.failure();
  call.log(code == DAVIT_NOT_SYNCED ? log::Level::Debug : log::Level::Error, concat(what, " failed"),
           {{{"for", subject}, {"error", cause}}});
  return false;
}

bool passes(Instance& instance, const Trigger& trigger, const cache::Change& change) {
  if (!trigger.filter || !change.before || !change.after || change.background) return true;
  davit_call call(instance, Phase::Watching);
  std::uint32_t pass = 1;
  const bool answered = attempt(call, "a filter", change.after->name(), [&] {
    return trigger.filter(trigger.context, &call, to_abi(change.before.get()), to_abi(change.after.get()),
                          &pass);
  });
  return !answered || pass != 0;
}

void map(Instance& instance, const Trigger& trigger, const cache::Object& object, std::vector<Key>& keys) {
  if (trigger.mapping == DAVIT_MAP_SELF) {
    keys.push_back({std::string(object.ns()), std::string(object.name())});
  } else if (trigger.mapping == DAVIT_MAP_FUNCTION) {
    davit_call call(instance, Phase::Watching);
    call.mapped_keys = &keys;
    attempt(call, "a map function", object.name(),
            [&] { return trigger.map(trigger.context, &call, to_abi(&object)); });
  } else if (object.field(Field::OwnerKind) == trigger.owner_kind &&
             group_of(object.field(Field::OwnerApiVersion)) == trigger.owner_group) {
    keys.push_back({trigger.owner_cluster_scoped ? std::string() : std::string(object.ns()),
                    std::string(object.field(Field::OwnerName))});
  }
}

}  // namespace

os::Duration to_delay(std::int64_t milliseconds) {
  constexpr auto longest = std::chrono::floor<std::chrono::milliseconds>(runtime::WorkQueue::longest_delay);
  return std::clamp(std::chrono::milliseconds(milliseconds), std::chrono::milliseconds::zero(), longest);
}

runtime::Result reconcile(Instance& instance, davit_controller& controller,
                          const runtime::WorkQueue::Item& item, const os::Scope& scope) {
  davit_call call(instance, Phase::Working, scope);
  call.controller = controller.options.name;
  call.queue = &controller.running.value();
  call.key = &item.key;
  call.priority = item.priority;
  const davit_key key{to_abi(item.key.ns), to_abi(item.key.name), to_abi(item.key.part)};
  davit_outcome outcome{.struct_size = sizeof outcome};
  const davit_code code =
      invoke(call, [&] { return controller.reconcile(controller.context, &call, &key, &outcome); });

  using enum runtime::Result::Kind;
  if (code == DAVIT_OK)
    return {outcome.requeue_after_ms > 0 ? RequeueAfter : Done, to_delay(outcome.requeue_after_ms)};
  runtime::Result result{
      .kind = Error, .message = call.failure(), .panicked = (outcome.flags & DAVIT_OUTCOME_PANICKED) != 0};
  if ((outcome.flags & DAVIT_OUTCOME_RACED) != 0) result.kind = Raced;
  if ((outcome.flags & DAVIT_OUTCOME_TERMINAL) != 0) result.kind = TerminalError;
  return result;
}

void wake(Instance& instance, davit_controller& controller, const Trigger& trigger,
          const cache::Change& change) {
  if (!passes(instance, trigger, change)) return;
  std::vector<Key> keys;
  if (change.before) map(instance, trigger, *change.before, keys);
  if (change.after && change.after != change.before) map(instance, trigger, *change.after, keys);
  // Queued twice, a key could be taken in between and so run twice.
  std::ranges::sort(keys);
  keys.erase(std::unique(keys.begin(), keys.end()), keys.end());
  for (const Key& key : keys)
    controller.running->enqueue(key, change.background ? runtime::background_priority : 0);
}

std::vector<std::string> index_values(Instance& instance, const davit_index& index,
                                      const cache::Object& object) {
  std::vector<std::string> values;
  davit_call call(instance, Phase::Indexing);
  call.index_values = &values;
  if (!attempt(call, "an index function", object.name(),
               [&] { return index.function(index.context, &call, to_abi(&object)); })) {
    values.clear();
  }
  return values;
}

void collect(Instance& instance, davit_metric& metric) {
  davit_call call(instance, Phase::Watching);
  attempt(call, "a collector", metric.name(), [&] { return metric.collect(&call); });
}

admission::Verdict review(Instance& instance, const Declarations::Webhook& webhook,
                          const admission::Review& request, const os::Scope& scope) {
  admission::Verdict verdict;
  davit_call call(instance, Phase::Working, scope);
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

std::string convert(Instance& instance, const Declarations::Conversion& conversion,
                    const admission::Conversion& request, const os::Scope& scope) {
  std::string result;
  davit_call call(instance, Phase::Watching, scope);
  call.converted = &result;
  const davit_code code = invoke(call, [&] {
    return conversion.convert(conversion.context, &call, to_abi(request.object),
                              to_abi(request.desired_api_version));
  });
  if (code != DAVIT_OK) throw Error(Code::Failed, call.failure());
  return result;
}

}  // namespace davit::bridge
