// containerd's hosts.toml, which says where a registry's images are to be had.
#pragma once

#include "nodeagent/config/config.hpp"

#include <string>
#include <string_view>
#include <vector>

namespace nodeagent {

std::string hosts_path(std::string_view upstream);
std::string write_hosts(const Registry& registry);

/// The path of a CA file that the hosts.toml at `hosts` names.
std::string ca_path(std::string_view hosts, std::string_view file);

struct Endpoint {
  /// What a repository's name is appended to, such as "https://mirror.example/v2".
  std::string url;
  /// Whether it has to be told which registry it stands in for.
  bool is_mirror = false;
  bool resolves = true;
  bool pulls = true;
  std::vector<std::string> ca_files;

  bool operator==(const Endpoint&) const = default;
};

/// The hosts.toml files that could apply to a registry. The first whose folder exists does.
std::vector<std::string> hosts_candidates(std::string_view registry);

/// The endpoints in the order in which to try them. With no text, that is the registry alone.
std::vector<Endpoint> read_endpoints(std::string_view text, std::string_view registry);

}  // namespace nodeagent
