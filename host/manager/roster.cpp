#include "manager/roster.hpp"

#include "bridge/services.hpp"
#include "crash/crash_ledger.hpp"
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

// For the callbacks in progress. It outlasts a review with the default timeout.
constexpr auto time_to_drain = 10s;
// Time for a new instance's first reconciles to ask for the same watches.
constexpr auto run_time_watches_linger = 30s;
// Time for every replica to hear of a changed ConfigMap, and for the API server to stop calling.
constexpr auto removed_webhooks_linger = 5min;

bool is_active(const Instance& instance) {
  return instance.state() == State::Running || instance.state() == State::Quarantined;
}

bool could_collide(const Instance& a, const Instance& b) {
  const auto is_in_b = [&](const davit_controller& one) {
    return std::ranges::any_of(b.declarations().controllers, [&](const davit_controller& other) {
      return other.options.name == one.options.name;
    });
  };
  return a.name() == b.name() || std::ranges::any_of(a.declarations().controllers, is_in_b);
}

}  // namespace

Roster::Roster(PluginSet& plugins, bridge::Services& services, os::Duration patience)
    : running_(plugins.instances), services_(services), patience_(patience) {}

Roster::~Roster() {
  running_.clear();
}

void Roster::start(const os::CancelScope& scope) {
  forget_crashes_of_others();
  for (Instance& instance : running_) instance.start(services_, scope);
}

std::vector<std::string> Roster::replace(Instances wanted, const os::CancelScope& scope) {
  std::vector<std::string> order;
  for (const Instance& instance : wanted) order.push_back(instance.name());

  // Held until the end, so that no cache is listed again.
  std::vector<std::shared_ptr<cache::Informer>> warm;
  for (const Instance& instance : running_) std::ranges::move(instance.informers(), std::back_inserter(warm));

  const Handover handover = begin_handover(wanted, scope);
  for (const Instance* instance : handover.leaving) {
    if (std::ranges::count(wanted, instance->name(), &Instance::name) == 0) continue;
    for (auto& informer : instance->run_time_informers())
      keep_for(run_time_watches_linger, std::move(informer));
  }
  const Instances retired = retire(handover.leaving);
  try {
    for (Instance& instance : wanted) instance.start(services_, scope);
  } catch (const Error&) {
    wanted.clear();
    restore(retired, scope);
    throw;
  }
  stand_in_for_removed_webhooks(retired, wanted);
  admit(wanted);
  {
    // Mutating webhooks are called in this order.
    const auto place = [&](const Instance& instance) { return std::ranges::find(order, instance.name()); };
    const std::scoped_lock lock(mutex_);
    running_.sort([&](const Instance& a, const Instance& b) { return place(a) < place(b); });
  }
  forget_crashes_of_others();
  return handover.stuck;
}

// Leaves in `wanted` only what is to be started.
Roster::Handover Roster::begin_handover(Instances& wanted, const os::CancelScope& scope) {
  std::vector<std::pair<Instance*, os::CancelScope>> changed;
  for (Instance& instance : running_) {
    const auto same = std::ranges::find(wanted, instance.fingerprint(), &Instance::fingerprint);
    if (same != wanted.end() && is_active(instance)) {
      wanted.erase(same);
    } else {
      // One that an earlier reload gave up on is not waited for again.
      changed.emplace_back(&instance, scope.within(is_active(instance) ? time_to_drain : 0s));
      instance.cancel();
    }
  }

  Handover handover;
  const auto give_up_on = [&](const Instance& instance) {
    handover.stuck.push_back(instance.name());
    wanted.remove_if([&](const Instance& successor) { return could_collide(instance, successor); });
  };
  // Webhooks are held only after this, since the writes of a reconcile may need them.
  std::erase_if(changed, [&](const auto& one) {
    const bool drained = one.first->drain(one.second);
    if (!drained) give_up_on(*one.first);
    return !drained;
  });
  for (const auto& [instance, limit] : changed) {
    if (auto held = services_.webhooks.hold(instance->name(), scope.within(time_to_drain))) {
      handover.held_webhooks.push_back(std::move(*held));
      handover.leaving.push_back(instance);
    } else {
      give_up_on(*instance);
    }
  }
  return handover;
}

Roster::Instances Roster::retire(const std::vector<Instance*>& leaving) {
  Instances retired;
  for (Instance* instance : leaving) {
    instance->stop(os::CancelScope().within(patience_));
    log::info("plugin stopped", {{"plugin", instance->name()}, {"version", instance->version()}});
    const std::scoped_lock lock(mutex_);
    retired.splice(retired.end(), running_, std::ranges::find(running_, instance->name(), &Instance::name));
  }
  return retired;
}

void Roster::restore(const Instances& retired, const os::CancelScope& scope) {
  Instances again;
  for (const Instance& instance : retired) {
    try {
      // One that fails stays in the list, so that its webhooks stay registered and it is tried again.
      again.emplace_back(instance.library(), instance.config()).start(services_, scope);
    } catch (const Error& error) {
      log::error("cannot start a plugin again as it was",
                 {{"plugin", instance.name()}, {"error", error.what()}});
    }
  }
  admit(again);
}

void Roster::admit(Instances& started) {
  const std::scoped_lock lock(mutex_);
  running_.splice(running_.end(), started);
}

// A webhook that is no longer wanted allows everything, for as long as the API server may still call it.
void Roster::stand_in_for_removed_webhooks(const Instances& retired, const Instances& wanted) {
  std::set<std::string> served;
  for (const Instance& instance : wanted) {
    for (const auto& webhook : instance.declarations().webhooks) served.insert(webhook.hook.path);
  }
  const auto allow = [](const webhook::Review&, const os::CancelScope&) { return webhook::Verdict(); };
  for (const Instance& instance : retired) {
    for (const auto& webhook : instance.declarations().webhooks) {
      if (served.contains(webhook.hook.path)) continue;
      keep_for(removed_webhooks_linger,
               std::make_shared<os::Cleanup>(services_.webhooks.add({}, webhook.hook, allow)));
    }
  }
}

void Roster::forget_crashes_of_others() {
  std::set<std::string> fingerprints;
  for (const Instance& instance : running_) fingerprints.insert(instance.fingerprint());
  services_.crashes.keep_only(fingerprints);
}

void Roster::keep_for(os::Duration time, std::shared_ptr<void> thing) {
  lingering_.emplace(os::Clock::now() + time, std::move(thing));
}

bool Roster::supervise() {
  lingering_.erase(lingering_.begin(), lingering_.upper_bound(os::Clock::now()));
  bool any_ended = false;
  for (Instance& instance : running_) {
    instance.supervise();
    any_ended = any_ended || (!is_active(instance) && instance.drain(os::CancelScope().within(0s)));
  }
  return any_ended;
}

void Roster::drain() {
  for (Instance& instance : running_) instance.cancel();
  for (Instance& instance : running_) instance.drain();
}

void Roster::stop() {
  for (Instance& instance : running_) instance.stop(os::CancelScope().within(patience_));
  lingering_.clear();
  const std::scoped_lock lock(mutex_);
  running_.clear();
}

void Roster::for_each(const std::function<void(Instance&)>& visit) {
  const std::scoped_lock lock(mutex_);
  for (Instance& instance : running_) visit(instance);
}

}  // namespace davit::manager
