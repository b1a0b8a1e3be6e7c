// Builds the Agents and Proxies that a Pod should have, and the Pod's AtomixReady condition.
#pragma once

#include "drivers.hpp"

#include <davit/metadata.hpp>

#include <cstdint>
#include <set>
#include <string>

namespace sidecar::atomix {

/// Returns whether the Pod has an injected broker, and is neither finished nor being deleted.
bool is_managed(const Json& pod);

/// The API group and resource under which RBAC rules grant access to a Primitive. They are those of its first
/// owner, or of its `spec.type` if it has no owner.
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

/// Returns the name of the Pod's Agent if `target` is a Store, or of its Proxy if `target` is a Primitive.
std::string child_name(const Json& pod, const Json& target);

/// Builds the Pod's Agent for a Store. It gets the first port that is not in `taken` and that no container
/// declares.
Json desired_agent(const Json& pod, const Json& store, const std::set<std::int64_t>& taken);

Json desired_proxy(const Json& pod, const Json& primitive, const Json& agent, const Driver& driver,
                   Permissions permissions);

/// Returns whether the Proxy differs from `desired`. It must then be deleted and created again, since a
/// driver cannot change an existing proxy.
bool is_outdated(const Json& proxy, const Json& desired);

/// Returns the AtomixReady condition of a Pod that waits for its Agent or Proxy with this name.
davit::Condition waiting_for(const Json& pod, const davit::Kind& kind, std::string_view name);

/// Returns the strategic merge patch that sets the condition on the Pod. It is empty if the Pod already has
/// it.
Json condition_patch(const Json& pod, const davit::Condition& condition, davit::Time now);

}  // namespace sidecar::atomix
