// Each `declare_` function declares controllers, their watches, and the RBAC rules that they need.
#pragma once

#include "caches.hpp"

#include <davit/setup.hpp>

#include <chrono>

namespace sidecar::atomix {

/// Creates the Agents and Proxies of each Pod that has a broker, and sets the Pod's AtomixReady condition.
void declare_pod_reconciler(davit::Setup& setup, const Caches& caches);

/// These two call the Pod's drivers and broker, so that they match the Pod's Agents and Proxies.
void declare_agent_reconciler(davit::Setup& setup, const Caches& caches,
                              std::chrono::milliseconds rpc_timeout);
void declare_proxy_reconciler(davit::Setup& setup, const Caches& caches,
                              std::chrono::milliseconds rpc_timeout);

/// Creates each Store's protocol object, and copies that object's topology into the Store's status.
void declare_store_reconciler(davit::Setup& setup, const Caches& caches);

/// Creates a Primitive for each Map, Counter and other typed object. A finalizer keeps each Primitive until
/// its Proxies are gone.
void declare_primitive_reconcilers(davit::Setup& setup, const Caches& caches);

/// Finalizes a Store or Primitive that is being deleted. It deletes the Agents or Proxies that refer to the
/// object, and removes the finalizer once the API server confirms that they are gone.
inline davit::Result finalize_after_dependents(Context& ctx, const Caches& caches, const Object& object) {
  const bool is_store = object.kind() == store_kind.name;
  const std::string_view finalizer = is_store ? agent_finalizer : proxy_finalizer;
  std::vector<Object> remaining =
      ctx.lookup(is_store ? caches.agents_by_ref : caches.proxies_by_ref, object.uid());
  if (remaining.empty() && has_finalizer(object.json(), finalizer)) {
    remaining = is_store ? caches.fetch_dependents(ctx, agent_kind, "store", object)
                         : caches.fetch_dependents(ctx, proxy_kind, "primitive", object);
  }
  for (const Object& dependent : remaining) ctx.remove(dependent);
  if (remaining.empty()) ctx.remove_finalizer(object, finalizer);
  return davit::done();
}

}  // namespace sidecar::atomix
