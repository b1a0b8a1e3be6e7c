#include "nodeagent/config/agent_config.hpp"

#include "nodeagent/base/document.hpp"
#include "nodeagent/base/path.hpp"
#include "nodeagent/base/version.hpp"
#include "nodeagent/config/config.hpp"
#include "nodeagent/config/hosts.hpp"

#include <davit/field.hpp>
#include <davit/names.hpp>
#include <davit/time.hpp>

#include <set>

namespace nodeagent {
namespace {

using davit::Field;

constexpr std::size_t max_token_files = 100;

std::optional<Version> version_in_file_name(std::string_view name) {
  constexpr std::string_view before = "config-";
  constexpr std::string_view after = ".yaml";
  if (!name.starts_with(before) || !name.ends_with(after)) return std::nullopt;
  return parse_version(name.substr(before.size(), name.size() - before.size() - after.size()));
}

void read_period(const Field& field, std::chrono::nanoseconds& period) {
  if (!field.present()) return;
  const std::string text = field.required_text();
  period = field.blaming([&] { return davit::parse_duration(text); });
  field.require(period >= std::chrono::seconds(1), "must be at least 1s");
}

std::string read_secret_name(const Field& field) {
  std::string name = field.required_text();
  field.require(davit::is_dns_subdomain(name), "is not a valid Secret name");
  return name;
}

std::string read_kubernetes_version(const Field& field) {
  std::string version = field.required_text();
  if (version.starts_with('v')) version.erase(0, 1);
  field.require(parse_version(version) && davit::is_label_value(version), "must be a version such as 1.34.3");
  return version;
}

std::vector<TokenFile> read_token_files(const Field& entries) {
  std::vector<TokenFile> tokens;
  for (const Field& entry : entries.items(max_token_files)) {
    TokenFile token{read_secret_name(entry["secretName"]), read_path(entry["path"])};
    entry["path"].require(std::ranges::find(tokens, token.path, &TokenFile::path) == tokens.end(),
                          "an earlier entry has that path");
    tokens.push_back(std::move(token));
  }
  return tokens;
}

}  // namespace

void AgentConfigOverrides::apply_to(AgentConfig& config) const {
  if (!secret_name.empty()) config.secret_name = secret_name;
  if (!kubernetes_version.empty()) config.kubernetes_version = kubernetes_version;
  config.sync_period = sync_period.value_or(config.sync_period);
}

std::optional<std::string> choose_agent_config(const std::vector<std::string>& paths) {
  std::optional<std::string> chosen;
  std::optional<Version> highest;
  for (const std::string& path : std::set(paths.begin(), paths.end())) {
    std::optional<Version> version = version_in_file_name(name_of(path));
    if (version ? !highest || is_older(*highest, *version) : !highest && name_of(path) == "config.yaml") {
      chosen = path;
      highest = std::move(version);
    }
  }
  return chosen;
}

AgentConfig read_agent_config(const Json& document, const AgentConfigOverrides& overrides) {
  constexpr std::string_view api_version = "nodeagent.config.gardener.cloud/v1alpha1";
  constexpr std::string_view kind = "NodeAgentConfiguration";
  const Field top(document);
  top["apiVersion"].require(top["apiVersion"].text() == api_version, concat("must be ", api_version));
  top["kind"].require(top["kind"].text() == kind, concat("must be ", kind));

  AgentConfig config;
  const Field controllers = top["controllers"];
  const Field sync = controllers["operatingSystemConfig"];
  if (overrides.secret_name.empty()) config.secret_name = read_secret_name(sync["secretName"]);
  if (overrides.kubernetes_version.empty())
    config.kubernetes_version = read_kubernetes_version(sync["kubernetesVersion"]);
  if (!overrides.sync_period) read_period(sync["syncPeriod"], config.sync_period);
  overrides.apply_to(config);

  config.tokens = read_token_files(controllers["token"]["syncConfigs"]);
  read_period(controllers["token"]["syncPeriod"], config.token_period);
  read_period(controllers["systemdUnitCheck"]["syncPeriod"], config.unit_check_period);
  read_period(controllers["systemdUnitCheck"]["stuckThreshold"], config.stuck_threshold);

  const Field server = top["apiServer"]["server"];
  config.server = server.text();
  server.require(config.server.empty() || is_http_url(config.server),
                 "must be a URL of the form https://host[:port]");
  if (const Field ca_file = top["apiServer"]["caFile"]; !ca_file.text().empty())
    config.ca_file = read_path(ca_file);
  return config;
}

AgentConfig parse_agent_config(const davit::Context& ctx, std::string_view text, std::string_view path,
                               const AgentConfigOverrides& overrides) {
  const Json document = parse_document(ctx, text, path);
  try {
    return read_agent_config(document, overrides);
  } catch (const Error& error) {
    throw error.within(path);
  }
}

}  // namespace nodeagent
