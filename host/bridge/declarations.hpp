#pragma once

#include "bridge/rbac_rules.hpp"
#include "cache/watch_spec.hpp"
#include "config/listen.hpp"
#include "controller/controller.hpp"
#include "webhook/configuration.hpp"

#include <string>
#include <type_traits>
#include <vector>

namespace davit::bridge {

/// Everything that a plugin declared in its setup, as a plain value. It has no pointer into the plugin and no
/// running state, so it can be copied and kept after the plugin is destroyed. The callbacks are in `Handles`.
struct Declarations {
  struct Cache {
    cache::WatchSpec spec;
    bool cluster_scoped = false;
    /// "PLURAL.GROUP", which is the name of the kind's CRD if it has one. It is empty for a run-time watch.
    std::string resource;
  };
  struct Controller {
    controller::Controller::Options options;
    bool needs_leadership = true;
  };
  struct Conversion {
    std::string crd;
    std::string group;
    std::string kind;
  };
  struct Crd {
    std::string name;
    std::string json;
  };
  struct Listener {
    std::string name;
    config::Listen address;
    /// This is empty for a listener without TLS.
    std::string cert_dir;
  };
  struct Metric {
    std::string name;
    /// True if the metric's series must be removed when the namespace in their label is deleted.
    bool keeps_series_by_namespace = false;
  };

  /// Returns whether an action or one of the controllers runs only on the leader.
  [[nodiscard]] bool needs_leadership() const;
  [[nodiscard]] bool keeps_series_by_namespace() const;

  /// The plugin's name in the config.
  std::string name;
  std::string version;
  /// A hash that is the same for plugins with the same name, code and config.
  std::string fingerprint;

  /// True if the plugin causes no effect outside the API in a plan, and so may be started in one.
  bool supports_plans = false;
  bool acts_on_leading = false;
  RbacRules rbac;
  std::vector<Cache> caches;
  /// The selectors and fields of each group of caches whose kinds are named at run time.
  std::vector<cache::WatchSpec> cache_groups;
  std::vector<Controller> controllers;
  std::vector<Crd> crds;
  std::vector<webhook::Webhook> webhooks;
  std::vector<Conversion> conversions;
  std::vector<Listener> listeners;
  std::vector<Metric> metrics;
};

static_assert(std::is_copy_constructible_v<Declarations> && std::is_aggregate_v<Declarations>);

}  // namespace davit::bridge
