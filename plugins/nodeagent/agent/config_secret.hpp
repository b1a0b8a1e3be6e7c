#pragma once

#include "nodeagent/node/settings.hpp"

#include <davit/setup.hpp>

#include <optional>

namespace nodeagent {

/// Watches the Secret that holds the OperatingSystemConfig. A node may be allowed to read only its own
/// Secret, so that is watched by name. If the name comes from a file on the node, which setup may not read,
/// the watch is one that starts at run time.
class ConfigSecret {
 public:
  ConfigSecret(davit::Setup& setup, const Settings& settings);

  /// Call this when the plugin starts, once the settings have the Secret's name.
  void start(davit::Context& ctx) const;

  [[nodiscard]] davit::Key key() const {
    return {std::string(secret_namespace), settings_.agent.secret_name};
  }
  /// If this is true, no change enqueues a key before some reconcile has called `get`.
  [[nodiscard]] bool is_watched_at_run_time() const { return group_.has_value(); }
  /// Makes the Secret's creation, its deletion and each update that passes `filter` enqueue `key()`.
  void triggers(davit::ControllerSetup& controller, const davit::Filter& filter) const;
  /// Returns nothing if the Secret does not exist, or if its watch has not synced yet, in which case the key
  /// is reconciled again when it has. Throws if the Secret cannot be watched.
  std::optional<davit::Object> get(davit::Context& ctx) const;

 private:
  const Settings& settings_;
  /// Exactly one of these two is set.
  std::optional<davit::Cache> cache_;
  std::optional<davit::CacheGroup> group_;
};

/// A filter for updates of the Secret that change the OperatingSystemConfig.
bool has_new_config(const davit::Object& before, const davit::Object& after);

}  // namespace nodeagent
