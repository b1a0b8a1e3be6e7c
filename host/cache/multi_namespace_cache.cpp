#include "cache/multi_namespace_cache.hpp"

#include "cache/informer_factory.hpp"

#include <davit/error.hpp>
#include <davit/text.hpp>

#include <algorithm>
#include <iterator>
#include <utility>

namespace davit::cache {
namespace {

// While the namespaces are not known, or every one is forbidden, this is how often to check again.
constexpr auto recheck_interval = std::chrono::seconds(1);

bool may_be_left_out(Informer& informer, std::string_view needed) {
  return informer.health().is_forbidden() && informer.spec().ns != needed;
}

Error not_synced_yet() {
  return {Code::NotSynced, "the cache has not synced yet"};
}

}  // namespace

MultiNamespaceCache::MultiNamespaceCache(InformerFactory& factory, WatchSpec spec,
                                         const NamespaceScope& scope)
    : factory_(factory),
      spec_(std::move(spec)),
      scope_(spec_.ns.empty() ? scope : NamespaceScope(NamespaceNames{spec_.ns})) {
  if (const auto names = scope_.names()) set_namespaces(*names);
}

std::shared_ptr<Informer> MultiNamespaceCache::acquire(std::string_view ns) const {
  WatchSpec part = spec_;
  part.ns = ns;
  return factory_.acquire(part);
}

// A reader must find an index in every informer that it can see, and a handler must be able to read the
// informer that calls it. That decides the order of the steps.
void MultiNamespaceCache::set_namespaces(const NamespaceNames& names) {
  const std::scoped_lock changing(changing_);
  Informers joining;
  Informers leaving;
  for (const std::string& ns : names) {
    if (!informers_.contains(ns)) joining.push_back(acquire(ns));
  }
  for (const auto& [ns, informer] : informers_) {
    if (!names.contains(ns)) leaving.push_back(informer);
  }
  if (has_namespaces_ && joining.empty() && leaving.empty()) return;

  for (Attachment& subscription : subscriptions_) subscription.detach_from(leaving);
  for (Attachment& index : indexes_) index.attach_to(joining);
  {
    const std::scoped_lock lock(mutex_);
    for (const auto& informer : leaving) informers_.erase(informer->spec().ns);
    for (const auto& informer : joining) informers_.emplace(informer->spec().ns, informer);
    has_namespaces_ = true;
  }
  for (Attachment& index : indexes_) index.detach_from(leaving);
  for (Attachment& subscription : subscriptions_) subscription.attach_to(joining);
}

void MultiNamespaceCache::Attachment::attach_to(const Informers& informers) {
  for (const auto& informer : informers) parts.emplace(informer.get(), attach(*informer));
}

void MultiNamespaceCache::Attachment::detach_from(const Informers& informers) {
  for (const auto& informer : informers) parts.erase(informer.get());
}

os::Cleanup MultiNamespaceCache::add(std::list<Attachment>& attachments, Attach attach) const {
  const std::scoped_lock changing(changing_);
  Attachment attachment{std::move(attach)};
  attachment.attach_to(informers());
  return os::Cleanup(
      [this, &attachments, position = attachments.insert(attachments.end(), std::move(attachment))] {
        const std::scoped_lock leaving(changing_);
        attachments.erase(position);
      });
}

MultiNamespaceCache::Informers MultiNamespaceCache::informers() const {
  const std::shared_lock lock(mutex_);
  Informers all;
  all.reserve(informers_.size());
  for (const auto& [ns, informer] : informers_) all.push_back(informer);
  return all;
}

Informer* MultiNamespaceCache::informer_of(std::string_view ns) const {
  const auto found = informers_.find(scope_.is_cluster_wide() ? std::string_view() : ns);
  return found == informers_.end() ? nullptr : found->second.get();
}

bool MultiNamespaceCache::is_joining(std::string_view ns) const {
  return !has_namespaces_ || (informer_of(ns) == nullptr && scope_.may_include(ns));
}

bool MultiNamespaceCache::covers(std::string_view ns) const {
  const std::shared_lock lock(mutex_);
  return informer_of(ns) != nullptr || scope_.may_include(ns);
}

bool MultiNamespaceCache::is_synced_in(std::string_view ns) const {
  const std::shared_lock lock(mutex_);
  Informer* const informer = informer_of(ns);
  return informer != nullptr && informer->store().synced();
}

Store& MultiNamespaceCache::store_of(std::string_view ns) const {
  if (Informer* const informer = informer_of(ns)) return informer->store();
  if (is_joining(ns)) throw not_synced_yet();
  throw Error(Code::Invalid, concat(spec_.kind, " is not watched in namespace ", quote(ns)));
}

std::vector<json::ObjectPtr> MultiNamespaceCache::gather(std::string_view needed, const auto& read) const {
  const std::shared_lock lock(mutex_);
  if (is_joining(needed)) throw not_synced_yet();
  std::vector<json::ObjectPtr> objects;
  std::size_t left_out = 0;
  for (const auto& [ns, informer] : informers_) {
    // If the others were all left out, the last is read, so that its store throws.
    if (may_be_left_out(*informer, needed) && !informer->store().synced() && ++left_out < informers_.size())
      continue;
    std::ranges::move(read(informer->store()), std::back_inserter(objects));
  }
  return objects;
}

json::ObjectPtr MultiNamespaceCache::get(Name name) const {
  const std::shared_lock lock(mutex_);
  return store_of(name.first).get(name);
}

std::vector<json::ObjectPtr> MultiNamespaceCache::list(std::string_view ns, std::string_view needed) const {
  if (ns.empty()) return gather(needed, [](const Store& store) { return store.list({}); });
  const std::shared_lock lock(mutex_);
  return store_of(ns).list(ns);
}

std::vector<json::ObjectPtr> MultiNamespaceCache::owned_by(std::string_view uid,
                                                           std::string_view needed) const {
  return gather(needed, [&](const Store& store) { return store.owned_by(uid); });
}

os::Cleanup MultiNamespaceCache::subscribe(Informer::Handler handler) const {
  return add(subscriptions_,
             [handler = std::move(handler)](Informer& informer) { return informer.subscribe(handler); });
}

std::optional<MultiNamespaceCache::Informers> MultiNamespaceCache::wait_until_synced(
    const os::CancelScope& scope, os::Instant since) const {
  do {
    if (!has_namespaces_) continue;
    const Informers all = informers();
    Informers unsynced;
    for (const auto& informer : all) {
      if (!informer->wait_until_synced_or_forbidden(scope, since)) return std::nullopt;
      if (!informer->synced(since)) unsynced.push_back(informer);
    }
    if (all.empty() || unsynced.size() < all.size()) return unsynced;
  } while (scope.sleep(recheck_interval));
  return std::nullopt;
}

std::optional<Error> MultiNamespaceCache::problem(std::string_view needed) const {
  const std::shared_lock lock(mutex_);
  if (is_joining(needed)) return not_synced_yet();
  std::size_t left_out = 0;
  for (const auto& [ns, informer] : informers_) {
    if (may_be_left_out(*informer, needed) && ++left_out < informers_.size()) continue;
    if (auto problem = informer->health().problem()) return problem;
  }
  return std::nullopt;
}

os::Cleanup MultiNamespaceCache::subscribe_to_health(std::function<void()> listener) const {
  return add(subscriptions_, [listener = std::move(listener)](Informer& informer) {
    return informer.health().subscribe(listener);
  });
}

MultiNamespaceCache::Index::Index(const MultiNamespaceCache& parent, Indexer indexer)
    : parent_(parent),
      indexer_(std::move(indexer)),
      attachment_(
          parent.add(parent.indexes_, [this](Informer& informer) { return add_to(informer.store()); })) {}

os::Cleanup MultiNamespaceCache::Index::add_to(Store& store) {
  const Store::Index& part = store.add_index(indexer_);
  const std::scoped_lock lock(parent_.mutex_);
  parts_.emplace(&store, &part);
  return os::Cleanup([this, &store, &part] {
    const std::scoped_lock leaving(parent_.mutex_);
    parts_.erase(&store);
    store.remove_index(part);
  });
}

std::vector<json::ObjectPtr> MultiNamespaceCache::Index::lookup(std::string_view value,
                                                                std::string_view needed) const {
  return parent_.gather(needed, [&](const Store& store) { return store.lookup(*parts_.at(&store), value); });
}

}  // namespace davit::cache
