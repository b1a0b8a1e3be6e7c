#include "environment.hpp"

#include "placement.hpp"

#include <davit/text.hpp>

#include <algorithm>
#include <set>

namespace sidecar {
namespace {

// Returns whether the value of `variable` has a reference to `other`. "$$" is an escaped dollar sign.
bool refers_to(const Json& variable, const Json& other) {
  const std::string_view value = variable["value"].as_string();
  for (std::size_t at = value.find('$'); at != std::string_view::npos; at = value.find('$', at)) {
    if (value.substr(at + 1).starts_with('(')) {
      const std::size_t end = value.find(')', at);
      if (end == std::string_view::npos) return false;
      if (other["name"] == value.substr(at + 2, end - at - 2)) return true;
      at = end;
    } else {
      at += 2;
    }
  }
  return false;
}

}  // namespace

std::optional<std::string> add_variables(Json& container, const std::vector<const Json*>& variables) {
  std::set<std::string_view> added;
  const auto is_added = [&](const Json& variable) {
    return !added.empty() && added.contains(variable["name"].as_string());
  };
  for (const Json* variable : variables) {
    if (has_item(container["env"], "name", (*variable)["name"])) continue;
    Json::Array& env = container.edit("env").edit_items();

    // A reference to a later variable of the templates is not expanded as written, and that must stay so.
    const auto must_precede = [&](const Json& other) {
      return refers_to(*variable, other) || (is_added(other) && refers_to(other, *variable));
    };
    const auto earliest = std::find_if(env.rbegin(), env.rend(), must_precede).base();
    const auto position = std::find_if_not(earliest, env.end(), is_added);
    const auto too_early = std::find_if(env.begin(), position, [&](const Json& other) {
      return refers_to(other, *variable) && !is_added(other);
    });
    if (too_early != position) {
      return davit::concat("container ", container["name"].as_string(), ": its variable ",
                           (*too_early)["name"].as_string(), " refers to the template's ",
                           (*variable)["name"].as_string(), ", which must come after ",
                           (*std::prev(earliest))["name"].as_string(), "; reorder the container's variables");
    }
    env.insert(position, *variable);
    added.insert((*variable)["name"].as_string());
  }
  return std::nullopt;
}

}  // namespace sidecar
