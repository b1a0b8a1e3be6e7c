#pragma once

#include "config/listen.hpp"
#include "telemetry/log.hpp"

#include <davit/json.hpp>

#include <chrono>
#include <cstddef>
#include <functional>
#include <string>
#include <vector>

namespace davit::config {

/// An enabled plugin.
struct Plugin {
  std::string name;
  std::string path;  ///< Absolute, or empty for NAME.so on the plugin path.
  Json rights;       ///< RBAC PolicyRules.
  Json settings;     ///< Its `config`, typed by its schema and with the schema's defaults filled in.
};

/// A checked config file. Paths are absolute.
struct Config {
  std::string name;

  struct Cluster {
    std::string kubeconfig;
    std::vector<std::string> namespaces;
    bool install_crds = true;
    bool owned_by_roles = false;
    std::size_t max_writes_in_flight = 0;
  } cluster;

  struct LeaderElection {
    bool enabled = true;
    std::chrono::nanoseconds lease_duration{};
    std::chrono::nanoseconds renew_deadline{};
    std::chrono::nanoseconds retry_period{};
  } leader_election;

  struct Admission {
    Listen listen;
    std::string url;  ///< Empty, or https with no query and no slash at its end.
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
  std::vector<Plugin> plugins;  ///< In the file's order.

  /// The settings that a running host cannot change, by their dotted keys.
  Json fixed;
};

/// Gives the config schema of an enabled plugin, or null if it takes no settings. `so_far` has
/// everything but `plugins`. What it throws is reported as an error on the plugin's line.
using SchemaSource =
    std::function<Json(const Config& so_far, const std::string& name, const std::string& path)>;

/// Throws `Code::Invalid` with one line for each error, as "FILE:LINE: KEY: cause".
Config load(const std::string& file, const SchemaSource& schema_of);

/// The same, with no check of the plugins' own settings.
Config load_without_plugins(const std::string& file);

/// The keys of the fixed settings that differ.
std::vector<std::string> keys_needing_restart(const Config& running, const Config& wanted);

/// The schema of the file itself, less each plugin's own settings.
Json host_schema();

}  // namespace davit::config
