#include <davit/pod.hpp>

#include <algorithm>

namespace davit {
namespace {

bool is_map(const Json& value) {
  return value.is_null() || value.is_object();
}

bool is_list_of(const Json& value, bool (*is_item)(const Json&)) {
  return (value.is_null() || value.is_array()) && std::ranges::all_of(value.items(), is_item);
}

bool is_container(const Json& value) {
  return value.is_object() && is_list_of(value["env"], is_map) && is_list_of(value["volumeMounts"], is_map);
}

}  // namespace

bool is_pod(const Json& object) {
  const Json& spec = object["spec"];
  return object["kind"].as_string("Pod") == "Pod" && is_map(object["metadata"]) &&
         is_map(object["metadata"]["annotations"]) && spec.is_object() &&
         is_list_of(spec["containers"], is_container) && is_list_of(spec["initContainers"], is_container) &&
         is_list_of(spec["volumes"], is_map) && is_list_of(spec["readinessGates"], is_map);
}

bool has_finished(const Json& pod) {
  return pod["status"]["phase"] == "Succeeded" || pod["status"]["phase"] == "Failed";
}

std::vector<const Json*> all_containers(const Json& pod) {
  const std::span<const Json> init = pod["spec"]["initContainers"].items();
  const std::span<const Json> others = pod["spec"]["containers"].items();
  std::vector<const Json*> all;
  all.reserve(init.size() + others.size());
  for (const std::span<const Json> list : {init, others}) {
    for (const Json& container : list) all.push_back(&container);
  }
  return all;
}

const Json& find_container(const Json& pod, std::string_view name) {
  static const Json none;
  const Json& spec = pod["spec"];
  for (const std::string_view list : {"initContainers", "containers"}) {
    for (const Json& container : spec[list].items()) {
      if (container["name"] == name) return container;
    }
  }
  return none;
}

bool declares_port(const Json& pod, std::int64_t port) {
  return std::ranges::any_of(all_containers(pod), [&](const Json* container) {
    return std::ranges::any_of((*container)["ports"].items(), [&](const Json& declared) {
      return declared["containerPort"].as_int() == port && declared["protocol"].as_string("TCP") == "TCP";
    });
  });
}

Json restricted_security_context(const Json& pod, std::int64_t user) {
  Json context{{"allowPrivilegeEscalation", false},
               {"capabilities", {{"drop", Json::array({"ALL"})}}},
               {"runAsNonRoot", true},
               {"seccompProfile", {{"type", "RuntimeDefault"}}}};
  if (pod["spec"]["securityContext"]["runAsUser"].as_int() == 0) context.set("runAsUser", user);
  return context;
}

}  // namespace davit
