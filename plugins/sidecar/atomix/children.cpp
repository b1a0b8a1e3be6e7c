#include "children.hpp"

#include <davit/names.hpp>
#include <davit/pod.hpp>
#include <davit/text.hpp>

namespace sidecar::atomix {
namespace {

using davit::concat;

constexpr std::size_t longest_name = 253;

const Json& uid_of(const Json& object) {
  return object["metadata"]["uid"];
}

Json reference_to(const Json& object) {
  return {{"apiVersion", object["apiVersion"]},
          {"kind", object["kind"]},
          {"namespace", object["metadata"]["namespace"]},
          {"name", object["metadata"]["name"]},
          {"uid", uid_of(object)}};
}

Json child_of(const Json& pod, const davit::Kind& kind, const Json& target, std::string_view finalizer) {
  return {{"apiVersion", kind.api_version},
          {"kind", kind.name},
          {"metadata",
           {{"namespace", pod["metadata"]["namespace"]},
            {"name", child_name(pod, target)},
            {"finalizers", Json::array({finalizer})},
            {"ownerReferences", Json::array({davit::controller_reference(pod)})}}}};
}

void refer(Json& child, std::string_view field, const Json& object) {
  child.edit("metadata").edit("labels").set(field, uid_of(object));
  child.edit("spec").set(field, reference_to(object));
}

}  // namespace

bool is_managed(const Json& pod) {
  return annotation(pod, broker_status_key) == injected &&
         !davit::find_container(pod, broker_name).is_null() && !is_deleting(pod) && !davit::has_finished(pod);
}

RuleTarget rule_target(const Json& primitive) {
  const Json& owner = primitive["metadata"]["ownerReferences"].item(0);
  const std::string_view kind = owner["kind"].as_string(primitive["spec"]["type"].as_string());
  return {std::string(davit::group_of(owner["apiVersion"].as_string(typed_api_version))), std::string(kind),
          concat(davit::lower_case(kind), "s")};
}

std::string child_name(const Json& pod, const Json& target) {
  const std::string suffix = concat(".", uid_of(target).as_string());
  return davit::shortened(pod["metadata"]["name"].as_string(), longest_name - suffix.size()) + suffix;
}

Json desired_agent(const Json& pod, const Json& store, const std::set<std::int64_t>& taken) {
  Json agent = child_of(pod, agent_kind, store, agent_finalizer);
  refer(agent, "pod", pod);
  refer(agent, "store", store);
  std::int64_t port = first_agent_port;
  while (taken.contains(port) || davit::declares_port(pod, port)) ++port;
  agent.edit("spec").set("port", port);
  return agent;
}

Json desired_proxy(const Json& pod, const Json& primitive, const Json& agent, const Driver& driver,
                   Permissions permissions) {
  Json proxy = child_of(pod, proxy_kind, primitive, proxy_finalizer);
  refer(proxy, "pod", pod);
  refer(proxy, "primitive", primitive);
  refer(proxy, "agent", agent);
  annotate(proxy, primitive_type_key, primitive["spec"]["type"].as_string());
  proxy.edit("spec").set("permissions", {{"read", permissions.read}, {"write", permissions.write}});
  const Json& configs = primitive["spec"]["store"]["config"];
  const Json& config =
      configs.contains(driver.plugin) ? configs[driver.plugin] : configs[driver.short_name()];
  if (!config.is_null()) proxy.edit("spec").set("config", config);
  return proxy;
}

bool is_outdated(const Json& proxy, const Json& desired) {
  const Json& has = proxy["spec"];
  const Json& wants = desired["spec"];
  const auto differs = [&](std::string_view verb) {
    return has["permissions"][verb].as_bool() != wants["permissions"][verb].as_bool();
  };
  const std::string_view type = annotation(proxy, primitive_type_key);
  return differs("read") || differs("write") || has["config"] != wants["config"] ||
         has["agent"]["uid"] != wants["agent"]["uid"] ||
         (!type.empty() && type != annotation(desired, primitive_type_key));
}

davit::Condition waiting_for(const Json& pod, const davit::Kind& kind, std::string_view name) {
  return {std::string(ready_condition), "False", concat("WaitingFor", kind.name),
          concat("Waiting for ", pod["metadata"]["namespace"].as_string(), "/", name, " ",
                 davit::lower_case(kind.name))};
}

Json condition_patch(const Json& pod, const davit::Condition& condition, davit::Time now) {
  const Json& present = davit::find_condition(pod["status"], condition.type);
  const bool same_status = present["status"] == condition.status;
  if (same_status && present["reason"].as_string() == condition.reason &&
      present["message"].as_string() == condition.message) {
    return Json::object();
  }
  const auto or_null = [](const std::string& text) { return text.empty() ? Json() : Json(text); };
  Json entry{{"type", condition.type},
             {"status", condition.status},
             {"reason", or_null(condition.reason)},
             {"message", or_null(condition.message)}};
  if (!same_status) entry.set("lastTransitionTime", davit::format_time(now));
  // The UID is a precondition. It cannot change, so the API server rejects the patch for a new Pod of the
  // same name.
  return {{"metadata", {{"uid", uid_of(pod)}}}, {"status", {{"conditions", Json::array({entry})}}}};
}

}  // namespace sidecar::atomix
