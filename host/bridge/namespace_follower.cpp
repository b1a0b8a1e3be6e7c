#include "bridge/namespace_follower.hpp"

#include "bridge/handles.hpp"
#include "bridge/rbac_rules.hpp"
#include "os/cleanup.hpp"
#include "telemetry/log.hpp"

#include <davit/text.hpp>

#include <algorithm>
#include <iterator>
#include <utility>

namespace davit::bridge {
namespace {

constexpr auto retry_while_joining = std::chrono::seconds(1);

}  // namespace

NamespaceFollower::NamespaceFollower(std::string plugin, Handles& handles, const RbacRules& rbac,
                                     const cache::NamespaceScope& scope)
    : plugin_(std::move(plugin)), handles_(handles), rbac_(rbac), scope_(scope) {}

void NamespaceFollower::follow() {
  const std::optional<cache::NamespaceNames> selected = scope_.names();
  if (!selected) return;
  const std::scoped_lock lock(mutex_);
  const Caches caches = following_caches();
  const cache::NamespaceNames left = remove_leavers(*selected);

  // The first namespaces join at once, since controllers wait for those to sync before they start.
  const bool is_first = !std::exchange(has_begun_, true);
  std::vector<std::string> joined;
  for (const std::string& ns : *selected) {
    // A namespace that is selected again must first leave the caches, because joining them is what enqueues
    // the keys that were dropped.
    if (members_.contains(ns) || left.contains(ns) || (!is_first && !has_listed(ns, caches))) continue;
    members_.try_emplace(ns);
    if (!is_first) joined.push_back(ns);
  }

  for (const std::string& ns : left) forget(ns);
  for (const std::string& ns : joined) close_gates_until_synced(ns);
  cache::NamespaceNames names;
  for (const auto& [ns, member] : members_) names.insert(names.end(), ns);
  for (const auto& cache : caches) cache->view->set_namespaces(names);
  std::erase_if(joining_, [&](const auto& entry) {
    return names.contains(entry.first) || !selected->contains(entry.first);
  });

  for (const std::string& ns : left)
    log::info("a namespace has left", {{"plugin", plugin_}, {"namespace", ns}});
  for (const std::string& ns : joined)
    log::info("a namespace has joined", {{"plugin", plugin_}, {"namespace", ns}});
}

NamespaceFollower::Caches NamespaceFollower::following_caches() const {
  Caches caches;
  // The declared caches outlive the call, so these pointers own nothing.
  for (davit_cache& cache : handles_.caches) caches.emplace_back(std::shared_ptr<void>(), &cache);
  for (const davit_cache_group& group : handles_.groups) {
    if (group.running) std::ranges::move(group.running->caches(), std::back_inserter(caches));
  }
  std::erase_if(caches, [](const auto& cache) { return !cache->view || !cache->view->follows_selector(); });
  return caches;
}

// Cancels the reconciles of the members that are not selected. Returns those that have none running any more.
cache::NamespaceNames NamespaceFollower::remove_leavers(const cache::NamespaceNames& selected) {
  cache::NamespaceNames left;
  for (auto& [ns, member] : members_) {
    if (!selected.contains(ns)) member.leaving.request_stop();
    if (member.leaving.stop_requested() && member.reconciles == 0) left.insert(ns);
  }
  for (const std::string& ns : left) members_.erase(ns);
  return left;
}

// Starts the namespace's informers if needed. One whose kind is missing or forbidden is not waited for, since
// that must block only the controllers that watch it.
bool NamespaceFollower::has_listed(const std::string& ns, const Caches& caches) {
  cache::MultiNamespaceCache::Informers informers;
  for (const auto& cache : caches) informers.push_back(cache->view->acquire(ns));
  joining_[ns] = informers;
  return std::ranges::all_of(informers, [this](const auto& informer) {
    const std::optional<Error> problem = informer->health().problem();
    return informer->synced(oldest_allowed_list_) || (problem && problem->code() != Code::NotSynced);
  });
}

void NamespaceFollower::close_gates_until_synced(const std::string& ns) {
  for (davit_controller& controller : handles_.controllers) {
    for (const Trigger& trigger : controller.triggers) {
      if (!trigger.cache || !trigger.cache->view || !trigger.cache->view->follows_selector()) continue;
      const auto informer = trigger.cache->view->acquire(ns);
      if (!informer->synced(oldest_allowed_list_))
        controller.gate.close_until_synced({informer}, oldest_allowed_list_);
    }
  }
}

void NamespaceFollower::forget(const std::string& ns) {
  // The keys of a namespace that the plugin names are still reconciled.
  if (rbac_.names_namespace(ns)) return;
  for (davit_controller& controller : handles_.controllers) controller.gate.forget(ns);
  for (davit_cache_group& group : handles_.groups) {
    if (group.running) group.running->remove_users_in(ns);
  }
  for (davit_metric& metric : handles_.metrics) metric.forget_namespace(ns);
}

void NamespaceFollower::require_lists_since(os::Instant time) {
  const std::scoped_lock lock(mutex_);
  oldest_allowed_list_ = std::max(oldest_allowed_list_, time);
}

controller::Result NamespaceFollower::run(const std::string& ns, const os::CancelScope& scope,
                                          const Reconcile& reconcile) {
  if (ns.empty() || rbac_.names_namespace(ns)) return reconcile(scope);

  std::unique_lock lock(mutex_);
  const auto found = members_.find(ns);
  if (found == members_.end()) return result_of_skipping(ns);
  Member& member = found->second;
  // The namespace may have stopped matching since the last call of `follow`, as when a new leader has just
  // listed Namespaces.
  if (!scope_.may_include(ns)) member.leaving.request_stop();
  if (member.leaving.stop_requested()) return result_of_skipping(ns);
  ++member.reconciles;
  lock.unlock();
  const os::Cleanup count_as_ended([&] {
    const std::scoped_lock ending(mutex_);
    --member.reconciles;
  });

  std::stop_source stop;
  const auto cancel = [&stop] { stop.request_stop(); };
  const std::stop_callback with_controller(scope.stop_token(), cancel);
  const std::stop_callback with_namespace(member.leaving.get_token(), cancel);
  controller::Result result = reconcile(os::CancelScope(stop.get_token(), scope.deadline()));
  // A reconcile that fails because its namespace is leaving is not reported as an error.
  return member.leaving.stop_requested() ? result_of_skipping(ns) : result;
}

controller::Result NamespaceFollower::result_of_skipping(const std::string& ns) const {
  if (!scope_.may_include(ns)) return {.message = concat("the namespace ", ns, " is not selected")};
  return {.kind = controller::Result::Kind::RequeueAfter,
          .delay = retry_while_joining,
          .message = concat("waiting for the first lists of namespace ", ns)};
}

}  // namespace davit::bridge
