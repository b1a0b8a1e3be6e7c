#include "bridge/cache_group.hpp"

#include "api/discovery.hpp"
#include "bridge/declarations.hpp"
#include "bridge/services.hpp"

#include <davit/names.hpp>
#include <davit/text.hpp>

#include <algorithm>
#include <iterator>

namespace davit::bridge {
namespace {

// Nothing announces a kind that is not watched yet.
constexpr auto look_again_after = std::chrono::seconds(5);

}  // namespace

CacheGroup::CacheGroup(Services& services, const Rights& rights, cache::WatchSpec pattern,
                       std::vector<cache::Informer::Handler> handlers)
    : services_(services), rights_(rights), pattern_(std::move(pattern)), handlers_(std::move(handlers)) {}

void CacheGroup::clear() {
  std::map<Source, Member> leaving;
  const std::scoped_lock lock(mutex_);
  leaving.swap(members_);
}

void CacheGroup::hold(const Holder& holder, const std::set<Source>& sources, const os::CancelScope& scope) {
  std::map<Source, Prospect> prospects;
  for (const Source& source : sources) prospects.emplace(source, examine(source, scope));

  const std::scoped_lock lock(changing_);
  for (const auto& [source, prospect] : prospects) join(holder, source, prospect);
  leave(holder, sources);
}

CacheGroup::Prospect CacheGroup::examine(const Source& source, const os::CancelScope& scope) const {
  try {
    if (!source.ns.empty() && !is_dns_label(source.ns)) {
      throw Error(Code::Invalid, concat(quote(source.ns), " is no valid namespace"));
    }
    const auto resource = services_.discovery.resolve(source.api_version, source.kind, scope);
    for (const char* verb : {"list", "watch"})
      rights_.check({verb, resource->group, resource->plural, source.ns});
    return {.cluster_scoped = !resource->namespaced};
  } catch (const Error& error) {
    scope.check();
    if (error.code() == Code::NoSuchKind || error.code() == Code::Undeclared) return {error};
    return {Error(error.code() == Code::Invalid ? Code::NoSuchKind : Code::NotSynced, error.what())};
  }
}

std::unique_ptr<CacheGroup::Watch> CacheGroup::open(const Source& source, bool cluster_scoped) {
  cache::WatchSpec spec = pattern_;
  spec.api_version = source.api_version;
  spec.kind = source.kind;
  spec.ns = cluster_scoped ? std::string() : source.ns;

  auto watch = std::make_unique<Watch>();
  watch->cache = std::make_shared<davit_cache>(davit_cache{std::move(spec), cluster_scoped});
  watch->cache->open(services_);
  watch->subscriptions = watch->cache->view->subscribe_to_health([this, source] { wake_holders(source); });
  return watch;
}

void CacheGroup::join(const Holder& holder, const Source& source, const Prospect& prospect) {
  std::unique_ptr<Watch> ended;
  std::unique_lock lock(mutex_);
  Member& member = members_[source];
  member.holders.insert(holder);

  if (prospect.problem) {
    const Code code = prospect.problem->code();
    // A watch that runs is better informed than a discovery that failed.
    if (code == Code::NotSynced && member.watch) return;
    if (code != Code::Undeclared)
      holder.first->enqueue(holder.second, 0, look_again_after, {controller::Cause::Kind::Watch});
    member.problem = prospect.problem;
    ended = std::move(member.watch);
    lock.unlock();
    if (ended) wake_holders(source, &holder);
    return;
  }
  if (member.watch) return;

  lock.unlock();
  std::unique_ptr<Watch> opened = open(source, prospect.cluster_scoped);
  Watch& watch = *opened;
  lock.lock();
  member.problem.reset();
  member.watch = std::move(opened);
  lock.unlock();
  // Only now, so that the keys which the handlers queue can find the cache.
  for (const auto& handler : handlers_) {
    std::ranges::move(watch.cache->view->subscribe(handler), std::back_inserter(watch.subscriptions));
  }
  wake_holders(source, &holder);
}

void CacheGroup::leave(const Holder& holder, const std::set<Source>& kept) {
  std::vector<std::unique_ptr<Watch>> ended;
  const std::scoped_lock lock(mutex_);
  for (auto entry = members_.begin(); entry != members_.end();) {
    auto& [source, member] = *entry;
    if (!kept.contains(source)) member.holders.erase(holder);
    if (member.holders.empty()) {
      ended.push_back(std::move(member.watch));
      entry = members_.erase(entry);
    } else {
      ++entry;
    }
  }
}

void CacheGroup::wake_holders(const Source& source, const Holder* but) const {
  const std::scoped_lock lock(mutex_);
  const auto member = members_.find(source);
  if (member == members_.end()) return;
  for (const Holder& holder : member->second.holders) {
    if (!but || holder != *but) holder.first->enqueue(holder.second, 0, {}, {controller::Cause::Kind::Watch});
  }
}

std::vector<std::shared_ptr<cache::Informer>> CacheGroup::informers() const {
  std::vector<std::shared_ptr<cache::Informer>> all;
  const std::scoped_lock lock(mutex_);
  for (const auto& [source, member] : members_) {
    if (member.watch) std::ranges::copy(member.watch->cache->view->informers(), std::back_inserter(all));
  }
  return all;
}

std::shared_ptr<davit_cache> CacheGroup::find(const Source& source) const {
  const std::scoped_lock lock(mutex_);
  const auto found = members_.find(source);
  if (found == members_.end() || (!found->second.watch && !found->second.problem)) {
    throw Error(Code::NotSynced, concat(quote(source.kind), " is not being watched"));
  }
  const Member& member = found->second;
  if (const auto problem = member.watch ? member.watch->cache->view->problem() : member.problem) {
    throw Error(*problem);
  }
  return member.watch->cache;
}

}  // namespace davit::bridge
