#include "nodeagent/config/hosts.hpp"

#include "nodeagent/base/toml.hpp"

#include <map>
#include <sstream>

namespace nodeagent {
namespace {

std::string toml_string(const std::string& text) {
  std::ostringstream out;
  out << toml::toml_formatter(toml::value(text), toml::format_flags::none);
  return out.str();
}

std::string toml_list(std::vector<std::string> strings) {
  std::ranges::transform(strings, strings.begin(), toml_string);
  return concat("[", davit::join(strings, ","), "]");
}

/// Reads a TOML value that may be one string or an array of strings.
std::vector<std::string> strings_of(toml::node_view<const toml::node> value) {
  if (value.is_string()) return {value.ref<std::string>()};
  std::vector<std::string> all;
  if (const toml::array* items = value.as_array()) {
    for (const toml::node& item : *items) all.push_back(item.value_or(std::string()));
  }
  return all;
}

Endpoint read_endpoint(std::string url, const toml::table& settings, bool is_mirror) {
  if (url.find("://") == std::string::npos) url.insert(0, "https://");
  while (url.ends_with('/')) url.pop_back();
  if (!is_http_url(url)) throw Error(Code::Failed, "a host or the server is not an http or https URL");
  if (!settings["override_path"].value_or(false) && !url.ends_with("/v2")) url += "/v2";
  const std::vector<std::string> capabilities = strings_of(settings["capabilities"]);
  const auto has_capability = [&](std::string_view capability) {
    return capabilities.empty() || std::ranges::find(capabilities, capability) != capabilities.end();
  };
  return {url, is_mirror, has_capability("resolve"), has_capability("pull"), strings_of(settings["ca"])};
}

}  // namespace

std::string hosts_path(std::string_view upstream) {
  return concat(paths::registries, "/", upstream, "/hosts.toml");
}

// The file is written line by line because toml++ sorts tables, and containerd tries hosts in the order of
// the file.
std::string write_hosts(const Registry& registry) {
  std::string text = "# managed by gardener-node-agent\n";
  if (!registry.server.empty()) text += concat("server = ", toml_string(registry.server), "\n");
  for (const Mirror& mirror : registry.mirrors) {
    text += concat("\n[host.", toml_string(mirror.url),
                   "]\n  capabilities = ", toml_list(mirror.capabilities), "\n");
    if (!mirror.ca_files.empty()) text += concat("  ca = ", toml_list(mirror.ca_files), "\n");
    if (mirror.override_path) text += "  override_path = true\n";
  }
  return text;
}

std::string ca_path(std::string_view hosts, std::string_view file) {
  return concat(file.starts_with('/') ? "" : hosts.substr(0, hosts.rfind('/') + 1), file);
}

std::vector<std::string> hosts_candidates(std::string_view registry) {
  std::vector<std::string> candidates;
  if (const auto colon = registry.rfind(':'); colon != std::string_view::npos && !registry.ends_with(']'))
    candidates.push_back(hosts_path(concat(registry.substr(0, colon), "_", registry.substr(colon + 1), "_")));
  candidates.push_back(hosts_path(registry));
  candidates.push_back(hosts_path("_default"));
  return candidates;
}

std::vector<Endpoint> read_endpoints(std::string_view text, std::string_view registry) {
  const toml::table file = parse_toml(text);
  std::map<toml::source_position, Endpoint> mirrors;
  if (const toml::table* hosts = file["host"].as_table()) {
    for (const auto& [url, settings] : *hosts) {
      if (!settings.is_table()) throw Error(Code::Failed, "a host is not a table");
      mirrors.emplace(url.source().begin, read_endpoint(std::string(url.str()), *settings.as_table(), true));
    }
  }
  std::vector<Endpoint> endpoints;
  endpoints.reserve(mirrors.size() + 1);
  for (auto& [position, mirror] : mirrors) endpoints.push_back(std::move(mirror));

  std::string server = file["server"].value_or(std::string());
  if (server.empty()) server = registry == "docker.io" ? "registry-1.docker.io" : registry;
  endpoints.push_back(read_endpoint(server, file, false));
  return endpoints;
}

}  // namespace nodeagent
