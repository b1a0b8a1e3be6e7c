#include "cache/multi_namespace_cache.hpp"

#include "cache/informer_factory.hpp"

#include <davit/error.hpp>
#include <davit/text.hpp>

#include <algorithm>
#include <iterator>

namespace davit::cache {
namespace {

std::vector<json::ObjectPtr> gather(const auto& sources, const auto& read) {
  std::vector<json::ObjectPtr> objects;
  for (const auto& source : sources) std::ranges::move(read(source), std::back_inserter(objects));
  return objects;
}

}  // namespace

MultiNamespaceCache::MultiNamespaceCache(InformerFactory& factory, const WatchSpec& spec,
                                         std::vector<std::string> namespaces) {
  if (!spec.ns.empty() || namespaces.empty()) namespaces = {spec.ns};
  std::ranges::sort(namespaces);
  namespaces.erase(std::unique(namespaces.begin(), namespaces.end()), namespaces.end());
  for (std::string& ns : namespaces) {
    WatchSpec part = spec;
    part.ns = std::move(ns);
    informers_.push_back(factory.acquire(part));
  }
}

bool MultiNamespaceCache::covers(std::string_view ns) const {
  return std::ranges::any_of(informers_, [&](const auto& informer) {
    return informer->spec().ns.empty() || informer->spec().ns == ns;
  });
}

Store& MultiNamespaceCache::store_of(std::string_view ns) const {
  for (const auto& informer : informers_) {
    if (informer->spec().ns.empty() || informer->spec().ns == ns) return informer->store();
  }
  throw Error(Code::Invalid,
              concat(informers_.front()->spec().kind, " is not watched in namespace ", quote(ns)));
}

json::ObjectPtr MultiNamespaceCache::get(Name name) const {
  return store_of(name.first).get(name);
}

std::vector<json::ObjectPtr> MultiNamespaceCache::list(std::string_view ns) const {
  if (!ns.empty()) return store_of(ns).list(ns);
  return gather(informers_, [](const auto& informer) { return informer->store().list({}); });
}

std::vector<json::ObjectPtr> MultiNamespaceCache::owned_by(std::string_view uid) const {
  return gather(informers_, [&](const auto& informer) { return informer->store().owned_by(uid); });
}

std::vector<os::Cleanup> MultiNamespaceCache::subscribe(const Informer::Handler& handler) const {
  std::vector<os::Cleanup> subscriptions;
  subscriptions.reserve(informers_.size());
  for (const auto& informer : informers_) subscriptions.push_back(informer->subscribe(handler));
  return subscriptions;
}

bool MultiNamespaceCache::wait_until_synced(const os::CancelScope& scope) const {
  return std::ranges::all_of(informers_,
                             [&](const auto& informer) { return informer->wait_until_synced(scope); });
}

std::optional<Error> MultiNamespaceCache::problem() const {
  for (const auto& informer : informers_) {
    if (auto problem = informer->health().problem()) return problem;
  }
  return std::nullopt;
}

std::vector<os::Cleanup> MultiNamespaceCache::subscribe_to_health(
    const std::function<void()>& listener) const {
  std::vector<os::Cleanup> subscriptions;
  subscriptions.reserve(informers_.size());
  for (const auto& informer : informers_) subscriptions.push_back(informer->health().subscribe(listener));
  return subscriptions;
}

MultiNamespaceCache::Index::Index(const MultiNamespaceCache& parent, const Indexer& indexer) {
  for (const auto& informer : parent.informers_) {
    parts_.emplace_back(&informer->store(), &informer->store().add_index(indexer));
  }
}

MultiNamespaceCache::Index::~Index() {
  for (const auto& [store, index] : parts_) store->remove_index(*index);
}

std::vector<json::ObjectPtr> MultiNamespaceCache::Index::lookup(std::string_view value) const {
  return gather(parts_, [&](const auto& part) { return part.first->lookup(*part.second, value); });
}

}  // namespace davit::cache
