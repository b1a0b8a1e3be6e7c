#include "bridge/instance.hpp"

#include "bridge/blockers.hpp"
#include "bridge/call.hpp"
#include "bridge/callbacks.hpp"
#include "bridge/client_wrappers.hpp"
#include "bridge/convert.hpp"
#include "bridge/lease_fence.hpp"
#include "bridge/services.hpp"
#include "bridge/tables.hpp"
#include "cache/informer_factory.hpp"
#include "crash/crash_history.hpp"
#include "crds/crd_installer.hpp"
#include "leaderelection/plugin_lease.hpp"
#include "telemetry/metrics.hpp"
#include "webhook/router.hpp"

#include <davit/names.hpp>

#include <algorithm>
#include <iterator>
#include <utility>

namespace davit::bridge {
namespace {

constexpr os::ThreadPool::Limits request_pool_limits{.threads = 8 * Instance::request_threads,
                                                     .idle_lifetime = std::chrono::seconds(5),
                                                     .threads_per_group = Instance::request_threads};

std::string fingerprint_of(const config::Plugin& config, const Library& library) {
  Json parts = Json::array({config.name, library.digest(), config.rbac_rules, config.settings});
  // Optional keys count only if they are set, because stored crash records name the fingerprints of
  // release 1.0.
  if (config.lease) parts.push(config.lease->to_string());
  if (!config.moving_to.empty() || config.moving_in) parts.push(config.moving_to);
  return short_hash(parts.dump(), 16);
}

// Waits for a list that began at `since` or later, and closes the namespaces where that is forbidden. Returns
// false if the scope ends first.
bool wait_for_cache(davit_controller& controller, const davit_cache& cache, os::Instant since,
                    const os::CancelScope& scope) {
  const auto forbidden = cache.view->wait_until_synced(scope, since);
  if (forbidden) controller.gate.close_until_synced(*forbidden, since);
  return forbidden.has_value();
}

}  // namespace

Instance::Instance(Library library, config::Plugin config)
    : config_(std::move(config)),
      library_(std::move(library)),
      declarations_{.name = config_.name,
                    .version = copy(library_.entry().version),
                    .fingerprint = fingerprint_of(config_, library_),
                    .rbac = RbacRules(config_.rbac_rules)},
      request_pool_(name(), request_pool_limits),
      admission_request_pool_(name(), request_pool_limits) {
  const std::string settings = config_.settings.is_null() ? "{}" : config_.settings.dump();
  davit_call call(*this, "its setup", Phase::Setup);
  if (invoke(call, [&] { return library_.entry().create(&host_table, &call, to_abi(settings), &self_); }) !=
      DAVIT_OK) {
    throw Error(Code::Invalid, concat("plugin ", name(), ": setup failed: ", call.failure()));
  }
}

Instance::~Instance() {
  stop({});
  if (!library_.entry().destroy) return;
  davit_call call(*this, "its destruction", Phase::Setup);
  invoke(call, [this] {
    library_.entry().destroy(self_);
    return DAVIT_OK;
  });
}

void Instance::start(Services& services, const os::CancelScope& scope) {
  services_ = &services;
  const bool quarantined = services.crashes.is_quarantined(fingerprint());
  unchecked_client_ = services.make_client(name());
  if (config_.lease && !quarantined && !services.is_plan()) {
    lease_ = services.plugin_lease(*config_.lease);
    unchecked_client_ = with_lease_fence(unchecked_client_, lease_, is_starting_);
  }
  client_ = with_usage(
      with_rbac(with_namespace_selector(unchecked_client_, services.namespaces, declarations_.rbac),
                declarations_.rbac),
      usage_);
  cleanups_.push_back(usage_.expose(services.metrics, {name(), version(), quarantined}));
  if (services.namespaces.has_selector())
    namespace_follower_.emplace(name(), handles_, declarations_.rbac, services.namespaces);
  if (!services.is_plan()) open_ports(*this);
  if (quarantined) return enter_quarantine();

  open();
  const std::scoped_lock lock(start_mutex_);
  davit_call call(*this, "its start", Phase::Working, scope);
  is_starting_ = true;
  const bool failed = library_.entry().start &&
                      invoke(call, [&] { return library_.entry().start(self_, &call); }) != DAVIT_OK;
  is_starting_ = false;
  if (failed) {
    cancel();
    throw Error(Code::Failed, concat("plugin ", name(), ": start failed: ", call.failure()));
  }
  started_ = true;
  subscribe();
  if (!services.is_plan()) {
    std::ranges::move(serve_listeners(*this), std::back_inserter(cleanups_));
    start_controllers();
    serve_webhooks();
  }
  set_state(State::Running);
  log::info("plugin started", {{"plugin", name()}, {"version", version()}});
  if (!lease_ || !config_.moving_to.empty()) return;
  on_loss_of_lease_.emplace(lease_->lost(), [this] { cancel(); });
  lease_->compete();
}

// Creates the caches and work queues that the plugin's start callback may use. Nothing calls into the plugin
// yet.
void Instance::open() {
  for (davit_cache& cache : handles_.caches) cache.open(services_->caches, services_->namespaces);
  if (namespace_follower_) namespace_follower_->follow();
  for (davit_controller& controller : handles_.controllers) {
    controller.running.emplace(
        controller.options,
        [this, &controller](const controller::WorkQueue::Item& item, const os::CancelScope& scope) {
          return reconcile_if_selected(controller, item, scope);
        },
        services_->metrics);
  }
}

controller::Result Instance::reconcile_if_selected(davit_controller& controller,
                                                   const controller::WorkQueue::Item& item,
                                                   const os::CancelScope& scope) {
  if (!namespace_follower_) return reconcile(*this, controller, item, scope);
  bool ran = false;
  controller::Result result =
      namespace_follower_->run(item.key.ns, scope, [&](const os::CancelScope& narrower) {
        ran = true;
        return reconcile(*this, controller, item, narrower);
      });
  if (!ran) services_->history.record(controller.options.name, item, {}, result, {}, 0);
  return result;
}

std::vector<cache::Informer::Handler> Instance::handlers_of(const davit_cache* cache,
                                                            const davit_cache_group* group) {
  std::vector<cache::Informer::Handler> handlers;
  for (davit_controller& controller : handles_.controllers) {
    for (const Trigger& trigger : controller.triggers) {
      if (trigger.cache != cache || trigger.group != group || trigger.mapping == DAVIT_MAP_NOTHING) continue;
      handlers.emplace_back(
          std::bind_front(enqueue_for_change, std::ref(*this), std::ref(controller), std::cref(trigger)));
    }
  }
  return handlers;
}

// Makes changes in the caches reach the plugin's indexes and work queues.
void Instance::subscribe() {
  for (davit_index& index : handles_.indexes) {
    index.index.emplace(*index.cache->view, [this, &index](const json::Object& object) {
      return index_values(*this, index, object);
    });
  }
  // A cache group holds the informers that reconciles start, for kinds that are not known at setup.
  for (davit_cache_group& group : handles_.groups) {
    group.running.emplace(DynamicInformers::Deps{services_->discovery, services_->caches,
                                                 services_->namespaces, declarations_.rbac},
                          group.pattern, handlers_of(nullptr, &group));
  }
  for (davit_cache& cache : handles_.caches) {
    for (const auto& handler : handlers_of(&cache, nullptr))
      cleanups_.push_back(cache.view->subscribe(handler));
  }
}

void Instance::start_controllers() {
  for (davit_metric& metric : handles_.metrics) {
    cleanups_.push_back(
        services_->metrics.expose(metric.registry(), [this, &metric] { collect(*this, metric); }));
  }
  // The metric series of a namespace are deleted with it. A namespace-scoped host does not need that, since
  // its set of namespaces is fixed, or its series go when a namespace leaves.
  if (declarations_.keeps_series_by_namespace() && services_->namespaces.is_cluster_wide())
    namespace_series_.emplace(services_->caches);
  cleanups_.push_back(expose_blockers(*this));
  for (davit_controller& controller : handles_.controllers) {
    controller.running->start(std::bind_front(&Instance::wait_until_runnable, this, std::ref(controller)));
  }
  if (declarations_.acts_on_leading && config_.moving_to.empty())
    spawn(name(), std::bind_front(&Instance::run_leading_actions, this));
}

bool Instance::wait_until_runnable(davit_controller& controller, const os::CancelScope& scope) {
  if (!config_.moving_to.empty()) return false;
  // A plugin's own Lease comes first, because its CRDs are not installed until that is held.
  std::optional<os::Instant> vacant_since;
  if (lease_) {
    vacant_since = lease_->wait_until_held(scope);
    if (!vacant_since) return false;
  }
  const auto synced = [&](const Trigger& trigger) {
    return !trigger.cache || wait_for_cache(controller, *trigger.cache, os::Instant::min(), scope);
  };
  // Wait for the CRDs, because with an older schema the API server would prune the fields that the controller
  // now writes. If an update of a CRD fails, only the controllers that use that CRD go on waiting.
  const auto is_up_to_date = [&](const Declarations::Crd& crd) {
    return services_->crds->wait_for(crd.name, fingerprint(), controller.uses_crd(crd.name), scope);
  };
  if (!std::ranges::all_of(declarations_.crds, is_up_to_date)) return false;
  if (!std::ranges::all_of(controller.triggers, synced)) return false;
  // A function that maps a change to keys fails if it reads a cache that has not synced yet.
  retry_mappers(*this, controller);
  if (!lease_) {
    if (!controller.needs_leadership) return true;
    vacant_since = services_->wait_until_leading(name(), scope);
  }
  if (!vacant_since || !wait_for_new_lists(controller, *vacant_since, scope)) return false;
  controller.awaits_leading_actions = controller.needs_leadership && !handles_.on_leading.is_done();
  return !controller.awaits_leading_actions || handles_.on_leading.wait(scope);
}

// A standby's watches may lag by an unknown time, so only a new list is sure to include everything that the
// last leader wrote. This waits for all synced caches of the plugin, since a controller can read any of them.
bool Instance::wait_for_new_lists(davit_controller& controller, os::Instant since,
                                  const os::CancelScope& scope) {
  controller.is_catching_up = true;
  services_->caches.relist_if_older_than(since);
  if (namespace_follower_) namespace_follower_->require_lists_since(since);
  if (!services_->namespaces.wait_until_known(scope, since)) return false;
  return std::ranges::all_of(handles_.caches, [&](const davit_cache& cache) {
    const auto has_synced = [](const auto& informer) { return informer->synced(); };
    return std::ranges::none_of(cache.view->informers(), has_synced) ||
           wait_for_cache(controller, cache, since, scope);
  });
}

// The actions see caches that are as new as those of a first reconcile. But they do not wait for a cache
// whose kind is missing or forbidden, since that would block the controllers that do not use it.
void Instance::run_leading_actions(const os::CancelScope& scope) {
  const auto since = lease_ ? lease_->wait_until_held(scope) : services_->wait_until_leading(name(), scope);
  if (!since) return;
  for (const Declarations::Crd& crd : declarations_.crds) {
    if (!services_->crds->wait_for(crd.name, fingerprint(), false, scope)) return;
  }
  services_->caches.relist_if_older_than(*since);
  if (namespace_follower_) namespace_follower_->require_lists_since(*since);
  if (!services_->namespaces.wait_until_known(scope, *since)) return;
  const auto can_sync = [](const auto& informer) {
    const auto problem = informer->health().problem();
    return !problem || problem->code() == Code::NotSynced;
  };
  for (const davit_cache& cache : handles_.caches) {
    while (std::ranges::any_of(cache.view->informers(), can_sync) &&
           !cache.view->wait_until_synced(scope.within(std::chrono::milliseconds(100)), *since)) {
      if (scope.ended()) return;
    }
  }
  if (!scope.ended()) handles_.on_leading.run_until_done(*this, scope);
}

void Instance::serve_webhooks() {
  webhook::Router& router = services_->webhooks;
  for (const Handles::Webhook& webhook : handles_.webhooks) {
    cleanups_.push_back(
        router.add(name(), webhook.hook, std::bind_front(review, std::ref(*this), std::cref(webhook))));
  }
  for (const Handles::Conversion& conversion : handles_.conversions) {
    cleanups_.push_back(router.add(name(), conversion.group, conversion.kind,
                                   std::bind_front(convert, std::ref(*this), std::cref(conversion))));
  }
}

void Instance::enter_quarantine() {
  const auto reject = [this]() -> Error {
    return {Code::Failed, concat("the plugin ", name(), " is quarantined for crashing the host")};
  };
  for (const Handles::Webhook& webhook : handles_.webhooks) {
    cleanups_.push_back(services_->webhooks.add(
        name(), webhook.hook, [reject](const auto&, const auto&) -> webhook::Verdict { throw reject(); }));
  }
  for (const Handles::Conversion& conversion : handles_.conversions) {
    cleanups_.push_back(
        services_->webhooks.add(name(), conversion.group, conversion.kind,
                                [reject](const auto&, const auto&) -> std::string { throw reject(); }));
  }
  std::ranges::move(refuse_on_listeners(*this), std::back_inserter(cleanups_));
  // Each controller's own kind is still watched, so that a change to an object that it crashed on is seen.
  for (const davit_controller& controller : handles_.controllers) {
    for (const Trigger& trigger : controller.triggers) {
      if (trigger.mapping == DAVIT_MAP_SELF && trigger.cache)
        trigger.cache->open(services_->caches, services_->namespaces);
    }
  }
  set_state(State::Quarantined);
  log::error(
      "a plugin is quarantined for crashing the host, until its file, its config or an object that it "
      "crashed on changes",
      {{"plugin", name()}, {"version", version()}});
}

// Returns whether an object that the plugin crashed on has a new UID or generation, or a new resourceVersion
// if its kind has no generation. It is compared with the first state that was seen in quarantine, so a write
// that the plugin made just before it crashed does not count.
bool Instance::has_object_changed_since_crash() {
  for (const auto& crash : services_->crashes.crashes_of(fingerprint())) {
    for (const davit_controller& controller : handles_.controllers) {
      if (controller.options.name != crash.crash_key.controller) continue;
      try {
        const json::ObjectPtr object = controller.object_of(crash.crash_key.key);
        std::string stamp;
        if (object)
          stamp = object->generation() > 0 ? concat(object->uid(), object->generation()) : object->version();
        if (crashed_objects_.try_emplace({controller.options.name, crash.crash_key.key}, stamp)
                .first->second != stamp)
          return true;
      } catch (const Error& error) {
        if (error.code() != Code::NotSynced) throw;
      }
    }
  }
  return false;
}

void Instance::supervise() {
  if (namespace_follower_ && state() != State::Stopped) namespace_follower_->follow();
  for (davit_controller& controller : handles_.controllers) {
    if (!controller.running) continue;
    controller.running->report_timeouts();
    controller.running->prune_idle_keys();
    for (const Key& key : controller.gate.open_synced())
      controller.running->enqueue(key, controller::background_priority, {}, {controller::Cause::Kind::Watch});
    if (state() == State::Running) retry_mappers(*this, controller);
  }
  if (namespace_series_) namespace_series_->remove_deleted(handles_.metrics);
  if (state() != State::Quarantined || !has_object_changed_since_crash()) return;
  log::info("lifting a plugin's quarantine, since an object that it crashed on has changed",
            {{"plugin", name()}});
  services_->crashes.lift_quarantine(fingerprint());
  // The manager replaces a cancelled instance with a new one.
  cancel();
}

Instance::State Instance::state() const {
  const std::scoped_lock lock(state_mutex_);
  return state_;
}

void Instance::set_state(State state) {
  const std::scoped_lock lock(state_mutex_);
  state_ = state;
}

void Instance::inspect(const std::function<void(State)>& look) const {
  const std::scoped_lock lock(state_mutex_);
  look(state_);
}

std::vector<std::shared_ptr<cache::Informer>> Instance::informers() const {
  std::vector<std::shared_ptr<cache::Informer>> all = dynamic_informers();
  inspect([&](State state) {
    for (const davit_cache& cache : handles_.caches) {
      if (state != State::Stopped && cache.view)
        std::ranges::copy(cache.view->informers(), std::back_inserter(all));
    }
  });
  return all;
}

std::vector<std::shared_ptr<cache::Informer>> Instance::dynamic_informers() const {
  std::vector<std::shared_ptr<cache::Informer>> all;
  inspect([&](State state) {
    for (const davit_cache_group& group : handles_.groups) {
      if (state != State::Stopped && group.running)
        std::ranges::move(group.running->informers(), std::back_inserter(all));
    }
  });
  return all;
}

void Instance::spawn(std::string name, std::function<void(const os::CancelScope&)> task) {
  const std::scoped_lock lock(spawn_mutex_);
  if (stop_.stop_requested()) throw Error(Code::Cancelled, "the plugin is stopping");
  tasks_.spawn(std::move(name), [this, task = std::move(task)] {
    // This waits until `start` has returned.
    std::unique_lock<std::mutex>{start_mutex_}.unlock();
    task(os::CancelScope(stop_.get_token()));
  });
}

void Instance::cancel() {
  if (state() != State::Stopped) set_state(State::Stopping);
  {
    const std::scoped_lock lock(spawn_mutex_);
    stop_.request_stop();
  }
  for (davit_controller& controller : handles_.controllers) {
    if (controller.running) controller.running->request_stop();
  }
}

bool Instance::drain(const os::CancelScope& scope) {
  cancel();
  const auto has_ended = [&](davit_controller& controller) {
    return !controller.running || controller.running->join(scope);
  };
  return std::ranges::all_of(handles_.controllers, has_ended) && tasks_.join(scope);
}

void Instance::stop(const os::CancelScope& scope) {
  on_loss_of_lease_.reset();
  drain();
  set_state(State::Stopped);
  cleanups_.clear();
  namespace_series_.reset();
  namespace_follower_.reset();
  // Stop all cache groups before destroying any, since the handlers of one group may read another.
  for (davit_cache_group& group : handles_.groups) {
    if (group.running) group.running->clear();
  }
  for (davit_cache_group& group : handles_.groups) group.running.reset();
  for (davit_index& index : handles_.indexes) index.index.reset();
  if (std::exchange(started_, false) && library_.entry().stop) {
    davit_call call(*this, "its stop", Phase::Working, scope);
    if (invoke(call, [&] { return library_.entry().stop(self_, &call); }) != DAVIT_OK) {
      log::error("a plugin's stop failed", {{"plugin", name()}, {"error", call.failure()}});
    }
  }
  for (davit_controller& controller : handles_.controllers) {
    controller.running.reset();
    controller.gate.clear();
  }
  for (davit_cache& cache : handles_.caches) cache.view.reset();
  for (davit_listener& listener : handles_.listeners) listener.port.reset();
}

}  // namespace davit::bridge
