// Reads Gardener's NodeAgentConfiguration, which is the config file of gardener-node-agent.
#pragma once

#include "nodeagent/base/names.hpp"

#include <davit/context.hpp>

#include <chrono>
#include <optional>
#include <string>
#include <vector>

namespace nodeagent {

struct TokenFile {
  std::string secret_name;
  std::string path;

  bool operator==(const TokenFile&) const = default;
};

/// The values of a NodeAgentConfiguration that the agent uses, with their defaults.
struct AgentConfig {
  std::string secret_name;
  std::string kubernetes_version;
  std::chrono::nanoseconds sync_period = std::chrono::minutes(10);
  std::vector<TokenFile> tokens;
  std::chrono::nanoseconds token_period = std::chrono::hours(1);
  std::chrono::nanoseconds unit_check_period = std::chrono::minutes(1);
  std::chrono::nanoseconds stuck_threshold = std::chrono::minutes(5);
  /// The API server's URL, and the path on the node of its CA bundle. Either may be empty.
  std::string server;
  std::string ca_file;

  bool operator==(const AgentConfig&) const = default;
};

/// Values that outrank those of the file. An empty one outranks nothing.
struct AgentConfigOverrides {
  std::string secret_name;
  std::string kubernetes_version;
  std::optional<std::chrono::nanoseconds> sync_period;

  void apply_to(AgentConfig& config) const;
};

/// Returns the path named "config-VERSION.yaml" with the highest version, or else the one named
/// "config.yaml". Returns nothing if there is neither.
std::optional<std::string> choose_agent_config(const std::vector<std::string>& paths);

/// Ignores the fields that the agent does not use. Throws `Code::Invalid`, naming the field.
AgentConfig read_agent_config(const Json& document, const AgentConfigOverrides& overrides);

/// Like `read_agent_config`, for the content of the file at `path`. The error also names the file.
AgentConfig parse_agent_config(const davit::Context& ctx, std::string_view text, std::string_view path,
                               const AgentConfigOverrides& overrides);

}  // namespace nodeagent
