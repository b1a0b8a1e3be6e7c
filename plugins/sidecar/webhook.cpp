#include "webhook.hpp"

#include <davit/pod.hpp>
#include <davit/text.hpp>

#include <set>
#include <utility>

namespace sidecar {

using davit::concat;
using davit::Json;

// A template's variables and mounts are copied into each container, so a small Pod with thousands of
// containers would take a lot of memory.
constexpr std::size_t max_containers = 256;

std::string has_annotation(std::string_view key) {
  return concat("has(object.metadata.annotations) && '", key, "' in object.metadata.annotations");
}

void declare_webhook(davit::Setup& setup, const Injector& injector) {
  std::set<std::string, std::less<>> excluded;
  for (const Json& ns : setup.config()["excludeNamespaces"].items()) excluded.emplace(ns.as_string());
  const std::string namespace_labels =
      excluded.empty() ? "" : concat("kubernetes.io/metadata.name notin (", davit::join(excluded, ","), ")");

  const auto admit = [excluded, inject = injector.inject](davit::Context& ctx, const davit::Review& review,
                                                          Json& pod) {
    if (!davit::is_pod(pod)) return davit::deny("the object is not a Pod", 400);
    // A mirror Pod only represents a static Pod that a kubelet already runs, so injection would have no
    // effect.
    const bool mirror = pod["metadata"]["annotations"].contains("kubernetes.io/config.mirror");
    if (review.operation() != "CREATE" || mirror || excluded.contains(review.ns())) return davit::allow();
    if (pod["spec"]["containers"].size() + pod["spec"]["initContainers"].size() > max_containers)
      return davit::deny(
          concat("sidecars are not injected into a Pod with more than ", max_containers, " containers"));
    auto denial = inject(ctx, review, pod);
    return denial ? davit::deny(std::move(*denial)) : davit::allow();
  };
  setup.mutates(injector.name, {davit::kinds::pod}, admit,
                {.operations = {"CREATE"},
                 .namespace_labels = namespace_labels,
                 .conditions = {{"requested", injector.condition}},
                 .ignore_failure = injector.ignore_failure,
                 .reinvoke = true,
                 .path = injector.path});
}

}  // namespace sidecar
