// The Agents and Proxies that a Pod should have, and how they add up to its readiness.
#pragma once

#include "drivers.hpp"

#include <davit/metadata.hpp>

#include <cstdint>
#include <set>
#include <string>

namespace sidecar::atomix {

/// Whether it got a broker, and is neither finished nor being deleted.
bool is_managed(const Json& pod);

/// What RBAC rules call a Primitive: the group and kind of its first owner, or else of its type.
struct RuleTarget {
  std::string group;
  std::string kind;
  std::string plural;
};
RuleTarget rule_target(const Json& primitive);

struct Permissions {
  bool read = false;
  bool write = false;
};

/// Of the Pod's Agent for a Store, or its Proxy for a Primitive.
std::string child_name(const Json& pod, const Json& subject);

/// Its port is the first that neither `taken` nor a container has.
Json desired_agent(const Json& pod, const Json& store, const std::set<std::int64_t>& taken);

Json desired_proxy(const Json& pod, const Json& primitive, const Json& agent, const Driver& driver,
                   Permissions permissions);

/// Whether it must be made anew, since a driver cannot change a proxy that it has.
bool is_outdated(const Json& proxy, const Json& desired);

/// `name` is that of an Agent or a Proxy of the Pod.
davit::Condition waiting_for(const Json& pod, const davit::Kind& kind, std::string_view name);

/// The strategic merge patch that gives the Pod that condition, which is empty if it has it.
Json condition_patch(const Json& pod, const davit::Condition& condition, davit::Time now);

}  // namespace sidecar::atomix
