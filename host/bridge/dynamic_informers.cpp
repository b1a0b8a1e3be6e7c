#include "bridge/dynamic_informers.hpp"

#include "api/rest_mapper.hpp"
#include "bridge/handles.hpp"

#include <davit/names.hpp>
#include <davit/text.hpp>

#include <algorithm>
#include <iterator>

namespace davit::bridge {
namespace {

// No event tells the host that a kind has appeared, so a key whose kind is missing is requeued after this
// long.
constexpr auto missing_kind_retry = std::chrono::seconds(5);

}  // namespace

DynamicInformers::DynamicInformers(const Deps& deps, cache::WatchSpec pattern,
                                   std::vector<cache::Informer::Handler> handlers)
    : deps_(deps), pattern_(std::move(pattern)), handlers_(std::move(handlers)) {}

void DynamicInformers::clear() {
  std::map<Source, Member> leaving;
  const std::scoped_lock lock(mutex_);
  leaving.swap(members_);
}

void DynamicInformers::set_sources(const WatchUser& user, const std::set<Source>& sources,
                                   const os::CancelScope& scope) {
  std::map<Source, SourceCheck> checks;
  for (const Source& source : sources) checks.emplace(source, check_source(source, scope));

  const std::scoped_lock lock(changing_);
  for (const auto& [source, check] : checks) add_user(user, source, check);
  remove_user(user, sources);
}

void DynamicInformers::remove_users_in(std::string_view ns) {
  const std::scoped_lock changing(changing_);
  std::set<WatchUser> leaving;
  {
    const std::scoped_lock lock(mutex_);
    for (const auto& [source, member] : members_) {
      std::ranges::copy_if(member.users, std::inserter(leaving, leaving.end()),
                           [&](const WatchUser& user) { return user.second.ns == ns; });
    }
  }
  for (const WatchUser& user : leaving) remove_user(user, {});
}

DynamicInformers::SourceCheck DynamicInformers::check_source(const Source& source,
                                                             const os::CancelScope& scope) const {
  try {
    if (!source.ns.empty() && !is_dns_label(source.ns)) {
      throw Error(Code::Invalid, concat(quote(source.ns), " is not a valid namespace"));
    }
    const auto resource = deps_.discovery.resolve(source.api_version, source.kind, scope);
    for (const char* verb : {"list", "watch"})
      deps_.rbac.check({verb, resource->group, resource->plural, source.ns});
    return {.cluster_scoped = !resource->namespaced};
  } catch (const Error& error) {
    scope.check();
    if (error.code() == Code::NoSuchKind || error.code() == Code::Undeclared) return {error};
    return {Error(error.code() == Code::Invalid ? Code::NoSuchKind : Code::NotSynced, error.what())};
  }
}

std::unique_ptr<DynamicInformers::Watch> DynamicInformers::open(const Source& source, bool cluster_scoped) {
  cache::WatchSpec spec = pattern_;
  spec.api_version = source.api_version;
  spec.kind = source.kind;
  spec.ns = cluster_scoped ? std::string() : source.ns;

  auto watch = std::make_unique<Watch>();
  watch->cache = std::make_shared<davit_cache>(Declarations::Cache{std::move(spec), cluster_scoped});
  watch->cache->open(deps_.factory, deps_.namespaces);
  watch->subscriptions.push_back(
      watch->cache->view->subscribe_to_health([this, source] { enqueue_users(source); }));
  return watch;
}

void DynamicInformers::add_user(const WatchUser& user, const Source& source, const SourceCheck& check) {
  std::unique_ptr<Watch> ended;
  std::unique_lock lock(mutex_);
  Member& member = members_[source];
  member.users.insert(user);

  if (check.problem) {
    const Code code = check.problem->code();
    // A running watch is kept if discovery merely failed.
    if (code == Code::NotSynced && member.watch) return;
    if (code != Code::Undeclared)
      user.first->enqueue(user.second, 0, missing_kind_retry, {controller::Cause::Kind::Watch});
    member.problem = check.problem;
    ended = std::move(member.watch);
    lock.unlock();
    if (ended) enqueue_users(source, &user);
    return;
  }
  if (member.watch) return;

  lock.unlock();
  std::unique_ptr<Watch> opened = open(source, check.cluster_scoped);
  Watch& watch = *opened;
  lock.lock();
  member.problem.reset();
  member.watch = std::move(opened);
  lock.unlock();
  // The handlers are subscribed only now, so that the keys which they enqueue can find the cache.
  for (const auto& handler : handlers_) watch.subscriptions.push_back(watch.cache->view->subscribe(handler));
  enqueue_users(source, &user);
}

void DynamicInformers::remove_user(const WatchUser& user, const std::set<Source>& kept) {
  std::vector<std::unique_ptr<Watch>> ended;
  const std::scoped_lock lock(mutex_);
  for (auto entry = members_.begin(); entry != members_.end();) {
    auto& [source, member] = *entry;
    if (!kept.contains(source)) member.users.erase(user);
    if (member.users.empty()) {
      ended.push_back(std::move(member.watch));
      entry = members_.erase(entry);
    } else {
      ++entry;
    }
  }
}

void DynamicInformers::enqueue_users(const Source& source, const WatchUser* but) const {
  const std::scoped_lock lock(mutex_);
  const auto member = members_.find(source);
  if (member == members_.end()) return;
  for (const WatchUser& user : member->second.users) {
    if (!but || user != *but) user.first->enqueue(user.second, 0, {}, {controller::Cause::Kind::Watch});
  }
}

std::vector<std::shared_ptr<davit_cache>> DynamicInformers::caches() const {
  std::vector<std::shared_ptr<davit_cache>> all;
  const std::scoped_lock lock(mutex_);
  for (const auto& [source, member] : members_) {
    if (member.watch) all.push_back(member.watch->cache);
  }
  return all;
}

std::vector<std::shared_ptr<cache::Informer>> DynamicInformers::informers() const {
  std::vector<std::shared_ptr<cache::Informer>> all;
  for (const auto& cache : caches()) std::ranges::copy(cache->view->informers(), std::back_inserter(all));
  return all;
}

std::shared_ptr<davit_cache> DynamicInformers::find(const Source& source, std::string_view needed) const {
  const std::scoped_lock lock(mutex_);
  const auto found = members_.find(source);
  if (found == members_.end() || (!found->second.watch && !found->second.problem)) {
    throw Error(Code::NotSynced, concat(quote(source.kind), " is not being watched"));
  }
  const Member& member = found->second;
  if (const auto problem = member.watch ? member.watch->cache->view->problem(needed) : member.problem) {
    throw Error(*problem);
  }
  return member.watch->cache;
}

}  // namespace davit::bridge
