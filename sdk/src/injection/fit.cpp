#include "steps.hpp"

#include <davit/pod.hpp>
#include <davit/quantity.hpp>
#include <davit/text.hpp>

namespace davit {
namespace {

std::vector<Json*> added_containers(const Json& original, Json& pod) {
  std::vector<Json*> added;
  for (const std::string_view list : {"initContainers", "containers"}) {
    if (pod["spec"][list].empty()) continue;
    for (Json& container : pod.edit("spec").edit(list).edit_items()) {
      if (find_container(original, container["name"].as_string()).is_null()) added.push_back(&container);
    }
  }
  return added;
}

// Describes the changes to a container's resources that can starve it or get it killed.
std::vector<std::string> notable_changes(const Json& stated, const Json& fitted,
                                         const SidecarDefaults& defaults) {
  std::vector<std::string> changes;
  const Json& memory_limit = fitted["limits"]["memory"];
  if (defaults.resources.is_null() && !stated["limits"].contains("memory") && !memory_limit.is_null() &&
      memory_limit == defaults.fallback_limits["memory"]) {
    changes.push_back(concat("needs a memory limit in this Pod, and gets ", memory_limit.as_string()));
  }
  for (const auto& [name, request] : stated["requests"].members()) {
    if (Quantity::from_json(fitted["requests"][name]) < Quantity::from_json(request))
      changes.push_back(concat("shares the Pod-level ", name, " request, which has no room for its own"));
  }
  return changes;
}

}  // namespace

InjectionFit fit_injection(const Json& original, Json& pod, const NamespacePolicy& policy,
                           const SidecarDefaults& defaults) {
  InjectionFit fit;
  const std::string_view qos = detail::qos_class(original);
  for (Json* container : added_containers(original, pod)) {
    const std::string subject = concat("container ", (*container)["name"].as_string());
    const Json stated = (*container)["resources"];
    detail::complete_security_context(original, *container, policy, defaults.user);
    std::string obstacle = detail::security_context_obstacle(original, *container, policy);
    if (obstacle.empty()) obstacle = detail::fit_resources(original, qos, pod, *container, policy, defaults);
    if (!obstacle.empty()) return {concat(subject, ": ", obstacle), {}};
    for (const std::string& change : notable_changes(stated, (*container)["resources"], defaults))
      fit.warnings.push_back(concat(subject, " ", change));
  }
  fit.obstacle = detail::find_clash(original, pod);
  if (fit.obstacle.empty()) fit.obstacle = detail::pod_security_obstacle(original, pod, policy);
  if (const std::string_view fitted_qos = detail::qos_class(pod); fitted_qos != qos) {
    fit.warnings.push_back(
        concat("the resources that are configured for the sidecar change the Pod's QoS class from ", qos,
               " to ", fitted_qos));
  }
  return fit;
}

}  // namespace davit
