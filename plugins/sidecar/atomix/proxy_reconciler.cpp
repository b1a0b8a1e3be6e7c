#include "caller.hpp"
#include "messages.hpp"
#include "reconcilers.hpp"
#include "steps.hpp"

#include <davit/text.hpp>

#include <memory>

namespace sidecar::atomix {
namespace {

using grpc::Code;

class ProxyReconciler {
 public:
  ProxyReconciler(const Caches& caches, std::chrono::milliseconds rpc_timeout)
      : caller(rpc_timeout), caches_(caches) {}

  davit::Result reconcile(Context& ctx, const Key& key) {
    const auto found = ctx.get(caches_.proxies, key);
    if (!found) return davit::done();
    if (!found->deleting()) {
      advance(ctx, gather(ctx, ctx.add_finalizer(*found, proxy_finalizer)));
    } else if (has_finalizer(found->json(), proxy_finalizer)) {
      finalize(ctx, fetch(ctx, *found));
    }
    return davit::done();
  }

  Caller caller;

 private:
  struct Subject {
    Object proxy;
    std::optional<Object> pod;
    std::optional<Object> primitive;
    std::optional<Object> agent;

    [[nodiscard]] PrimitiveId id() const {
      const Json& recorded = proxy["metadata"]["annotations"][primitive_type_key];
      return {referent(proxy.json(), "primitive"),
              std::string(recorded.as_string(json_of(primitive)["spec"]["type"].as_string()))};
    }
    [[nodiscard]] grpc::Target listener() const {
      return {std::string(json_of(pod)["status"]["podIP"].as_string()),
              json_of(agent)["spec"]["port"].as_int()};
    }
  };

  [[nodiscard]] Subject gather(const Context& ctx, const Object& proxy) const {
    return {proxy, caches_.resolve(ctx, proxy, "pod"), caches_.resolve(ctx, proxy, "primitive"),
            caches_.resolve(ctx, proxy, "agent")};
  }

  // The same from the API server, for the steps that cannot be undone.
  [[nodiscard]] Subject fetch(Context& ctx, const Object& proxy) const {
    const auto pod = caches_.fetch_referent(ctx, proxy, "pod");
    // Without its Pod a Proxy goes, whatever else exists.
    if (!pod) return {proxy};
    return {proxy, pod, caches_.fetch_referent(ctx, proxy, "primitive"),
            caches_.fetch_referent(ctx, proxy, "agent")};
  }

  static ProxyStep next_step(const Subject& subject) {
    return next_proxy_step(subject.proxy.json(), json_of(subject.pod), json_of(subject.primitive),
                           json_of(subject.agent));
  }

  // One step. Its write wakes the controller for the next.
  void advance(Context& ctx, const Subject& subject) {
    const auto& [proxy, pod, primitive, agent] = subject;
    switch (next_step(subject)) {
      case ProxyStep::Wait:
        break;
      case ProxyStep::Delete:
        // If a cache is only late, the Proxy is reconciled again when that cache catches up.
        if (next_step(fetch(ctx, proxy)) == ProxyStep::Delete) ctx.remove_if_unchanged(proxy);
        break;
      case ProxyStep::RecordContainer:
        save_progress(ctx, proxy, {{"containerID", (*agent)["status"]["containerID"]}, {"ready", false}});
        break;
      case ProxyStep::Create:
        caller.in_turn(ctx, *pod, proxy.key(), [&] {
          create(ctx, subject);
          tell_broker(ctx, subject);
        });
        break;
      case ProxyStep::Register:
        caller.in_turn(ctx, *pod, proxy.key(), [&] { tell_broker(ctx, subject); });
        break;
    }
  }

  void create(Context& ctx, const Subject& subject) {
    const auto attempt = [&] {
      return call(ctx, subject, {"CreatingProxy", "CreatedProxy"}, subject.listener(),
                  create_proxy(subject.id(), subject.proxy["spec"]), Code::AlreadyExists);
    };
    // A proxy that exists keeps the permissions that it has.
    if (attempt() == Code::Ok) return;
    destroy(ctx, subject);
    attempt();
  }

  void destroy(Context& ctx, const Subject& subject) {
    call(ctx, subject, {"DestroyingProxy", "DestroyedProxy"}, subject.listener(), destroy_proxy(subject.id()),
         Code::NotFound);
  }

  void tell_broker(Context& ctx, const Subject& subject) {
    const Container broker = broker_of(json_of(subject.pod));
    call(ctx, subject, {"RegisteringPrimitive", "RegisteredPrimitive"}, broker.target,
         register_primitive(subject.id(), subject.listener().port), Code::AlreadyExists);
    save_progress(ctx, subject.proxy, {{"ready", true}, {"brokerContainerID", broker.id}});
  }

  void finalize(Context& ctx, const Subject& subject) {
    const Json& status = subject.proxy["status"];
    const auto broker = surviving_broker(json_of(subject.pod), status["brokerContainerID"].as_string());
    const bool in_driver =
        subject.agent && surviving_driver(json_of(subject.pod), status["containerID"].as_string());
    // The driver's ID is recorded before any call.
    if (status["containerID"].as_string().empty() || (!broker && !in_driver)) {
      ctx.remove_finalizer(subject.proxy, proxy_finalizer);
      return;
    }
    caller.clean_up(ctx, *subject.pod, subject.proxy, proxy_finalizer, [&] {
      if (broker) {
        call(ctx, subject, {"UnregisteringPrimitive", "UnregisteredPrimitive"}, broker->target,
             unregister_primitive(subject.id()), Code::NotFound);
      }
      if (in_driver) destroy(ctx, subject);
    });
  }

  Code call(Context& ctx, const Subject& subject, Reasons reasons, const grpc::Target& target,
            const grpc::Request& request, Code tolerated) {
    const PrimitiveId id = subject.id();
    return caller.call(
        ctx, *subject.pod,
        {reasons, davit::concat(id.type, " ", id.key.to_string()), target, request, {tolerated}});
  }

  const Caches caches_;
};

}  // namespace

void declare_proxy_reconciler(davit::Setup& setup, const Caches& caches,
                              std::chrono::milliseconds rpc_timeout) {
  setup.allow(proxy_kind, {"patch", "delete"});
  setup.allow(proxy_kind, "status", {"patch"});

  const auto reconciler = std::make_shared<ProxyReconciler>(caches, rpc_timeout);
  reconciler->caller.work_for(setup.controller("atomix-proxy", reconciler, Caller::controller_options)
                                  .reconciles(caches.proxies)
                                  .watches(caches.pods, caches.to_proxies())
                                  .watches(caches.primitives, caches.to_proxies())
                                  .watches(caches.agents, caches.to_proxies())
                                  .handle());
}

}  // namespace sidecar::atomix
