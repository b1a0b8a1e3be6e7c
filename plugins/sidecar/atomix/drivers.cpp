#include "drivers.hpp"

#include <davit/text.hpp>

#include <algorithm>

namespace sidecar::atomix {

using davit::concat;

std::string Driver::type() const {
  return concat(version, ".", plugin);
}

std::string Driver::key(std::string_view name) const {
  return concat(type(), "/", name);
}

std::string_view Driver::short_name() const {
  return std::string_view(plugin).substr(0, plugin.find('.'));
}

std::string Driver::container_name() const {
  std::string name = concat("driver-", short_name(), "-", version);
  std::ranges::replace(name, '.', '-');
  return name;
}

std::vector<Driver> drivers_of(const Json& plugin) {
  std::vector<Driver> drivers;
  const auto add = [&](const Json& version, const Json& image) {
    if (std::ranges::count(drivers, version.as_string(), &Driver::version) > 0) return;
    drivers.push_back({std::string(plugin["metadata"]["name"].as_string()), std::string(version.as_string()),
                       std::string(image.as_string())});
  };
  for (const Json& entry : plugin["spec"]["drivers"].items()) add(entry["version"], entry["image"]);
  for (const Json& entry : plugin["spec"]["versions"].items()) add(entry["name"], entry["driver"]["image"]);
  return drivers;
}

std::optional<Driver> driver_for(const Json& plugin, const Json& store) {
  const Json& protocol = store["spec"]["protocol"];
  const std::string_view api_version = protocol["apiVersion"].as_string();
  const auto names_it = [&](const Json& named) {
    return named["group"] == davit::group_of(api_version) && named["kind"] == protocol["kind"].as_string();
  };
  if (!names_it(plugin["spec"]["protocol"]) && !names_it(plugin["spec"])) return std::nullopt;
  for (Driver& driver : drivers_of(plugin)) {
    if (driver.version == davit::version_of(api_version)) return std::move(driver);
  }
  return std::nullopt;
}

}  // namespace sidecar::atomix
