#include "bridge/call.hpp"
#include "bridge/convert.hpp"
#include "bridge/handles.hpp"
#include "bridge/instance.hpp"
#include "bridge/tables.hpp"

namespace davit::bridge {
namespace {

DynamicInformers::Source to_source(const davit_source& source) {
  return {copy(source.api_version), copy(source.kind), copy(source.ns)};
}

DynamicInformers& running(davit_cache_group* group) {
  std::optional<DynamicInformers>& running = required(group, "the group").running;
  if (!running) throw Error(Code::NotSynced, "nothing is watched in start and stop");
  return *running;
}

davit_code declare_group(davit_call* call, const davit_cache_spec* raw, davit_cache_group** group) noexcept {
  return guarded(call, [&] {
    Declarations& declarations = call->declaring();
    davit_cache_spec spec = read_sized(raw);
    // Each source brings its own kind. This placeholder only lets the rest of the spec be validated.
    spec.kind = {.api_version = DAVIT_STR("v1"), .kind = DAVIT_STR("Any")};
    cache::WatchSpec pattern = to_watch_spec(spec);
    required(group, "the group") = &call->instance.handles().groups.emplace_back();
    declarations.cache_groups.push_back(pattern);
    (*group)->pattern = std::move(pattern);
  });
}

davit_code keep_watching(davit_call* call, davit_cache_group* group, const davit_source* sources,
                         std::size_t count) noexcept {
  return guarded(call, [&] {
    if (!call->queue) throw Error(Code::Invalid, "only a reconcile can hold a watch");
    std::set<DynamicInformers::Source> wanted;
    for (const davit_source& source : std::span(sources, count)) wanted.insert(to_source(source));
    running(group).set_sources({call->queue, *call->key}, wanted, call->scope);
  });
}

davit_code find(davit_call* call, davit_cache_group* group, const davit_source* source,
                davit_cache** cache) noexcept {
  return guarded(call, [&] {
    static_cast<void>(call->running());
    davit_cache*& result = required(cache, "the cache");
    result =
        call->found_caches.insert(running(group).find(to_source(required(source, "the source")), call->ns))
            .first->get();
  });
}

davit_code set_field_selector(davit_call* call, davit_cache_group* group, davit_str selector) noexcept {
  return guarded(call, [&] {
    static_cast<void>(call->blocking());
    if (required(group, "the group").running)
      throw Error(Code::Invalid, "a group's field selector can be set only while the plugin starts");
    cache::WatchSpec pattern = group->pattern;
    pattern.fields = copy(selector);
    group->pattern = pattern.normalised();
  });
}

}  // namespace

constinit const davit_watches_ext watches_table{sizeof(davit_watches_ext), declare_group, keep_watching, find,
                                                set_field_selector};

}  // namespace davit::bridge
