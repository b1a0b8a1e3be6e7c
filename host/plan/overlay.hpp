#pragma once

#include "api/request.hpp"
#include "cache/informer_factory.hpp"
#include "json/object.hpp"
#include "plan/kinds.hpp"
#include "plan/source.hpp"

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

namespace davit::plan {

/// The cluster as the plugins of one plan see it: the source's objects, with the planned ones laid over them.
/// An object is read from the source only once, so it changes only by the plan's own writes.
///
/// A change is visible in the plugins' caches at once, like a write of a running host. Its watch events are
/// held back until `deliver_events`. This class is thread-safe.
class Overlay {
 public:
  Overlay(Source& source, Kinds& kinds, cache::InformerFactory& caches)
      : source_(source), kinds_(kinds), caches_(caches) {}

  /// Returns null if there is no such object. `key.ns` must be empty for a cluster-scoped kind.
  json::ObjectPtr get(const api::Resource& resource, const Key& key, const os::CancelScope& scope);
  std::vector<json::ObjectPtr> list(const api::Resource& resource, const cache::WatchSpec& spec,
                                    const os::CancelScope& scope);

  /// Returns the objects that have been read or written so far, of all kinds.
  std::vector<json::ObjectPtr> known_objects();

  /// Makes `get` return `object`, which may be null, unless it has already returned something for that key.
  void assume(const api::Resource& resource, const Key& key, const json::ObjectPtr& object);
  /// Replaces an object that `get` has returned as `expected`. Either may be null. Returns false, and does
  /// nothing, if the object has changed since.
  bool replace(const api::Resource& resource, const Key& key, const json::ObjectPtr& expected,
               const json::ObjectPtr& object);
  /// Returns a resourceVersion that is higher than any before, and than any of the cluster.
  std::string next_version();

  /// Gives a new cache its objects.
  void fill(const std::shared_ptr<cache::Informer>& informer, const os::CancelScope& scope);
  /// Tells the caches' handlers of the changes so far. Returns whether there were any.
  bool deliver_events();

 private:
  /// A null object is one that is known not to exist.
  using Objects = std::map<Key, json::ObjectPtr>;

  // The methods below need `mutex_`.
  Objects& objects_of(const api::Resource& resource);
  const json::ObjectPtr& remember(const api::Resource& resource, const Key& key,
                                  const json::ObjectPtr& object);
  void publish(const api::Resource& resource, const Key& key, const json::ObjectPtr& object);
  void publish_to(const std::shared_ptr<cache::Informer>& informer, const Key& key,
                  const json::ObjectPtr& object);

  Source& source_;
  Kinds& kinds_;
  cache::InformerFactory& caches_;

  std::mutex mutex_;
  /// The keys are groups and kinds, so that all versions of an object are one object.
  std::map<std::pair<std::string, std::string>, Objects> objects_;
  std::vector<std::pair<std::shared_ptr<cache::Informer>, cache::WatchEvent>> events_;
  std::uint64_t version_ = 9'000'000'000'000'000'000U;
};

}  // namespace davit::plan
