#pragma once

#include "config/config.hpp"
#include "manager/host_declarations.hpp"
#include "os/cancel_scope.hpp"
#include "webhook/configuration.hpp"

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace davit::api {
class Client;
}

namespace davit::manager {

/// Decides when the webhooks of a plugin that moves between hosts change hands, so that the API server always
/// has one that answers. The new host registers them once all of its Pods serve them. The old host then takes
/// them out of its configurations, and a little later stops the plugin. This class is not thread-safe.
class PluginMoves {
 public:
  PluginMoves(const config::Config& config, std::string own_namespace, api::Client& client);

  /// Call this at start and after each reload.
  void set_declarations(const HostDeclarations& declared);
  /// Reads the state of each unfinished move, and logs its own failures. Returns whether the result of
  /// `without_unregistered` has changed.
  bool poll(const os::CancelScope& scope);

  /// Removes the webhooks and conversions that are not this host's to register at present. Returns nothing if
  /// that is not known yet.
  [[nodiscard]] std::optional<webhook::WebhookSet> without_unregistered(webhook::WebhookSet webhooks) const;
  /// Returns whether the plugin with that fingerprint has moved out, and so need not run any more.
  [[nodiscard]] bool has_left(const std::string& fingerprint) const;

 private:
  struct Move {
    std::string plugin;
    /// This is empty if the plugin is moving in.
    std::string destination;
    /// For each type of webhook that the plugin has, whether that is the mutating type.
    std::set<bool> webhook_types;
    std::vector<std::string> crds;

    bool has_been_read = false;
    /// True once the webhooks are for the new host to register.
    bool has_changed_hands = false;
    /// When a plugin that is moving out was seen to have changed hands.
    os::Instant departed_at = os::Instant::max();
  };

  void follow_arrivals(const os::CancelScope& scope);
  void follow_departure(Move& move, const os::CancelScope& scope) const;
  [[nodiscard]] bool has_settled(os::Instant change) const;
  [[nodiscard]] bool is_registered_here(const Move& move, const os::CancelScope& scope) const;
  [[nodiscard]] bool is_registered_by(const std::string& host, const Move& move, bool mutating,
                                      const os::CancelScope& scope) const;
  [[nodiscard]] bool converts_any(const Move& move, const os::CancelScope& scope) const;
  [[nodiscard]] bool has_rolled_out(const os::CancelScope& scope) const;

  const config::Config& config_;
  const std::string own_namespace_;
  api::Client& client_;
  /// The key is the plugin's fingerprint.
  std::map<std::string, Move> moves_;
  /// Since when the host's Deployment has been seen to be rolled out.
  os::Instant rolled_out_at_ = os::Instant::max();
  std::string last_error_;
};

}  // namespace davit::manager
