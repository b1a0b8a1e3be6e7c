#pragma once

#include "bridge/declarations.hpp"
#include "config/config.hpp"
#include "crds/crd_installer.hpp"
#include "webhook/configuration.hpp"

#include <set>
#include <string>
#include <vector>

namespace davit::manager {

/// A config together with what its enabled plugins declare, as a plain value. `davit check`, `davit
/// manifests` and the running manager all derive what the host needs in a cluster from this.
struct HostDeclarations {
  /// Throws `Code::Invalid` if two controllers, metrics, CRDs or webhooks have the same name. They would
  /// share a field manager, series, a schema or a path.
  void check_names_are_unique() const;

  /// Returns a plugin's entry in the config.
  [[nodiscard]] const config::Plugin& entry_of(const bridge::Declarations& plugin) const;
  /// Returns the names of the plugins that this host reconciles under its own Lease.
  [[nodiscard]] std::set<std::string> plugins_needing_lease() const;
  /// Returns whether the host must compete for its own Lease.
  [[nodiscard]] bool needs_lease() const { return !plugins_needing_lease().empty(); }
  /// Returns the Leases that plugins name, whether or not those are enabled.
  [[nodiscard]] std::set<config::LeaseName> plugin_leases() const;
  [[nodiscard]] webhook::WebhookSet webhook_set(const std::string& own_namespace) const;
  /// Returns the plugins' CRDs. A converted CRD names the conversion webhook from the start, so that until
  /// the `caBundle` is injected its conversions fail, and do not silently drop fields.
  [[nodiscard]] std::vector<crds::WantedCrd> crds(const webhook::WebhookSet& webhooks) const;

  config::Config config;
  /// The plugins are in the order of the config.
  std::vector<bridge::Declarations> plugins;
};

}  // namespace davit::manager
