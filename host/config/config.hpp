#pragma once

#include "config/listen.hpp"
#include "telemetry/log.hpp"

#include <davit/json.hpp>

#include <chrono>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace davit::config {

/// Names a Lease that another program has created.
struct LeaseName {
  std::string ns;
  std::string name;

  /// Returns "NAMESPACE/NAME".
  [[nodiscard]] std::string to_string() const { return ns + "/" + name; }
  auto operator<=>(const LeaseName&) const = default;
};

/// The entry of an enabled plugin in the config file.
struct Plugin {
  std::string name;
  std::string path;  ///< An absolute path. If it is empty, NAME.so is looked up on the plugin path.
  Json rbac_rules;   ///< The key `rights`: RBAC PolicyRules beyond those that the plugin declares.
  Json settings;     ///< The key `config`, typed by the plugin's schema and with its defaults filled in.
  /// The Lease that the plugin's controllers need, in place of the host's.
  std::optional<LeaseName> lease;
  /// If the plugin is moving to another host of the release, this is that host's name.
  std::string moving_to;
  /// True if the plugin is moving here from another host of the release.
  bool moving_in = false;
  /// The part of `settings` that the file sets, with its paths as they are written there.
  Json written_settings;
};

/// A validated config file. All paths in it are absolute.
struct Config {
  std::string name;
  /// The name that this host shares with its siblings. It is `name` unless the file sets another.
  std::string release;

  struct Cluster {
    std::string kubeconfig;
    std::vector<std::string> namespaces;
    /// A label selector for Namespaces. It is empty if `namespaces` is not.
    std::string namespace_selector;
    bool install_crds = true;
    bool owned_by_roles = false;
    /// If this is not set, the limit follows the API server.
    std::optional<std::size_t> max_writes_in_flight;
  } cluster;

  struct LeaderElection {
    bool enabled = true;
    std::chrono::nanoseconds lease_duration{};
    std::chrono::nanoseconds renew_deadline{};
    std::chrono::nanoseconds retry_period{};
  } leader_election;

  struct Admission {
    Listen listen;
    std::string url;  ///< This is empty, or an https URL with no query and no trailing slash.
    std::string service_namespace;
    std::string service_name;
    bool register_webhooks = true;
    std::string cert_dir;
    std::chrono::nanoseconds shutdown_delay{};
  } admission;

  Listen admin;
  bool details_for_anyone = false;
  std::size_t history = 0;
  log::Level log_level = log::Level::Info;
  log::Format log_format = log::Format::Text;
  std::string tracing_endpoint;
  std::chrono::nanoseconds shutdown_timeout{};
  std::string state_dir;
  std::string termination_log;
  std::vector<std::string> plugin_path;
  std::vector<Plugin> plugins;  ///< The plugins are in the order of the file.
  /// The Leases of the plugins that are listed but disabled.
  std::vector<LeaseName> leases_of_disabled_plugins;

  /// The directory of the config file, against which its relative paths were resolved.
  std::string directory;
  /// For each secret setting that has a stand-in for its value, "FILE:LINE: KEY: cause".
  std::vector<std::string> absent_secrets;

  /// The settings that only a restart can change, as a map from dotted key to value.
  Json fixed;
};

/// Returns the config schema of an enabled plugin, or null if it takes no settings. `so_far` has every
/// setting except `plugins`. An exception is reported as an error on the plugin's line of the file.
using SchemaSource =
    std::function<Json(const Config& so_far, const std::string& name, const std::string& path)>;

/// Says what happens to a secret setting whose file or environment variable is not available.
enum class AbsentSecrets : std::uint8_t {
  Fail,
  StandIn,  ///< This is for commands that set plugins up, but never start them.
};

/// Reads and validates a config file. Throws `Code::Invalid` with one line for each error, as "FILE:LINE:
/// KEY: cause".
Config load(const std::string& file, const SchemaSource& schema_of,
            AbsentSecrets absent = AbsentSecrets::Fail);

/// Like `load`, but does not validate the plugins' own settings.
Config load_without_plugins(const std::string& file);

/// Returns the keys that differ between the two configs and that only a restart can change.
std::vector<std::string> keys_needing_restart(const Config& running, const Config& wanted);

/// Returns the schema of the config file, without the plugins' own settings.
Json host_schema();

}  // namespace davit::config
