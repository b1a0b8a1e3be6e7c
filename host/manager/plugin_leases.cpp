#include "manager/plugin_leases.hpp"

#include <davit/error.hpp>
#include <davit/text.hpp>

#include <utility>

namespace davit::manager {

using leaderelection::PluginLease;

PluginLeases::PluginLeases(const config::Config& config, std::string own_namespace, api::Client& client)
    : config_(config),
      own_namespace_(std::move(own_namespace)),
      client_(client),
      identity_(leaderelection::new_plugin_lease_identity(config.release)) {}

std::shared_ptr<PluginLease> PluginLeases::term_on(const config::LeaseName& name) {
  if (name == config::LeaseName{own_namespace_, config_.name}) {
    throw Error(Code::Invalid, concat("a plugin's lease must be another program's, but ", name.to_string(),
                                      " is the host's own; give this host another name"));
  }
  auto lease = find(name.to_string());
  if (lease && !lease->lost().stop_requested()) return lease;
  const config::Config::LeaderElection& timing = config_.leader_election;
  lease = std::make_shared<PluginLease>(
      client_,
      leaderelection::LeaderElector::Options{name.ns, name.name, identity_, timing.lease_duration,
                                             timing.renew_deadline, timing.retry_period},
      config_.release);
  Term term{lease};
  const std::scoped_lock lock(mutex_);
  // The old term is destroyed after the lock is released, because that waits for its thread.
  std::swap(terms_[name.to_string()], term);
  return lease;
}

void PluginLeases::release_all_but(const std::vector<config::Plugin>& plugins, const os::CancelScope& scope) {
  std::map<std::string, Term> unused;
  {
    const std::scoped_lock lock(mutex_);
    unused.swap(terms_);
    for (const config::Plugin& plugin : plugins) {
      if (plugin.lease && plugin.moving_to.empty()) terms_.insert(unused.extract(plugin.lease->to_string()));
    }
  }
  for (const auto& [name, term] : unused) term.lease->elector().release(scope);
}

std::shared_ptr<PluginLease> PluginLeases::find(const std::string& lease) const {
  const std::scoped_lock lock(mutex_);
  const auto found = terms_.find(lease);
  return found == terms_.end() ? nullptr : found->second.lease;
}

bool PluginLeases::holds(const std::string& lease) const {
  const auto found = find(lease);
  return found && found->elector().leading();
}

bool PluginLeases::has_acquired_any() {
  const std::scoped_lock lock(mutex_);
  bool any = false;
  for (auto& [name, term] : terms_) {
    if (term.was_seen_held || !term.lease->elector().leading()) continue;
    any = term.was_seen_held = true;
  }
  return any;
}

bool PluginLeases::empty() const {
  const std::scoped_lock lock(mutex_);
  return terms_.empty();
}

Json PluginLeases::describe(const std::string& plugin, const config::LeaseName& name, bool details) const {
  const auto lease = find(name.to_string());
  const auto seen = lease ? lease->elector().observation() : leaderelection::LeaderElector::Observation();
  Json entry{{"plugin", plugin},
             {"namespace", name.ns},
             {"name", name.name},
             {"holder", seen.holder},
             {"held", lease && lease->elector().leading()}};
  if (!seen.problem.empty()) entry.set("problem", details ? seen.problem : "(hidden)");
  return entry;
}

}  // namespace davit::manager
