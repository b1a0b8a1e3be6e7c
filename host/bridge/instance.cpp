#include "bridge/instance.hpp"

#include "admission/router.hpp"
#include "bridge/call.hpp"
#include "bridge/callbacks.hpp"
#include "bridge/convert.hpp"
#include "bridge/services.hpp"
#include "bridge/tables.hpp"
#include "config/config.hpp"
#include "telemetry/metrics.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

namespace davit::bridge {

Instance::Instance(Library library, const config::Plugin& config)
    : name_(config.name),
      library_(std::move(library)),
      declarations_{.rights = Rights(config.rights)},
      request_pool_(name_, {.threads = request_threads, .idle_lifetime = std::chrono::seconds(5)}) {
  const std::string settings = config.settings.is_null() ? "{}" : config.settings.dump();
  davit_call call(*this, Phase::Setup);
  if (invoke(call, [&] { return library_.entry().create(&host_table, &call, to_abi(settings), &self_); }) !=
      DAVIT_OK) {
    throw Error(Code::Invalid, concat("plugin ", name_, ": setup failed: ", call.failure()));
  }
}

Instance::~Instance() {
  stop({});
  if (!library_.entry().destroy) return;
  davit_call call(*this, Phase::Setup);
  invoke(call, [this] {
    library_.entry().destroy(self_);
    return DAVIT_OK;
  });
}

bool Instance::needs_leadership() const {
  return std::ranges::any_of(declarations_.controllers, &davit_controller::needs_leadership);
}

void Instance::start(Services& services, const os::Scope& scope) {
  services_ = &services;
  open();
  const std::scoped_lock lock(starting_);
  davit_call call(*this, Phase::Working, scope);
  if (library_.entry().start &&
      invoke(call, [&] { return library_.entry().start(self_, &call); }) != DAVIT_OK) {
    cancel();
    throw Error(Code::Failed, concat("plugin ", name_, ": start failed: ", call.failure()));
  }
  started_ = true;
  connect();
  serve_webhooks();
}

// Makes what the plugin's start may use, none of which calls into the plugin yet.
void Instance::open() {
  for (davit_cache& cache : declarations_.caches) cache.open(*services_);
  for (davit_controller& controller : declarations_.controllers) {
    controller.running.emplace(
        controller.options,
        [this, &controller](const runtime::WorkQueue::Item& item, const os::Scope& scope) {
          return reconcile(*this, controller, item, scope);
        },
        services_->metrics);
  }
}

std::vector<cache::Informer::Handler> Instance::handlers_of(const davit_cache* cache,
                                                            const davit_cache_group* group) {
  std::vector<cache::Informer::Handler> handlers;
  for (davit_controller& controller : declarations_.controllers) {
    for (const Trigger& trigger : controller.triggers) {
      if (trigger.cache != cache || trigger.group != group || trigger.mapping == DAVIT_MAP_NOTHING) continue;
      handlers.emplace_back(std::bind_front(wake, std::ref(*this), std::ref(controller), std::cref(trigger)));
    }
  }
  return handlers;
}

void Instance::connect() {
  for (davit_index& index : declarations_.indexes) {
    index.index.emplace(*index.cache->view, [this, &index](const cache::Object& object) {
      return index_values(*this, index, object);
    });
  }
  for (davit_metric& metric : declarations_.metrics) {
    registrations_.push_back(
        services_->metrics.expose(metric.registry(), [this, &metric] { collect(*this, metric); }));
  }
  for (davit_cache_group& group : declarations_.groups) {
    group.running.emplace(*services_, declarations_.rights, group.pattern, handlers_of(nullptr, &group));
  }
  for (davit_cache& cache : declarations_.caches) {
    for (const auto& handler : handlers_of(&cache, nullptr)) {
      std::ranges::move(cache.view->subscribe(handler), std::back_inserter(registrations_));
    }
  }
  for (davit_controller& controller : declarations_.controllers) {
    controller.running->start([this, &controller](const os::Scope& scope) {
      const auto synced = [&](const Trigger& trigger) {
        return !trigger.cache || trigger.cache->view->wait_until_synced(scope);
      };
      return std::ranges::all_of(controller.triggers, synced) &&
             (!controller.needs_leadership || services_->wait_until_leading(scope));
    });
  }
}

void Instance::serve_webhooks() {
  admission::Router& router = services_->webhooks;
  for (const Declarations::Webhook& webhook : declarations_.webhooks) {
    registrations_.push_back(
        router.add(name_, webhook.hook, std::bind_front(review, std::ref(*this), std::cref(webhook))));
  }
  for (const Declarations::Conversion& conversion : declarations_.conversions) {
    registrations_.push_back(router.add(conversion.group, conversion.kind,
                                        std::bind_front(convert, std::ref(*this), std::cref(conversion))));
  }
}

void Instance::spawn(std::string name, std::function<void(const os::Scope&)> task) {
  const std::scoped_lock lock(spawning_);
  if (stop_.stop_requested()) throw Error(Code::Cancelled, "the plugin is stopping");
  tasks_.spawn(std::move(name), [this, task = std::move(task)] {
    std::unique_lock<std::mutex>{starting_}.unlock();
    task(os::Scope(stop_.get_token()));
  });
}

void Instance::cancel() {
  {
    const std::scoped_lock lock(spawning_);
    stop_.request_stop();
  }
  for (davit_controller& controller : declarations_.controllers) {
    if (controller.running) controller.running->request_stop();
  }
}

void Instance::drain() {
  cancel();
  for (davit_controller& controller : declarations_.controllers) {
    if (controller.running) controller.running->join({});
  }
  tasks_.join({});
}

void Instance::stop(const os::Scope& scope) {
  drain();
  registrations_.clear();
  // The handlers of one group may read another.
  for (davit_cache_group& group : declarations_.groups) {
    if (group.running) group.running->clear();
  }
  for (davit_cache_group& group : declarations_.groups) group.running.reset();
  for (davit_index& index : declarations_.indexes) index.index.reset();
  if (std::exchange(started_, false) && library_.entry().stop) {
    davit_call call(*this, Phase::Working, scope);
    if (invoke(call, [&] { return library_.entry().stop(self_, &call); }) != DAVIT_OK) {
      log::error("a plugin's stop failed", {{"plugin", name_}, {"error", call.failure()}});
    }
  }
  for (davit_controller& controller : declarations_.controllers) controller.running.reset();
  for (davit_cache& cache : declarations_.caches) cache.view.reset();
}

}  // namespace davit::bridge
