#include "templates.hpp"

#include "placement.hpp"

#include <davit/error.hpp>
#include <davit/names.hpp>
#include <davit/text.hpp>

#include <algorithm>
#include <set>
#include <utility>
#include <vector>

namespace sidecar {
namespace {

using davit::concat;
using davit::quote;
using Names = std::set<std::string_view>;

void check(std::string_view name, const Json& content) {
  const auto refuse = [&](std::string_view cause) {
    throw davit::Error(davit::Code::Invalid, concat("template ", quote(name), " ", cause));
  };
  if (!davit::is_dns_label(name))
    refuse("needs a name of up to 63 lower-case letters, digits and inner hyphens");
  if (std::ranges::all_of(content.members(), [](const Json::Member& list) { return list.value.empty(); })) {
    refuse("is empty: give it sidecars, volumes, env or volumeMounts");
  }
  for (const auto& [list, items] : content.members()) {
    const std::string_view field = list == "volumeMounts" ? "mountPath" : "name";
    Names seen;
    for (const Json& item : items.items()) {
      if (!seen.insert(item[field].as_string()).second)
        refuse(concat("has ", item[field].dump(), " twice in ", list));
    }
  }
}

// Inserts `items` into `parent[list]` at `position`, and advances `position`. An item is skipped if the list
// already has one with the same value in `field`.
void add_missing(Json& parent, std::string_view list, std::string_view field, const Json& items,
                 std::size_t& position) {
  for (const Json& item : items.items()) {
    if (has_item(parent[list], field, item[field])) continue;
    Json::Array& present = parent.edit(list).edit_items();
    present.insert(present.begin() + static_cast<std::ptrdiff_t>(position++), item);
  }
}

void add_env_and_mounts(Json& container, const std::vector<const Json*>& templates) {
  // The templates' variables go first, so that the container's own variables can refer to them as $(NAME).
  std::size_t next_variable = 0;
  std::size_t next_mount = container["volumeMounts"].size();
  for (const Json* one : templates) {
    add_missing(container, "env", "name", (*one)["env"], next_variable);
    add_missing(container, "volumeMounts", "mountPath", (*one)["volumeMounts"], next_mount);
  }
}

void apply_all(Json& pod, const std::vector<const Json*>& templates) {
  Names sidecars;
  const auto is_injected = [&](const Json& container) {
    return container["name"] == broker_name || is_driver(container) ||
           sidecars.contains(container["name"].as_string());
  };
  std::size_t next_volume = pod["spec"]["volumes"].size();
  for (const Json* one : templates) {
    add_missing(pod.edit("spec"), "volumes", "name", (*one)["volumes"], next_volume);
    for (const Json& container : (*one)["sidecars"].items()) {
      const auto first = pod["spec"]["initContainers"].items();
      const auto position = std::ranges::find_if_not(first, is_injected) - first.begin();
      add_native_sidecar(pod, container, static_cast<std::size_t>(position));
      sidecars.insert(container["name"].as_string());
    }
  }
  for (const std::string_view list : {"initContainers", "containers"}) {
    if (pod["spec"][list].empty()) continue;
    for (Json& container : pod.edit("spec").edit(list).edit_items()) {
      if (!is_injected(container)) add_env_and_mounts(container, templates);
    }
  }
}

}  // namespace

Templates::Templates(Json by_name) : by_name_(std::move(by_name)) {
  for (const auto& [name, content] : by_name_.members()) check(name, content);
}

std::optional<std::string> Templates::inject(Json& pod) const {
  std::vector<std::string> names;
  std::vector<const Json*> chosen;
  for (const std::string_view piece : davit::split(annotation(pod, templates_key), ',')) {
    const std::string_view name = davit::trim(piece);
    if (name.empty() || std::ranges::count(names, name) > 0) continue;
    if (!by_name_.contains(name)) {
      return concat(templates_key, " names the unknown template ", quote(davit::truncate(name, 100)));
    }
    names.emplace_back(name);
    chosen.push_back(&by_name_[name]);
  }
  if (chosen.empty()) return std::nullopt;
  apply_all(pod, chosen);
  annotate(pod, injected_key, davit::join(names, ","));
  return std::nullopt;
}

}  // namespace sidecar
