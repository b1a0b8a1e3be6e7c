#include "bridge/call.hpp"
#include "bridge/convert.hpp"
#include "bridge/handles.hpp"
#include "bridge/instance.hpp"
#include "bridge/tables.hpp"

#include <davit/kind.hpp>
#include <davit/names.hpp>

void davit_cache::open(davit::cache::InformerFactory& informers,
                       const davit::cache::NamespaceScope& namespaces) {
  view.emplace(informers, spec, cluster_scoped ? davit::cache::NamespaceScope() : namespaces);
}

namespace davit::bridge {

cache::WatchSpec to_watch_spec(const davit_cache_spec& spec) {
  cache::WatchSpec watch{.api_version = copy(spec.kind.api_version),
                         .kind = copy(spec.kind.kind),
                         .ns = spec.kind.cluster_scoped != 0 ? std::string() : copy(spec.ns),
                         .labels = copy(spec.label_selector),
                         .fields = copy(spec.field_selector),
                         .metadata_only = spec.metadata_only != 0};
  for (const davit_str path : std::span(spec.keep, spec.keep_count)) watch.keep.push_back(copy(path));
  if (!watch.ns.empty() && !is_dns_label(watch.ns)) {
    throw Error(Code::Invalid, concat(quote(watch.ns), " is not a valid namespace"));
  }
  return watch.normalised();
}

namespace {

const cache::MultiNamespaceCache& view_of(const davit_call& call, davit_cache* cache) {
  static_cast<void>(call.running());
  return required(cache, "the cache").view.value();
}

davit_objects return_from_cache(davit_call& call, const davit_cache* cache,
                                std::vector<json::ObjectPtr> objects) {
  call.sources.note_cache(*cache, objects);
  return call.return_borrowed(std::move(objects));
}

davit_code declare(davit_call* call, const davit_cache_spec* raw, davit_cache** cache) noexcept {
  return guarded(call, [&] {
    Declarations& declarations = call->declaring();
    const davit_cache_spec spec = read_sized(raw);
    const bool cluster_scoped = spec.kind.cluster_scoped != 0;
    cache::WatchSpec watch = to_watch_spec(spec);

    const RbacRules::Target target{std::string(group_of(watch.api_version)), copy(spec.kind.plural),
                                   cluster_scoped, watch.ns};
    for (const std::string_view verb : {"get", "list", "watch"}) declarations.rbac.declare(target, verb);
    davit_cache*& handle = required(cache, "the cache");
    declarations.caches.push_back(
        {std::move(watch), cluster_scoped, concat(target.resource, ".", target.group)});
    handle = &call->instance.handles().caches.emplace_back(declarations.caches.back());
  });
}

davit_code declare_index(davit_call* call, davit_cache* cache, davit_index_fn function, void* context,
                         davit_index** index) noexcept {
  return guarded(call, [&] {
    static_cast<void>(call->declaring());
    required(cache, "the cache");
    required(function, "the index function");
    required(index, "the index");
    davit_index& declared = call->instance.handles().indexes.emplace_back();
    declared.cache = cache;
    declared.function = function;
    declared.context = context;
    *index = &declared;
  });
}

davit_code emit(davit_call* call, davit_str value) noexcept {
  return guarded(call, [&] {
    if (!call->index_values) throw Error(Code::Invalid, "only an index function can emit values");
    call->index_values->push_back(copy(value));
  });
}

davit_code get(davit_call* call, davit_cache* cache, davit_str ns, davit_str name,
               const davit_object** object) noexcept {
  return guarded(call, [&] {
    const cache::MultiNamespaceCache& source = view_of(*call, cache);
    const davit_object*& result = required(object, "the object");
    json::ObjectPtr found = source.get({cache->cluster_scoped ? std::string_view() : view(ns), view(name)});
    call->sources.note_cache(*cache, {&found, 1});
    result = to_abi(found.detach());
  });
}

davit_code list(davit_call* call, davit_cache* cache, davit_str ns, davit_objects* objects) noexcept {
  return guarded(call, [&] {
    required(objects, "the result") =
        return_from_cache(*call, cache, view_of(*call, cache).list(view(ns), call->ns));
  });
}

davit_code owned_by(davit_call* call, davit_cache* cache, davit_str uid, davit_objects* objects) noexcept {
  return guarded(call, [&] {
    required(objects, "the result") =
        return_from_cache(*call, cache, view_of(*call, cache).owned_by(view(uid), call->ns));
  });
}

davit_code lookup(davit_call* call, davit_index* index, davit_str value, davit_objects* objects) noexcept {
  return guarded(call, [&] {
    static_cast<void>(call->running());
    if (!required(index, "the index").index)
      throw Error(Code::NotSynced, "indexes do not exist in start and stop");
    required(objects, "the result") =
        return_from_cache(*call, index->cache, index->index->lookup(view(value), call->ns));
  });
}

}  // namespace

constinit const davit_cache_ext cache_table{
    sizeof(davit_cache_ext), declare, declare_index, emit, get, list, owned_by, lookup};

}  // namespace davit::bridge
