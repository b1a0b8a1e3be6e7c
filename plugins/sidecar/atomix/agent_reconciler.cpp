#include "caller.hpp"
#include "messages.hpp"
#include "reconcilers.hpp"
#include "steps.hpp"

#include <davit/text.hpp>

#include <algorithm>
#include <memory>

namespace sidecar::atomix {
namespace {

using grpc::Code;

class AgentReconciler {
 public:
  AgentReconciler(const Caches& caches, std::chrono::milliseconds rpc_timeout)
      : caller(rpc_timeout), caches_(caches) {}

  davit::Result reconcile(Context& ctx, const Key& key) {
    const auto found = ctx.get(caches_.agents, key);
    if (!found) return davit::done();
    if (found->deleting()) {
      finalize(ctx, *found);
    } else {
      advance(ctx, ctx.add_finalizer(*found, agent_finalizer));
    }
    return davit::done();
  }

  Caller caller;

 private:
  struct Subject {
    const Object& agent;
    const Object& pod;
    const grpc::Target& driver;
    const Key store = referent(agent.json(), "store");
  };

  // One step. Its write wakes the controller for the next.
  void advance(Context& ctx, const Object& agent) {
    const auto pod = caches_.resolve(ctx, agent, "pod");
    const auto store = caches_.resolve(ctx, agent, "store");
    const auto driver = store ? caches_.find_driver(ctx, *store) : std::nullopt;
    const Container container = driver ? driver_of(json_of(pod), *driver) : Container();
    const Json& topology = json_of(store)["status"]["protocol"];

    switch (next_agent_step(agent.json(), json_of(pod), json_of(store), container)) {
      case AgentStep::Wait:
        break;
      case AgentStep::Delete:
        if (is_confirmed_unneeded(ctx, agent)) ctx.remove_if_unchanged(agent);
        break;
      case AgentStep::RecordContainer:
        save_progress(ctx, agent, {{"containerID", container.id}, {"ready", false}, {"revision", 0}});
        break;
      case AgentStep::Start:
        caller.in_turn(ctx, *pod, agent.key(),
                       [&] { start(ctx, {agent, *pod, container.target}, topology); });
        break;
      case AgentStep::Configure:
        caller.in_turn(ctx, *pod, agent.key(),
                       [&] { configure(ctx, {agent, *pod, container.target}, topology); });
        break;
    }
  }

  // If a cache is only late, the Agent is reconciled again when that cache catches up.
  bool is_confirmed_unneeded(Context& ctx, const Object& agent) const {
    const auto pod = caches_.fetch_referent(ctx, agent, "pod");
    const auto store = pod ? caches_.fetch_referent(ctx, agent, "store") : std::nullopt;
    return next_agent_step(agent.json(), json_of(pod), json_of(store), {}) == AgentStep::Delete;
  }

  void start(Context& ctx, const Subject& subject, const Json& topology) {
    // A new agent has no proxies. Saying so first means that no crash can leave one looking ready.
    for (const Object& proxy : ctx.lookup(caches_.proxies_by_referent, subject.agent.uid())) {
      if (is_ready(proxy.json())) save_progress(ctx, proxy, {{"ready", false}});
    }
    const auto request = start_agent(subject.store, subject.agent["spec"]["port"].as_int(), topology);
    // An agent that exists keeps the topology that it has.
    if (call(ctx, subject, {"StartingAgent", "StartedAgent"}, request, {Code::AlreadyExists}) != Code::Ok) {
      call(ctx, subject, reconfiguring, configure_agent(subject.store, topology), {});
    }
    save_progress(ctx, subject.agent, {{"ready", true}, {"revision", topology["revision"]}});
  }

  void configure(Context& ctx, const Subject& subject, const Json& topology) {
    const bool known = call(ctx, subject, reconfiguring, configure_agent(subject.store, topology),
                            {Code::NotFound}) == Code::Ok;
    save_progress(ctx, subject.agent,
                  {{"ready", known}, {"revision", known ? topology["revision"] : Json(0)}});
  }

  void finalize(Context& ctx, const Object& agent) {
    if (!has_finalizer(agent.json(), agent_finalizer)) return;
    // Its Proxies delete themselves, and need the Agent until they have.
    const auto any_unfinished = [](const std::vector<Object>& proxies) {
      return std::ranges::any_of(
          proxies, [](const Object& proxy) { return has_finalizer(proxy.json(), proxy_finalizer); });
    };
    if (any_unfinished(ctx.lookup(caches_.proxies_by_referent, agent.uid())) ||
        any_unfinished(caches_.fetch_dependents(ctx, proxy_kind, "agent", agent))) {
      return;
    }
    const auto pod = caches_.fetch_referent(ctx, agent, "pod");
    const auto driver = surviving_driver(json_of(pod), agent["status"]["containerID"].as_string());
    if (!driver) {
      ctx.remove_finalizer(agent, agent_finalizer);
      return;
    }
    caller.clean_up(ctx, *pod, agent, agent_finalizer, [&] {
      const Subject subject{agent, *pod, driver->target};
      call(ctx, subject, {"StoppingAgent", "StoppedAgent"}, stop_agent(subject.store), {Code::NotFound});
    });
  }

  Code call(Context& ctx, const Subject& subject, Reasons reasons, const grpc::Request& request,
            const std::set<Code>& tolerated) {
    return caller.call(
        ctx, subject.pod,
        {reasons, davit::concat("store ", subject.store.to_string()), subject.driver, request, tolerated});
  }

  static constexpr Reasons reconfiguring{"ReconfiguringAgent", "ReconfiguredAgent"};

  const Caches caches_;
};

}  // namespace

void declare_agent_reconciler(davit::Setup& setup, const Caches& caches,
                              std::chrono::milliseconds rpc_timeout) {
  setup.allow(agent_kind, {"patch", "delete"});
  setup.allow(agent_kind, "status", {"patch"});
  setup.allow(proxy_kind, "status", {"patch"});

  const auto reconciler = std::make_shared<AgentReconciler>(caches, rpc_timeout);
  const auto to_all = [caches](const Context& ctx, const Object&) {
    return keys_of(ctx.list(caches.agents));
  };
  // Only a Proxy's end concerns its Agent, and waking that for less would cut its retry delays short.
  const auto is_going = [](const Object&, const Object& proxy) { return proxy.deleting(); };
  reconciler->caller.work_for(setup.controller("atomix-agent", reconciler, Caller::controller_options)
                                  .reconciles(caches.agents)
                                  .watches(caches.pods, caches.to_agents())
                                  .watches(caches.stores, caches.to_agents())
                                  .watches(caches.proxies, to_referent("agent"), is_going)
                                  .watches(caches.plugins, to_all)
                                  .handle());
}

}  // namespace sidecar::atomix
