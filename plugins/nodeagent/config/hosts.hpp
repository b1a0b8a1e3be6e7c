// Reads and writes containerd's hosts.toml, which lists the mirrors and the server to pull a registry's
// images from.
#pragma once

#include "nodeagent/config/config.hpp"

#include <string>
#include <string_view>
#include <vector>

namespace nodeagent {

std::string hosts_path(std::string_view upstream);
std::string write_hosts(const Registry& registry);

/// Returns the absolute path of a CA file that is named in the hosts.toml at the path `hosts`. A relative
/// name starts in the directory of that hosts.toml.
std::string ca_path(std::string_view hosts, std::string_view file);

struct Endpoint {
  /// The base URL to which a repository's name is appended, such as "https://mirror.example/v2".
  std::string url;
  /// Requests to a mirror name the upstream registry in the query parameter `ns`.
  bool is_mirror = false;
  bool resolves = true;
  bool pulls = true;
  std::vector<std::string> ca_files;

  bool operator==(const Endpoint&) const = default;
};

/// Returns the paths of the hosts.toml files that could apply to a registry. The first one whose directory
/// exists applies.
std::vector<std::string> hosts_candidates(std::string_view registry);

/// Parses a hosts.toml, and returns its endpoints in the order in which to try them. If `text` is empty, the
/// only endpoint is the registry itself.
std::vector<Endpoint> read_endpoints(std::string_view text, std::string_view registry);

}  // namespace nodeagent
