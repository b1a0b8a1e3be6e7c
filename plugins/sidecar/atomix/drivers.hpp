// What StoragePlugins say, in either of their spellings.
#pragma once

#include "names.hpp"

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace sidecar::atomix {

struct Driver {
  std::string plugin;
  std::string version;
  std::string image;

  /// "VERSION.PLUGIN".
  [[nodiscard]] std::string type() const;
  /// The key of a Pod's annotation about it, such as "v1.raft.example/port".
  [[nodiscard]] std::string key(std::string_view name) const;
  /// The plugin's name up to its first dot.
  [[nodiscard]] std::string_view short_name() const;
  [[nodiscard]] std::string container_name() const;
};

/// Each version once.
std::vector<Driver> drivers_of(const Json& plugin);

/// The plugin's driver for the protocol that a Store embeds.
std::optional<Driver> driver_for(const Json& plugin, const Json& store);

/// Nothing unless the text is a number from 1 to 65535.
std::optional<std::int64_t> parse_port(std::string_view text);

}  // namespace sidecar::atomix
