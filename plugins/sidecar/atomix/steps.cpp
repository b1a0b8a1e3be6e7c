#include "steps.hpp"

#include <davit/address.hpp>
#include <davit/pod.hpp>
#include <davit/text.hpp>

namespace sidecar::atomix {
namespace {

constexpr auto time_for_cleanup = std::chrono::minutes(2);

Container container_status(const Json& pod, std::string_view name, std::int64_t port) {
  for (const std::string_view list : {"containerStatuses", "initContainerStatuses"}) {
    for (const Json& status : pod["status"][list].items()) {
      if (status["name"] != name) continue;
      return {std::string(status["containerID"].as_string()),
              status["state"].contains("running"),
              {std::string(pod["status"]["podIP"].as_string()), port}};
    }
  }
  return {};
}

Container driver_of_type(const Json& pod, std::string_view type) {
  return container_status(pod, annotation(pod, davit::concat(type, "/container")),
                          davit::parse_port(annotation(pod, davit::concat(type, "/port"))).value_or(0));
}

bool can_be_called(const Container& container) {
  return !container.id.empty() && !container.target.ip.empty();
}

bool survives(const Json& pod, const Container& container) {
  return !is_deleting(pod) && !davit::has_finished(pod) && container.running && can_be_called(container);
}

bool is_gone_or_terminating(const Json& object) {
  return object.is_null() || is_deleting(object);
}

}  // namespace

Container broker_of(const Json& pod) {
  return container_status(pod, broker_name, broker_port);
}

Container driver_of(const Json& pod, const Driver& driver) {
  return driver_of_type(pod, driver.type());
}

// The driver is found from the Pod's annotations alone, since the Store and its StoragePlugin may be gone.
std::optional<Container> surviving_driver(const Json& pod, std::string_view id) {
  constexpr std::string_view suffix = "/container";
  for (const auto& [key, name] : pod["metadata"]["annotations"].members()) {
    if (!key.ends_with(suffix)) continue;
    Container driver = driver_of_type(pod, std::string_view(key).substr(0, key.size() - suffix.size()));
    if (driver.id == id && driver.target.port != 0 && survives(pod, driver)) return driver;
  }
  return std::nullopt;
}

std::optional<Container> surviving_broker(const Json& pod, std::string_view id) {
  Container broker = broker_of(pod);
  if (!survives(pod, broker) || (!id.empty() && broker.id != id)) return std::nullopt;
  return broker;
}

AgentStep next_agent_step(const Json& agent, const Json& pod, const Json& store, const Container& driver) {
  using enum AgentStep;
  if (pod.is_null() || davit::has_finished(pod) || is_gone_or_terminating(store)) return Delete;
  if (!can_be_called(driver)) return Wait;
  if (agent["status"]["containerID"] != driver.id) return RecordContainer;
  if (!is_ready(store)) return Wait;
  if (!is_ready(agent)) return Start;
  return agent["status"]["revision"].as_int() == store["status"]["protocol"]["revision"].as_int() ? Wait
                                                                                                  : Configure;
}

ProxyStep next_proxy_step(const Json& proxy, const Json& pod, const Json& primitive, const Json& agent) {
  using enum ProxyStep;
  if (pod.is_null() || is_gone_or_terminating(primitive) || is_gone_or_terminating(agent)) return Delete;
  const Json& status = proxy["status"];
  if (status["containerID"].as_string() != agent["status"]["containerID"].as_string()) return RecordContainer;
  if (!is_ready(agent)) return is_ready(proxy) ? RecordContainer : Wait;
  const Container broker = broker_of(pod);
  if (!can_be_called(broker) || davit::has_finished(pod)) return Wait;
  if (!is_ready(proxy)) return Create;
  return status["brokerContainerID"] == broker.id ? Wait : Register;
}

bool is_cleanup_overdue(const Json& object, davit::Time now) {
  return now >= davit::parse_time(object["metadata"]["deletionTimestamp"].as_string()) + time_for_cleanup;
}

}  // namespace sidecar::atomix
