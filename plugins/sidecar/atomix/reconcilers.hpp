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

/// For an object that is being deleted: deletes those that refer to it, and once they are gone lets it go.
inline davit::Result finalize_after(Context& ctx, const Object& object, std::string_view finalizer,
                                    davit::Index dependents) {
  const std::vector<Object> remaining = ctx.lookup(dependents, object.uid());
  for (const Object& dependent : remaining) ctx.remove(dependent);
  if (remaining.empty()) ctx.remove_finalizer(object, finalizer);
  return davit::done();
}

}  // namespace sidecar::atomix
