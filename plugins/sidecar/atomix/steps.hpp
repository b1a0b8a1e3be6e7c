// The state machines of Agents and Proxies. In each, an object that is gone is null.
#pragma once

#include "../grpc.hpp"
#include "drivers.hpp"

#include <davit/time.hpp>

#include <cstdint>
#include <optional>
#include <string>

namespace sidecar::atomix {

/// A broker or driver, as the Pod's status shows it.
struct Container {
  /// Empty until it has started once.
  std::string id;
  bool running = false;
  grpc::Target target;
};

Container broker_of(const Json& pod);
/// It has no ID if the Pod does not carry the driver.
Container driver_of(const Json& pod, const Driver& driver);
/// The driver that has this ID, unless it has stopped or the Pod is on its way out.
std::optional<Container> surviving_driver(const Json& pod, std::string_view id);
/// The same for the broker. Any ID will do if none was recorded, as when the host died before it could.
std::optional<Container> surviving_broker(const Json& pod, std::string_view id);

enum class AgentStep : std::uint8_t { Wait, Delete, RecordContainer, Start, Configure };
AgentStep next_agent_step(const Json& agent, const Json& pod, const Json& store, const Container& driver);

enum class ProxyStep : std::uint8_t { Wait, Delete, RecordContainer, Create, Register };
ProxyStep next_proxy_step(const Json& proxy, const Json& pod, const Json& primitive, const Json& agent);

/// Whether clean-up calls have had their time, so that a failure no longer keeps the finalizer.
bool is_cleanup_overdue(const Json& object, davit::Time now);

}  // namespace sidecar::atomix
