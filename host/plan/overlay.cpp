#include "plan/overlay.hpp"

#include <davit/text.hpp>

#include <set>

namespace davit::plan {
namespace {

bool is_same_state(const json::ObjectPtr& a, const json::ObjectPtr& b) {
  return a && b ? a->uid() == b->uid() && a->version() == b->version() : a == b;
}

bool is_in_namespace(const api::Resource& resource, const Key& key, const cache::WatchSpec& spec) {
  return !resource.namespaced || spec.ns.empty() || spec.ns == key.ns;
}

}  // namespace

json::ObjectPtr Overlay::get(const api::Resource& resource, const Key& key, const os::CancelScope& scope) {
  std::unique_lock lock(mutex_);
  json::ObjectPtr read;
  if (!objects_of(resource).contains(key) && kinds_.is_installed(resource)) {
    lock.unlock();
    read = source_.get(resource, key.ns, key.name, {}, scope);
    lock.lock();
  }
  return kinds_.convert(remember(resource, key, read), resource.api_version());
}

std::vector<json::ObjectPtr> Overlay::list(const api::Resource& resource, const cache::WatchSpec& spec,
                                           const os::CancelScope& scope) {
  std::vector<json::ObjectPtr> listed;
  if (kinds_.is_installed(resource)) listed = source_.list(resource, spec, scope);

  const std::scoped_lock lock(mutex_);
  for (const json::ObjectPtr& object : listed)
    remember(resource, {std::string(object->ns()), std::string(object->name())}, object);
  // The API server has already applied the selectors to its own objects, and knows fields that `matcher` may
  // not.
  const std::set<json::ObjectPtr> selected(listed.begin(), listed.end());
  const cache::SelectorMatcher matcher(spec);
  std::vector<json::ObjectPtr> found;
  for (const auto& [key, object] : objects_of(resource)) {
    if (!object || !is_in_namespace(resource, key, spec)) continue;
    json::ObjectPtr converted = kinds_.convert(object, resource.api_version());
    if (selected.contains(object) || matcher.includes(*converted)) found.push_back(std::move(converted));
  }
  return found;
}

std::vector<json::ObjectPtr> Overlay::known_objects() {
  const std::scoped_lock lock(mutex_);
  std::vector<json::ObjectPtr> known;
  for (const auto& [kind, objects] : objects_) {
    for (const auto& [key, object] : objects) {
      if (object) known.push_back(object);
    }
  }
  return known;
}

void Overlay::assume(const api::Resource& resource, const Key& key, const json::ObjectPtr& object) {
  const std::scoped_lock lock(mutex_);
  remember(resource, key, object);
}

bool Overlay::replace(const api::Resource& resource, const Key& key, const json::ObjectPtr& expected,
                      const json::ObjectPtr& object) {
  const std::scoped_lock lock(mutex_);
  json::ObjectPtr& current = objects_of(resource).at(key);
  if (!is_same_state(current, expected)) return false;
  current = object;
  publish(resource, key, object);
  return true;
}

std::string Overlay::next_version() {
  const std::scoped_lock lock(mutex_);
  return concat(++version_);
}

void Overlay::fill(const std::shared_ptr<cache::Informer>& informer, const os::CancelScope& scope) {
  const cache::WatchSpec& spec = informer->spec();
  const auto resource = kinds_.resolve(spec.api_version, spec.kind, scope);
  // The list's resourceVersion is the lowest one, so that the store takes every planned write as newer.
  cache::ListResult result{.version = "1"};
  if (kinds_.is_installed(*resource)) result.objects = source_.snapshot(*resource, spec, scope);
  informer->replace(informer->store().begin_list(), result);

  const std::scoped_lock lock(mutex_);
  for (const auto& [key, object] : objects_of(*resource)) {
    if (is_in_namespace(*resource, key, spec)) publish_to(informer, key, object);
  }
}

bool Overlay::deliver_events() {
  std::unique_lock lock(mutex_);
  const auto events = std::exchange(events_, {});
  const std::string version = concat(version_);
  // The handlers run the plugins' code, which may wait for a task that is writing.
  lock.unlock();

  std::set<cache::Informer*> informers;
  for (const auto& [informer, event] : events) {
    informer->apply(event);
    informers.insert(informer.get());
  }
  for (cache::Informer* informer : informers) informer->store().advance(version);
  return !events.empty();
}

Overlay::Objects& Overlay::objects_of(const api::Resource& resource) {
  return objects_[{resource.group, resource.kind}];
}

// An object that is read from the source may be newer than the caches. They are given it as a watch would,
// since a plugin that finds its cache stale waits for that.
const json::ObjectPtr& Overlay::remember(const api::Resource& resource, const Key& key,
                                         const json::ObjectPtr& object) {
  const auto [entry, is_new] = objects_of(resource).try_emplace(key, object);
  if (is_new) publish(resource, key, object);
  return entry->second;
}

void Overlay::publish(const api::Resource& resource, const Key& key, const json::ObjectPtr& object) {
  for (const auto& informer : caches_.covering(resource, key.ns)) {
    if (informer->store().synced()) publish_to(informer, key, object);
  }
}

void Overlay::publish_to(const std::shared_ptr<cache::Informer>& informer, const Key& key,
                         const json::ObjectPtr& object) {
  const cache::Name name(key.ns, key.name);
  const json::ObjectPtr shown = informer->store().get(name);
  const json::ObjectPtr wanted =
      object ? informer->as_cached(kinds_.convert(object, informer->spec().api_version)) : nullptr;
  if (is_same_state(shown, wanted)) return;
  static_cast<void>(informer->store().record_write(name, concat(++version_), wanted));
  using enum cache::WatchEvent::Type;
  events_.emplace_back(informer,
                       wanted ? cache::WatchEvent{Changed, wanted} : cache::WatchEvent{Deleted, shown});
}

}  // namespace davit::plan
