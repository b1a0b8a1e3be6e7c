// Context's reads of caches, and its run-time watches.

#include <davit/context.hpp>

#include "boundary.hpp"

#include <algorithm>

namespace davit {
namespace {

using detail::check;
using detail::tables;
using detail::to_abi;

davit_source source_to_abi(const Source& source) {
  return {to_abi(source.api_version), to_abi(source.kind), to_abi(source.ns)};
}

}  // namespace

std::optional<Object> Context::get(Cache cache, const Key& key) const {
  const davit_object* object = nullptr;
  check(call_,
        tables().cache[&davit_cache_ext::get](call_, cache.raw, to_abi(key.ns), to_abi(key.name), &object));
  return detail::adopt_object(object);
}

std::vector<Object> Context::list(Cache cache, std::string_view ns) const {
  davit_objects objects{};
  check(call_, tables().cache[&davit_cache_ext::list](call_, cache.raw, to_abi(ns), &objects));
  return detail::retain_objects(objects);
}

std::vector<Object> Context::owned_by(Cache cache, const Object& owner) const {
  davit_objects borrowed{};
  check(call_, tables().cache[&davit_cache_ext::owned_by](call_, cache.raw, to_abi(owner.uid()), &borrowed));
  std::vector<Object> objects = detail::retain_objects(borrowed);
  // Anyone can write a reference to an owner in another namespace, so such objects are left out.
  if (!owner.ns().empty()) std::erase_if(objects, [&](const Object& one) { return one.ns() != owner.ns(); });
  return objects;
}

std::vector<Object> Context::lookup(Index index, std::string_view value) const {
  davit_objects objects{};
  check(call_, tables().cache[&davit_cache_ext::lookup](call_, index.raw, to_abi(value), &objects));
  return detail::retain_objects(objects);
}

void Context::keep_watching(CacheGroup group, const std::vector<Source>& sources) {
  std::vector<davit_source> converted(sources.size());
  std::ranges::transform(sources, converted.begin(), source_to_abi);
  check(call_, tables().watches[&davit_watches_ext::keep_watching](call_, group.raw, converted.data(),
                                                                   converted.size()));
}

Watched Context::watched(CacheGroup group, const Source& source) const {
  const davit_source raw = source_to_abi(source);
  Cache cache;
  const davit_code code = tables().watches[&davit_watches_ext::find](call_, group.raw, &raw, &cache.raw);
  if (code == DAVIT_OK) return {.cache = cache};
  return {.problem = detail::error_of(call_, code)};
}

void Context::set_field_selector([[maybe_unused]] CacheGroup group,
                                 [[maybe_unused]] std::string_view selector) {
  detail::require_abi_minor(1, "setting a field selector at start");
#if DAVIT_ABI_MINOR >= 1
  check(call_, tables().watches[&davit_watches_ext::set_field_selector](call_, group.raw, to_abi(selector)));
#endif
}

}  // namespace davit
