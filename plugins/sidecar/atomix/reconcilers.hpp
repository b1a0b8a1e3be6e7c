// Each of these declares controllers, what wakes them, and the rights that they need.
#pragma once

#include "caches.hpp"

#include <davit/setup.hpp>

#include <chrono>

namespace sidecar::atomix {

/// Gives each Pod with a broker its Agents and Proxies, and reports whether they are ready.
void declare_pod_reconciler(davit::Setup& setup, const Caches& caches);

/// Keep drivers and brokers told of what Agents and Proxies say.
void declare_agent_reconciler(davit::Setup& setup, const Caches& caches,
                              std::chrono::milliseconds rpc_timeout);
void declare_proxy_reconciler(davit::Setup& setup, const Caches& caches,
                              std::chrono::milliseconds rpc_timeout);

/// Makes each Store's protocol object, and copies the topology back.
void declare_store_reconciler(davit::Setup& setup, const Caches& caches);

/// Makes a Primitive of each Map, Counter and so on, and holds each Primitive until its Proxies are gone.
void declare_primitive_reconcilers(davit::Setup& setup, const Caches& caches);

/// For a Store or Primitive that is being deleted: deletes the Agents or Proxies that refer to it, and
/// removes its finalizer once the API server confirms that they are gone.
inline davit::Result finalize_after_dependents(Context& ctx, const Caches& caches, const Object& object) {
  const bool is_store = object.kind() == store_kind.name;
  const std::string_view finalizer = is_store ? agent_finalizer : proxy_finalizer;
  std::vector<Object> remaining =
      ctx.lookup(is_store ? caches.agents_by_referent : caches.proxies_by_referent, object.uid());
  if (remaining.empty() && has_finalizer(object.json(), finalizer)) {
    remaining = is_store ? caches.fetch_dependents(ctx, agent_kind, "store", object)
                         : caches.fetch_dependents(ctx, proxy_kind, "primitive", object);
  }
  for (const Object& dependent : remaining) ctx.remove(dependent);
  if (remaining.empty()) ctx.remove_finalizer(object, finalizer);
  return davit::done();
}

}  // namespace sidecar::atomix
