// Reads the drivers of a StoragePlugin, from `spec.drivers` or from the older `spec.versions`.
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

  /// Returns "VERSION.PLUGIN".
  [[nodiscard]] std::string type() const;
  /// Returns the key of a Pod's annotation about this driver, such as "v1.raft.example/port".
  [[nodiscard]] std::string key(std::string_view name) const;
  /// Returns the StoragePlugin's name up to its first dot.
  [[nodiscard]] std::string_view short_name() const;
  [[nodiscard]] std::string container_name() const;
};

/// Returns one driver for each version. If a version is listed twice, the first entry wins.
std::vector<Driver> drivers_of(const Json& plugin);

/// Returns the StoragePlugin's driver for the protocol that the Store embeds, if it has one.
std::optional<Driver> driver_for(const Json& plugin, const Json& store);

}  // namespace sidecar::atomix
