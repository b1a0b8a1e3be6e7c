#pragma once

#include "nodeagent/config/agent_config.hpp"
#include "nodeagent/plan/plan.hpp"

#include <chrono>
#include <cstdint>
#include <set>
#include <string>

namespace nodeagent {

enum class Job : std::uint8_t {
  Heartbeat,
  Restart,
  Health,
  Units,
  Tokens,
  Certificate,
  HostName,
  SecretName,
  Serial,
  StaticPods,
  Labels,
  InPlace,
};

/// Returns the job's name in the setting `jobs`.
std::string_view job_name(Job job);

/// The plugin's settings, which settings.yaml describes.
struct Settings {
  AgentConfigOverrides overrides;
  /// This is complete only once the plugin has started, and has read the file in `agent_config_dir`.
  AgentConfig agent;
  std::string agent_config_dir;
  std::set<Job> jobs;
  /// Whether `host_name` is from the setting and not from the kernel.
  bool has_fixed_host_name = false;
  std::string host_name;
  std::string node_name;
  std::string node_name_variable;
  std::string root;
  std::string systemd_address;
  std::string containerd_command;
  bool containerd_in_root = false;
  bool dry_run = false;
  bool rollback = false;
  std::chrono::nanoseconds settle_time{};
  Policy policy;
  /// The PATH environment variable of this process.
  std::string search_path;
  std::string kubeconfig_file;
  std::chrono::nanoseconds health_period{};
  std::chrono::nanoseconds health_grace{};
  std::string containerd_address;
  std::string kubelet_health_url;
  std::chrono::nanoseconds in_place_timeout{};

  [[nodiscard]] bool runs(Job job) const { return jobs.contains(job); }
};

/// Reads the plugin's config, which the host has already checked against settings.yaml and filled with its
/// defaults. Throws `Code::Invalid`, naming the setting.
Settings read_settings(const Json& config);

}  // namespace nodeagent
