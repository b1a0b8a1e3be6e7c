#include "manager/plugin_manager.hpp"

#include "bridge/services.hpp"
#include "crash/crash_history.hpp"
#include "leaderelection/plugin_lease.hpp"
#include "telemetry/log.hpp"
#include "webhook/router.hpp"

#include <algorithm>
#include <iterator>
#include <set>
#include <utility>

namespace davit::manager {
namespace {

using namespace std::chrono_literals;
using bridge::Instance;
using State = Instance::State;

// How long a replaced plugin's callbacks get to finish. It is longer than an admission request with the
// default timeout may take.
constexpr auto time_to_drain = 10s;
// How long a replaced plugin's run-time watches stay open, so that the new instance can reuse them.
constexpr auto run_time_watches_linger = 30s;
// How long a removed webhook is still served. Every replica must see the changed ConfigMap, and the API
// server must stop calling.
constexpr auto removed_webhooks_linger = 5min;

bool is_active(const Instance& instance) {
  return instance.state() == State::Running || instance.state() == State::Quarantined;
}

bool has_ended(Instance& instance) {
  return !is_active(instance) && instance.drain(os::CancelScope().within(0s));
}

bool has_lost_its_lease(const Instance& instance) {
  return instance.lease() != nullptr && instance.lease()->lost().stop_requested();
}

std::vector<std::string> names_of(const PluginManager::Instances& instances) {
  std::vector<std::string> names;
  for (const Instance& instance : instances) names.push_back(instance.name());
  return names;
}

bool could_collide(const Instance& a, const Instance& b) {
  const auto is_in_b = [&](const bridge::Declarations::Controller& one) {
    return std::ranges::any_of(b.declarations().controllers,
                               [&](const bridge::Declarations::Controller& other) {
                                 return other.options.name == one.options.name;
                               });
  };
  return a.name() == b.name() || std::ranges::any_of(a.declarations().controllers, is_in_b);
}

}  // namespace

PluginManager::PluginManager(PluginSet& plugins, bridge::Services& services, os::Duration stop_timeout)
    : running_(plugins.instances), services_(services), stop_timeout_(stop_timeout) {}

PluginManager::~PluginManager() {
  running_.clear();
}

void PluginManager::start(const os::CancelScope& scope) {
  forget_crashes_of_others();
  for (Instance& instance : running_) instance.start(services_, scope);
}

std::vector<std::string> PluginManager::replace(Instances wanted, const os::CancelScope& scope) {
  const std::vector<std::string> order = names_of(wanted);

  // The informers are held until the swap is over, so that no cache has to relist.
  std::vector<std::shared_ptr<cache::Informer>> warm;
  for (const Instance& instance : running_) std::ranges::move(instance.informers(), std::back_inserter(warm));

  const PluginSwap swap = begin_swap(wanted, scope);
  for (const Instance* instance : swap.leaving) {
    if (std::ranges::count(wanted, instance->name(), &Instance::name) == 0) continue;
    for (auto& informer : instance->dynamic_informers())
      keep_for(run_time_watches_linger, std::move(informer));
  }
  const Instances retired = retire(swap.leaving);
  try {
    for (Instance& instance : wanted) instance.start(services_, scope);
  } catch (const Error&) {
    wanted.clear();
    restore(retired, scope);
    throw;
  }
  allow_removed_webhooks(retired, wanted);
  add_to_running(wanted);
  sort_running(order);
  forget_crashes_of_others();
  return swap.stuck;
}

// Drains the plugins that are changed or removed, and pauses their webhooks. Removes from `wanted` the
// plugins that are not to be started.
PluginManager::PluginSwap PluginManager::begin_swap(Instances& wanted, const os::CancelScope& scope) {
  std::vector<std::pair<Instance*, os::CancelScope>> changed;
  for (Instance& instance : running_) {
    const auto same = std::ranges::find(wanted, instance.fingerprint(), &Instance::fingerprint);
    if (same != wanted.end() && is_active(instance)) {
      wanted.erase(same);
    } else {
      // A plugin that would not stop in an earlier reload is not waited for again.
      changed.emplace_back(&instance, scope.within(is_active(instance) ? time_to_drain : 0s));
      instance.cancel();
    }
  }

  PluginSwap swap;
  const auto give_up_on = [&](const Instance& instance) {
    swap.stuck.push_back(instance.name());
    wanted.remove_if([&](const Instance& successor) { return could_collide(instance, successor); });
  };
  // The webhooks are paused only after the reconciles have ended, since their writes may call those webhooks.
  std::erase_if(changed, [&](const auto& one) {
    const bool drained = one.first->drain(one.second);
    if (!drained) give_up_on(*one.first);
    return !drained;
  });
  for (const auto& [instance, limit] : changed) {
    if (auto paused = services_.webhooks.pause(instance->name(), scope.within(time_to_drain))) {
      swap.paused_webhooks.push_back(std::move(*paused));
      swap.leaving.push_back(instance);
    } else {
      give_up_on(*instance);
    }
  }
  return swap;
}

PluginManager::Instances PluginManager::retire(const std::vector<Instance*>& leaving) {
  Instances retired;
  for (Instance* instance : leaving) {
    instance->stop(os::CancelScope().within(stop_timeout_));
    log::info("plugin stopped", {{"plugin", instance->name()}, {"version", instance->version()}});
    const std::scoped_lock lock(mutex_);
    retired.splice(retired.end(), running_, std::ranges::find(running_, instance->name(), &Instance::name));
  }
  return retired;
}

void PluginManager::restore(const Instances& retired, const os::CancelScope& scope) {
  Instances again;
  for (const Instance& instance : retired) {
    try {
      // A plugin that fails to start stays in the list, so that its webhooks stay registered and it is tried
      // again.
      again.emplace_back(instance.library(), instance.config()).start(services_, scope);
    } catch (const Error& error) {
      log::error("cannot start a plugin again as it was",
                 {{"plugin", instance.name()}, {"error", error.what()}});
    }
  }
  add_to_running(again);
}

// Replaces an instance that has ended with a new one of the same code and config. Another program may have
// changed anything in the meantime, so the plugin must not keep what it remembers.
void PluginManager::restart(Instance& instance, const os::CancelScope& scope) {
  const std::vector<std::string> order = names_of(running_);
  const auto warm = instance.informers();
  const auto paused = services_.webhooks.pause(instance.name(), scope.within(time_to_drain));
  if (!paused) return;
  restore(retire({&instance}), scope);
  sort_running(order);
}

// Restores the config's order, since mutating webhooks are called in that order.
void PluginManager::sort_running(const std::vector<std::string>& order) {
  const auto place = [&](const Instance& instance) { return std::ranges::find(order, instance.name()); };
  const std::scoped_lock lock(mutex_);
  running_.sort([&](const Instance& a, const Instance& b) { return place(a) < place(b); });
}

void PluginManager::add_to_running(Instances& started) {
  const std::scoped_lock lock(mutex_);
  running_.splice(running_.end(), started);
}

// Makes each removed webhook allow every request, for as long as the API server may still call it.
void PluginManager::allow_removed_webhooks(const Instances& retired, const Instances& wanted) {
  std::set<std::string> served;
  for (const Instance& instance : wanted) {
    for (const auto& webhook : instance.declarations().webhooks) served.insert(webhook.path);
  }
  const auto allow = [](const webhook::Review&, const os::CancelScope&) { return webhook::Verdict(); };
  for (const Instance& instance : retired) {
    for (const auto& webhook : instance.declarations().webhooks) {
      if (served.contains(webhook.path)) continue;
      keep_for(removed_webhooks_linger,
               std::make_shared<os::Cleanup>(services_.webhooks.add({}, webhook, allow)));
    }
  }
}

void PluginManager::forget_crashes_of_others() {
  std::set<std::string> fingerprints;
  for (const Instance& instance : running_) fingerprints.insert(instance.fingerprint());
  services_.crashes.keep_only(fingerprints);
}

void PluginManager::keep_for(os::Duration time, std::shared_ptr<void> thing) {
  kept_.emplace(os::Clock::now() + time, std::move(thing));
}

bool PluginManager::supervise(const os::CancelScope& scope) {
  kept_.erase(kept_.begin(), kept_.upper_bound(os::Clock::now()));
  bool any_ended = false;
  std::vector<Instance*> deposed;
  for (Instance& instance : running_) {
    instance.supervise();
    if (!has_ended(instance)) continue;
    if (has_lost_its_lease(instance)) {
      deposed.push_back(&instance);
    } else {
      any_ended = true;
    }
  }
  for (Instance* instance : deposed) restart(*instance, scope);
  return any_ended;
}

bool PluginManager::remove_if(const std::function<bool(const Instance&)>& matches,
                              const os::CancelScope& scope) {
  PluginSwap swap;
  for (Instance& instance : running_) {
    if (!matches(instance) || !instance.drain(scope.within(is_active(instance) ? time_to_drain : 0s)))
      continue;
    if (auto paused = services_.webhooks.pause(instance.name(), scope.within(time_to_drain))) {
      swap.paused_webhooks.push_back(std::move(*paused));
      swap.leaving.push_back(&instance);
    }
  }
  allow_removed_webhooks(retire(swap.leaving), {});
  return !swap.leaving.empty();
}

void PluginManager::drain() {
  for (Instance& instance : running_) instance.cancel();
  for (Instance& instance : running_) instance.drain();
}

void PluginManager::stop() {
  for (Instance& instance : running_) instance.stop(os::CancelScope().within(stop_timeout_));
  kept_.clear();
  const std::scoped_lock lock(mutex_);
  running_.clear();
}

void PluginManager::for_each(const std::function<void(Instance&)>& visit) {
  const std::scoped_lock lock(mutex_);
  for (Instance& instance : running_) visit(instance);
}

}  // namespace davit::manager
