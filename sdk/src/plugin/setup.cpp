#include <davit/setup.hpp>

#include "boundary.hpp"

#include <davit/text.hpp>

#include <algorithm>
#include <utility>

namespace davit {
namespace {

using detail::all_to_abi;
using detail::check;
using detail::from_abi;
using detail::guarded;
using detail::tables;
using detail::to_abi;

struct TriggerFunctions {
  Mapper mapper;
  Filter filter;
};

davit_code run_reconciler(void* context, davit_call* call, const davit_key* raw,
                          davit_outcome* outcome) noexcept {
  try {
    const detail::KeptObjects kept;
    Context ctx(call);
    const Key key{std::string(from_abi(raw->ns)), std::string(from_abi(raw->name)),
                  std::string(from_abi(raw->part))};
    const Result result = (*static_cast<Reconciler*>(context))(ctx, key);
    outcome->requeue_after_ms = result.requeue_after.count();
    if (result.terminal) outcome->flags = DAVIT_OUTCOME_TERMINAL;
    return result.error ? tables().host->fail(call, DAVIT_FAILED, to_abi(*result.error)) : DAVIT_OK;
  } catch (const Error& error) {
    if (error.is_conflict()) outcome->flags = DAVIT_OUTCOME_RACED;
    return detail::report_exception(call);
  } catch (...) {
    outcome->flags = DAVIT_OUTCOME_PANICKED;
    return detail::report_exception(call);
  }
}

davit_code run_mapper(void* context, davit_call* call, const davit_object* object) noexcept {
  return guarded(call, [&] {
    for (const Key& key :
         static_cast<TriggerFunctions*>(context)->mapper(Context(call), Object::retain(object))) {
      const davit_key raw = detail::key_to_abi(key);
      check(call, tables().controller[&davit_controller_ext::emit](call, &raw));
    }
  });
}

davit_code run_filter(void* context, davit_call* call, const davit_object* before, const davit_object* after,
                      std::uint32_t* pass) noexcept {
  return guarded(call, [&] {
    *pass = static_cast<TriggerFunctions*>(context)->filter(Object::retain(before), Object::retain(after));
  });
}

davit_code run_indexer(void* context, davit_call* call, const davit_object* object) noexcept {
  return guarded(call, [&] {
    for (const std::string& value : (*static_cast<Indexer*>(context))(Object::retain(object))) {
      check(call, tables().cache[&davit_cache_ext::emit](call, to_abi(value)));
    }
  });
}

davit_code run_collector(void* context, davit_call* call, davit_metric* metric) noexcept {
  return guarded(call, [&] { (*static_cast<Collector*>(context))(Context(call), Metric{metric}); });
}

davit_cache_spec cache_spec(const Kind& kind, const WatchOptions& options,
                            const std::vector<davit_str>& keep) {
  return {.struct_size = sizeof(davit_cache_spec),
          .metadata_only = options.metadata_only,
          .kind = to_abi(kind),
          .ns = to_abi(options.ns),
          .label_selector = to_abi(options.labels),
          .field_selector = to_abi(options.fields),
          .keep = keep.data(),
          .keep_count = keep.size()};
}

Json referenced_schema(std::string_view name, Pairs schemas) {
  const auto* const found = std::ranges::find(schemas, name, &Pairs::value_type::first);
  if (found == schemas.end()) throw Error(Code::Invalid, concat("nothing is given for $ref: ", quote(name)));
  return Json::parse(found->second);
}

Json resolve_references(const Json& node, Pairs schemas) {
  if (node.empty()) return node;
  const bool refers = node["$ref"].is_string();
  Json resolved = refers ? referenced_schema(node["$ref"].as_string(), schemas) : Json();
  for (const Json& item : node.items()) resolved.push(resolve_references(item, schemas));
  for (const auto& [key, value] : node.members()) {
    if (!refers || key != "$ref") resolved.set(key, resolve_references(value, schemas));
  }
  return resolved;
}

}  // namespace

ControllerSetup& ControllerSetup::reconciles(Cache cache, Filter filter) {
  return add({.mapping = DAVIT_MAP_SELF, .cache = cache.raw}, {}, std::move(filter));
}

ControllerSetup& ControllerSetup::owns(Cache cache, const Kind& owner, Filter filter) {
  return add({.mapping = DAVIT_MAP_OWNER, .cache = cache.raw, .owner = to_abi(owner)}, {}, std::move(filter));
}

ControllerSetup& ControllerSetup::watches(Cache cache, Mapper mapper, Filter filter) {
  return add({.mapping = DAVIT_MAP_FUNCTION, .cache = cache.raw}, std::move(mapper), std::move(filter));
}

ControllerSetup& ControllerSetup::owns(CacheGroup group, const Kind& owner, Filter filter) {
  return add({.mapping = DAVIT_MAP_OWNER, .group = group.raw, .owner = to_abi(owner)}, {}, std::move(filter));
}

ControllerSetup& ControllerSetup::watches(CacheGroup group, Mapper mapper, Filter filter) {
  return add({.mapping = DAVIT_MAP_FUNCTION, .group = group.raw}, std::move(mapper), std::move(filter));
}

ControllerSetup& ControllerSetup::reads(Cache cache) {
  return add({.mapping = DAVIT_MAP_NOTHING, .cache = cache.raw}, {}, {});
}

ControllerSetup& ControllerSetup::add(davit_trigger trigger, Mapper mapper, Filter filter) {
  trigger.struct_size = sizeof trigger;
  if (mapper) trigger.map = run_mapper;
  if (filter) trigger.filter = run_filter;
  trigger.context = instance_.keep(TriggerFunctions{std::move(mapper), std::move(filter)});
  check(call_, tables().controller[&davit_controller_ext::add_trigger](call_, controller_.raw, &trigger));
  return *this;
}

Setup::Setup(detail::Instance& instance, davit_call* call, Json config)
    : instance_(instance), call_(call), config_(std::move(config)) {}

Cache Setup::watch(const Kind& kind, const WatchOptions& options) {
  const auto keep = all_to_abi(options.keep);
  const davit_cache_spec spec = cache_spec(kind, options, keep);
  Cache cache;
  check(call_, tables().cache[&davit_cache_ext::declare](call_, &spec, &cache.raw));
  return cache;
}

CacheGroup Setup::watch_at_run_time(const WatchOptions& options) {
  const auto keep = all_to_abi(options.keep);
  const davit_cache_spec spec = cache_spec({}, options, keep);
  CacheGroup group;
  check(call_, tables().watches[&davit_watches_ext::declare_group](call_, &spec, &group.raw));
  return group;
}

Index Setup::index(Cache cache, Indexer indexer) {
  Index index;
  check(call_, tables().cache[&davit_cache_ext::declare_index](
                   call_, cache.raw, run_indexer, instance_.keep(std::move(indexer)), &index.raw));
  return index;
}

ControllerSetup Setup::controller(std::string_view name, Reconciler reconciler,
                                  const ControllerOptions& options) {
  const davit_controller_spec spec{.struct_size = sizeof spec,
                                   .without_leadership = options.without_leadership,
                                   .name = to_abi(name),
                                   .workers = options.workers,
                                   .timeout_ms = options.timeout.count(),
                                   .first_retry_ms = options.first_retry.count(),
                                   .longest_retry_ms = options.longest_retry.count(),
                                   .context = instance_.keep(std::move(reconciler)),
                                   .reconcile = run_reconciler};
  Controller controller;
  check(call_, tables().controller[&davit_controller_ext::declare](call_, &spec, &controller.raw));
  return {instance_, call_, controller};
}

void Setup::allow(const Kind& kind, std::initializer_list<std::string_view> verbs) {
  allow(kind, {}, verbs);
}

void Setup::allow(const Kind& kind, std::string_view subresource,
                  std::initializer_list<std::string_view> verbs) {
  allow_optionally({}, kind, subresource, verbs);
}

void Setup::allow_optionally(std::string_view role, const Kind& kind, std::string_view subresource,
                             std::initializer_list<std::string_view> verbs) {
  const auto converted = all_to_abi(verbs);
  const davit_right right{sizeof right,     to_abi(kind),     to_abi(subresource),
                          converted.data(), converted.size(), to_abi(role)};
  check(call_, tables().api[&davit_api_ext::declare_right](call_, &right));
}

void Setup::allow_in([[maybe_unused]] std::string_view ns, [[maybe_unused]] const Kind& kind,
                     [[maybe_unused]] std::initializer_list<std::string_view> verbs) {
  detail::require_abi_minor(1, "an RBAC rule for one namespace");
#if DAVIT_ABI_MINOR >= 1
  const auto converted = all_to_abi(verbs);
  const davit_right right{.struct_size = sizeof right,
                          .kind = to_abi(kind),
                          .verbs = converted.data(),
                          .verb_count = converted.size(),
                          .ns = to_abi(ns)};
  check(call_, tables().api[&davit_api_ext::declare_right](call_, &right));
#endif
}

void Setup::records_events() {
  check(call_, tables().events[&davit_events_ext::declare](call_));
}

void Setup::supports_plans() {
  // A host that lacks the extension makes no plans, and can still run the plugin.
  if (const auto declare_support = tables().plan.find(&davit_plan_ext::declare_support))
    check(call_, declare_support(call_));
}

Json Setup::read_yaml(std::string_view yaml, Pairs references) const {
  const Json documents = Context(call_).parse_yaml(yaml, "YAML in the plugin");
  if (documents.size() != 1)
    throw Error(Code::Invalid, concat("expected one YAML document, found ", documents.size()));
  return resolve_references(documents.item(0), references);
}

void Setup::crd(const Json& definition) {
  check(call_, tables().api[&davit_api_ext::declare_crd](call_, to_abi(definition.dump())));
}

Metric Setup::counter(const MetricOptions& options) {
  return declare({.type = DAVIT_METRIC_COUNTER}, options);
}

void Setup::counter(const MetricOptions& options, Collector collect) {
  declare(
      {.type = DAVIT_METRIC_COUNTER, .context = instance_.keep(std::move(collect)), .collect = run_collector},
      options);
}

Metric Setup::gauge(const MetricOptions& options) {
  return declare({.type = DAVIT_METRIC_GAUGE}, options);
}

void Setup::gauge(const MetricOptions& options, Collector collect) {
  declare(
      {.type = DAVIT_METRIC_GAUGE, .context = instance_.keep(std::move(collect)), .collect = run_collector},
      options);
}

Metric Setup::histogram(const MetricOptions& options, const std::vector<double>& buckets) {
  return declare({.type = DAVIT_METRIC_HISTOGRAM, .buckets = buckets.data(), .bucket_count = buckets.size()},
                 options);
}

Metric Setup::declare(davit_metric_spec spec, const MetricOptions& options) {
  const auto labels = all_to_abi(options.labels);
  spec.struct_size = sizeof spec;
  spec.name = to_abi(options.name);
  spec.help = to_abi(options.help);
  spec.labels = labels.data();
  spec.label_count = labels.size();
  Metric metric;
  check(call_, tables().metrics[&davit_metrics_ext::declare](call_, &spec, &metric.raw));
  return metric;
}

void Setup::on_start(std::function<void(Context&)> action) {
  instance_.on_start.push_back(std::move(action));
}

void Setup::on_leading(std::function<void(Context&)> action) {
  detail::require_abi_minor(1, "on_leading");
  [[maybe_unused]] auto* const kept = instance_.keep(std::move(action));
#if DAVIT_ABI_MINOR >= 1
  const auto run = [](void* context, davit_call* call) {
    Context ctx(call);
    return guarded(call, [&] { (*static_cast<std::function<void(Context&)>*>(context))(ctx); });
  };
  check(call_, tables().controller[&davit_controller_ext::on_leading](call_, kept, run));
#endif
}

void Setup::on_stop(std::function<void(Context&)> action) {
  instance_.on_stop.push_back(std::move(action));
}

}  // namespace davit
