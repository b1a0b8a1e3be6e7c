#include "children.hpp"
#include "reconcilers.hpp"

#include <davit/access.hpp>
#include <davit/names.hpp>
#include <davit/selector.hpp>
#include <davit/text.hpp>

#include <algorithm>
#include <memory>
#include <set>

namespace sidecar::atomix {
namespace {

using davit::concat;
using namespace std::chrono_literals;

// The result of a SubjectAccessReview is cached for 25 s, and each Pod is reconciled every 30 s. So a change
// in an authorizer other than RBAC, which no watch reports, takes effect within a minute.
constexpr auto review_lifetime = 25s;
constexpr auto recheck_period = 30s;
// The API server's RBAC authorizer has its own watch, and may see a change after the host does. So
// permissions are checked a second time after this delay.
constexpr auto authorizer_lag = 2s;

/// The inputs of one Proxy that a Pod should have.
struct DesiredProxy {
  Object primitive;
  Object store;
  Driver driver;
  Permissions permissions;
};

class PodReconciler {
 public:
  explicit PodReconciler(const Caches& caches) : caches_(caches) {}

  davit::Result reconcile(Context& ctx, const Key& key) {
    const auto pod = ctx.get(caches_.pods, key);
    if (!pod || !is_managed(*pod)) return davit::done();
    const auto selector = selector_of(ctx, *pod);
    if (!selector) return davit::done();

    // All SubjectAccessReviews are made before the first write, so that a failed review changes nothing.
    const std::vector<DesiredProxy> wanted = desired_proxies(ctx, *pod, *selector);
    for (const Object& proxy : ctx.owned_by(caches_.proxies, *pod)) {
      const auto is_for_it = [&](const DesiredProxy& one) {
        return proxy["spec"]["primitive"]["uid"] == one.primitive.uid();
      };
      if (std::ranges::none_of(wanted, is_for_it)) remove_proxy(ctx, *pod, proxy);
    }
    std::optional<davit::Condition> first_wait;
    for (const DesiredProxy& one : wanted) {
      auto wait = ensure_proxy(ctx, *pod, one);
      if (!first_wait) first_wait = std::move(wait);
    }
    const Json patch = condition_patch(
        pod->json(), first_wait.value_or(davit::Condition{std::string(ready_condition), "True"}),
        davit::now());
    if (!patch.empty()) ctx.send(davit::Request::strategic_patch(*pod, patch).subresource("status"));
    return davit::requeue_after(recheck_period);
  }

  /// Enqueues the managed Pods after a change of RBAC. The key's namespace is that of the Role or RoleBinding
  /// that changed, and is empty for a ClusterRole or ClusterRoleBinding.
  davit::Result recheck_permissions(Context& ctx, const Key& key) {
    const std::vector<Key> pods = caches_.managed_pods(ctx, key.ns);
    if (pods.empty()) return davit::done();
    reviews_.clear();
    for (const Key& pod : pods) ctx.enqueue(pod_controller, pod);
    if (key.part.empty()) ctx.enqueue(access_controller, {key.ns, key.name, "again"}, authorizer_lag);
    return davit::done();
  }

  davit::Controller pod_controller;
  davit::Controller access_controller;

 private:
  std::optional<davit::Selector> selector_of(Context& ctx, const Object& pod) const {
    const Key key{std::string(pod.ns()), std::string(annotation(pod.json(), profile_request_key))};
    if (key.name.empty()) return davit::Selector();
    const auto profile = ctx.get(caches_.profiles, key);
    if (!profile) {
      ctx.warning_event(pod, "ProfileNotFound", concat("StorageProfile ", key.to_string(), " not found"),
                        "atomix");
      return std::nullopt;
    }
    try {
      return davit::Selector::from_json((*profile)["spec"]["selector"]);
    } catch (const davit::Error& error) {
      ctx.warning_event(pod, "InvalidProfile", concat("StorageProfile ", key.to_string(), ": ", error.what()),
                        "atomix");
      return std::nullopt;
    }
  }

  std::vector<DesiredProxy> desired_proxies(Context& ctx, const Object& pod,
                                            const davit::Selector& selector) {
    std::vector<DesiredProxy> wanted;
    for (const Object& primitive : ctx.list(caches_.primitives, pod.ns())) {
      if (primitive.deleting() ||
          !selector.matches([&](std::string_view key) { return primitive.label(key); }))
        continue;
      const auto store = caches_.find_store(ctx, object_ref(primitive.json(), "store"));
      const auto driver = store && !store->deleting() ? caches_.find_driver(ctx, *store) : std::nullopt;
      if (!driver || annotation(pod.json(), driver->key("status")) != injected) continue;
      const Permissions permissions{may(ctx, pod, "read", primitive), may(ctx, pod, "write", primitive)};
      if (permissions.read || permissions.write) wanted.push_back({primitive, *store, *driver, permissions});
    }
    return wanted;
  }

  bool may(Context& ctx, const Object& pod, std::string_view verb, const Object& primitive) {
    const std::string_view account = pod["spec"]["serviceAccountName"].as_string();
    const Json user = davit::service_account_user(pod.ns(), account.empty() ? "default" : account);
    const RuleTarget target = rule_target(primitive.json());
    const auto as = [&](std::string_view resource) {
      return reviews_.allows(ctx, user,
                             {.verb = verb,
                              .group = target.group,
                              .resource = resource,
                              .ns = pod.ns(),
                              .name = primitive.name()});
    };
    return as(target.kind) || as(target.plural);
  }

  // Takes the next step towards a ready Proxy. Returns the condition that says what the Pod waits for, or
  // nothing if the Proxy is ready.
  std::optional<davit::Condition> ensure_proxy(Context& ctx, const Object& pod,
                                               const DesiredProxy& wanted) const {
    const Object agent = ensure_agent(ctx, pod, wanted.store);
    const Json desired =
        desired_proxy(pod.json(), wanted.primitive.json(), agent.json(), wanted.driver, wanted.permissions);
    const Key key{std::string(pod.ns()), std::string(desired["metadata"]["name"].as_string())};
    const auto proxy = ctx.get(caches_.proxies, key);

    if (!proxy) {
      if (!is_usable(agent, pod)) return waiting_for(pod.json(), agent_kind, agent.name());
      ctx.create(desired);
    } else if (proxy->is_owned_by(pod) && is_outdated(proxy->json(), desired)) {
      remove_proxy(ctx, pod, *proxy);
    } else if (is_usable(*proxy, pod)) {
      return std::nullopt;
    }
    return waiting_for(pod.json(), proxy_kind, key.name);
  }

  // Deletes a Proxy, after confirming with the API server each cached object that the decision used.
  void remove_proxy(Context& ctx, const Object& pod, const Object& proxy) const {
    if (proxy.deleting()) return;
    const auto confirm = [&](davit::Cache cache, const davit::Kind& kind, const Key& key) {
      auto seen = ctx.get(cache, key);
      if (seen) {
        ctx.confirm(*seen);
      } else if (davit::is_dns_label(key.ns) && davit::is_dns_subdomain(key.name)) {
        ctx.confirm_absent(kind, key);
      }
      return seen;
    };
    const std::string ns(pod.ns());
    confirm(caches_.profiles, profile_kind, {ns, std::string(annotation(pod.json(), profile_request_key))});
    const auto primitive =
        confirm(caches_.primitives, primitive_kind, {ns, object_ref(proxy.json(), "primitive").name});
    if (primitive) {
      const Key store = object_ref(primitive->json(), "store");
      if (caches_.covers_store(ctx, store)) confirm(caches_.stores, store_kind, store);
    }
    ctx.remove(proxy);
  }

  Object ensure_agent(Context& ctx, const Object& pod, const Object& store) const {
    if (auto agent = ctx.get(caches_.agents, {std::string(pod.ns()), child_name(pod.json(), store.json())}))
      return *agent;
    std::set<std::int64_t> taken;
    for (const Object& other : ctx.owned_by(caches_.agents, pod))
      taken.insert(other["spec"]["port"].as_int());
    return ctx.create(desired_agent(pod.json(), store.json(), taken));
  }

  // A child that belongs to an earlier Pod of the same name is about to be deleted, so it does not count.
  static bool is_usable(const Object& child, const Object& pod) {
    return child.is_owned_by(pod) && !child.deleting() && is_ready(child.json());
  }

  const Caches caches_;
  davit::AccessCache reviews_{review_lifetime};
};

void watch_rbac(davit::Setup& setup, davit::ControllerSetup& controller) {
  constexpr std::string_view rbac = "rbac.authorization.k8s.io/v1";
  const auto to_its_namespace = [](const Context&, const Object& object) {
    return std::vector<Key>{{std::string(object.ns()), "rbac"}};
  };
  for (const davit::Kind& kind :
       {davit::Kind{rbac, "Role", "roles"}, davit::Kind{rbac, "RoleBinding", "rolebindings"},
        davit::Kind{rbac, "ClusterRole", "clusterroles", true},
        davit::Kind{rbac, "ClusterRoleBinding", "clusterrolebindings", true}}) {
    controller.watches(setup.watch(kind, {.metadata_only = true}), to_its_namespace);
  }
}

}  // namespace

void declare_pod_reconciler(davit::Setup& setup, const Caches& caches) {
  setup.allow(davit::kinds::pod, "status", {"patch"});
  setup.allow(davit::kinds::pod, "finalizers", {"update"});
  setup.allow(davit::kinds::subject_access_review, {"create"});
  setup.allow(agent_kind, {"create"});
  setup.allow(proxy_kind, {"create", "delete"});

  const auto to_itself_if_managed = [](const Context&, const Object& pod) {
    return is_managed(pod) ? std::vector{pod.key()} : std::vector<Key>();
  };
  const auto to_pods_in_namespace = [caches](const Context& ctx, const Object& object) {
    return caches.managed_pods(ctx, object.ns());
  };
  const auto to_users = [caches](const Context& ctx, const Object& store) {
    std::set<std::string> namespaces;
    for (const Object& primitive : ctx.lookup(caches.primitives_by_store, store.key().to_string()))
      namespaces.emplace(primitive.ns());
    std::vector<Key> pods;
    for (const std::string& ns : namespaces)
      std::ranges::move(caches.managed_pods(ctx, ns), std::back_inserter(pods));
    return pods;
  };

  const auto reconciler = std::make_shared<PodReconciler>(caches);
  reconciler->pod_controller =
      setup.controller("atomix-pod", reconciler, {.workers = 16, .longest_retry = recheck_period})
          .watches(caches.pods, to_itself_if_managed)
          .owns(caches.agents, davit::kinds::pod)
          .owns(caches.proxies, davit::kinds::pod)
          .watches(caches.primitives, to_pods_in_namespace)
          .watches(caches.profiles, to_pods_in_namespace)
          .watches(caches.plugins, to_pods_in_namespace)
          .watches(caches.stores, to_users, davit::generation_changed)
          .handle();

  auto access =
      setup.controller("atomix-access", std::bind_front(&PodReconciler::recheck_permissions, reconciler));
  watch_rbac(setup, access.reads(caches.pods));
  reconciler->access_controller = access.handle();
}

}  // namespace sidecar::atomix
