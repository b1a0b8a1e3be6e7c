// The structs that the ABI's handles point to. Each has the plugin's callbacks for one thing that it
// declared, and the running cache or controller, which exists only while the plugin is started.
#pragma once

#include "bridge/declarations.hpp"
#include "bridge/deferred_changes.hpp"
#include "bridge/dynamic_informers.hpp"
#include "bridge/leading_actions.hpp"
#include "bridge/listener.hpp"
#include "bridge/metric.hpp"
#include "bridge/namespace_gate.hpp"
#include "cache/multi_namespace_cache.hpp"
#include "cache/watch_spec.hpp"
#include "controller/controller.hpp"
#include "webhook/configuration.hpp"

#include <davit/abi.h>

#include <atomic>
#include <list>
#include <memory>
#include <optional>
#include <string>
#include <vector>

struct davit_cache : davit::bridge::Declarations::Cache {
  explicit davit_cache(Cache declared) : Cache(std::move(declared)) {}

  /// Starts or joins the cache's informers. `namespaces` is the host's scope.
  void open(davit::cache::InformerFactory& informers, const davit::cache::NamespaceScope& namespaces);

  std::optional<davit::cache::MultiNamespaceCache> view;
};

struct davit_cache_group {
  davit::cache::WatchSpec pattern;
  std::optional<davit::bridge::DynamicInformers> running;
};

struct davit_index {
  davit_cache* cache = nullptr;
  davit_index_fn function = nullptr;
  void* context = nullptr;
  std::optional<davit::cache::MultiNamespaceCache::Index> index;
};

namespace davit::bridge {

/// Says how the changes in one cache or group of caches become keys of a controller.
struct Trigger {
  davit_cache* cache = nullptr;
  davit_cache_group* group = nullptr;
  davit_mapping mapping = DAVIT_MAP_SELF;
  std::string owner_group;
  std::string owner_kind;
  bool owner_cluster_scoped = false;
  void* context = nullptr;
  decltype(davit_trigger::map) map = nullptr;
  decltype(davit_trigger::filter) filter = nullptr;
  std::shared_ptr<DeferredChanges> deferred = std::make_shared<DeferredChanges>();
};

}  // namespace davit::bridge

struct davit_controller : davit::bridge::Declarations::Controller {
  explicit davit_controller(const Controller& declared) : Controller(declared) {}

  /// Returns the cached object that `key` names, if the controller reconciles a cache that has one.
  [[nodiscard]] davit::json::ObjectPtr object_of(const davit::Key& key) const;
  /// Returns whether one of the controller's triggers is a cache of that CRD's kind.
  [[nodiscard]] bool uses_crd(std::string_view name) const;

  void* context = nullptr;
  decltype(davit_controller_spec::reconcile) reconcile = nullptr;
  std::vector<davit::bridge::Trigger> triggers;
  /// True once the host has become the leader, after which the controller waits for its caches to relist.
  std::atomic<bool> is_catching_up = false;
  /// True once they have, if the controller then waits for the plugin's `LeadingActions`.
  std::atomic<bool> awaits_leading_actions = false;
  davit::bridge::NamespaceGate gate;
  std::optional<davit::controller::Controller> running;
};

namespace davit::bridge {

/// Throws `Code::Invalid` for an invalid namespace, selector or path.
cache::WatchSpec to_watch_spec(const davit_cache_spec& spec);

struct Handles {
  struct Webhook {
    webhook::Webhook hook;
    void* context = nullptr;
    decltype(davit_webhook_spec::review) review = nullptr;
  };
  struct Conversion : Declarations::Conversion {
    void* context = nullptr;
    decltype(davit_conversion_spec::convert) convert = nullptr;
  };

  std::vector<Webhook> webhooks;
  std::vector<Conversion> conversions;
  LeadingActions on_leading;
  // These are lists because the plugin holds the addresses of their elements.
  std::list<davit_cache> caches;
  std::list<davit_cache_group> groups;
  std::list<davit_index> indexes;
  std::list<davit_controller> controllers;
  std::list<davit_listener> listeners;
  std::list<davit_metric> metrics;
};

}  // namespace davit::bridge
