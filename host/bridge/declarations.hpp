// What a plugin declares in its setup. The ABI's handles point to these structs, whose last members
// are filled only while the instance runs.
#pragma once

#include "bridge/deferred_changes.hpp"
#include "bridge/dynamic_informers.hpp"
#include "bridge/metric.hpp"
#include "bridge/rbac_rules.hpp"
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

struct davit_cache {
  void open(davit::bridge::Services& services);

  davit::cache::WatchSpec spec;
  bool cluster_scoped = false;
  /// "PLURAL.GROUP", which is the name of its CRD if it has one. It is empty for a member of a group.
  std::string resource;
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

struct davit_controller {
  /// What the key names in a cache whose objects it reconciles, or null.
  [[nodiscard]] davit::json::ObjectPtr object_of(const davit::Key& key) const;
  /// Whether one of its triggers is a cache of that CRD's kind.
  [[nodiscard]] bool uses_crd(std::string_view name) const;

  davit::controller::Controller::Options options;
  bool needs_leadership = true;
  void* context = nullptr;
  decltype(davit_controller_spec::reconcile) reconcile = nullptr;
  std::vector<davit::bridge::Trigger> triggers;
  /// Its host has become the leader. Until the controller starts, it waits for its caches to be listed again.
  std::atomic<bool> is_catching_up = false;
  std::optional<davit::controller::Controller> running;
};

namespace davit::bridge {

/// Throws `Code::Invalid` for a bad namespace, selector or path.
cache::WatchSpec to_watch_spec(const davit_cache_spec& spec);

struct Declarations {
  struct Crd {
    std::string name;
    std::string json;
  };
  struct Webhook {
    webhook::Webhook hook;
    void* context = nullptr;
    decltype(davit_webhook_spec::review) review = nullptr;
  };
  struct Conversion {
    std::string crd;
    std::string group;
    std::string kind;
    void* context = nullptr;
    decltype(davit_conversion_spec::convert) convert = nullptr;
  };

  RbacRules rbac;
  std::vector<Crd> crds;
  std::vector<Webhook> webhooks;
  std::vector<Conversion> conversions;
  // Lists, because plugins hold the addresses.
  std::list<davit_cache> caches;
  std::list<davit_cache_group> groups;
  std::list<davit_index> indexes;
  std::list<davit_controller> controllers;
  std::list<davit_metric> metrics;
};

}  // namespace davit::bridge
