#include "caches.hpp"

#include "children.hpp"

#include <davit/names.hpp>
#include <davit/text.hpp>

#include <algorithm>
#include <iterator>
#include <set>

namespace sidecar::atomix {
namespace {

using Values = std::vector<std::string>;

// Pods opt in with an annotation, which no selector can match. So all Pods are watched, and the cache keeps
// only a few fields of each.
davit::Cache watch_pods(davit::Setup& setup) {
  return setup.watch(
      davit::kinds::pod,
      {.keep = {"spec.containers.name", "spec.containers.ports", "spec.initContainers.name",
                "spec.initContainers.ports", "spec.serviceAccountName", "status.conditions.message",
                "status.conditions.reason", "status.conditions.status", "status.conditions.type",
                "status.containerStatuses.containerID", "status.containerStatuses.name",
                "status.containerStatuses.state.running", "status.initContainerStatuses.containerID",
                "status.initContainerStatuses.name", "status.initContainerStatuses.state.running",
                "status.phase", "status.podIP"}});
}

Values namespaces_if_managed(const Object& pod) {
  return is_managed(pod) ? Values{std::string(pod.ns()), ""} : Values();
}

Values store_of(const Object& primitive) {
  return {object_ref(primitive.json(), "store").to_string()};
}

Values referenced_uids(const Object& object) {
  Values uids;
  for (const std::string_view field : {"pod", "store", "primitive", "agent"}) {
    if (const Json& uid = object["spec"][field]["uid"]; uid.is_string()) uids.emplace_back(uid.as_string());
  }
  return uids;
}

davit::Kind kind_of_field(std::string_view field) {
  if (field == "pod") return davit::kinds::pod;
  if (field == "store") return store_kind;
  return field == "agent" ? agent_kind : primitive_kind;
}

davit::Mapper to_those_in(davit::Index by_ref) {
  return [by_ref](const Context& ctx, const Object& object) {
    return keys_of(ctx.lookup(by_ref, object.uid()));
  };
}

}  // namespace

Caches::Caches(davit::Setup& setup)
    : pods(watch_pods(setup)),
      plugins(setup.watch(plugin_kind)),
      stores(setup.watch(store_kind)),
      primitives(setup.watch(primitive_kind)),
      profiles(setup.watch(profile_kind)),
      agents(setup.watch(agent_kind)),
      proxies(setup.watch(proxy_kind)),
      pods_by_namespace(setup.index(pods, namespaces_if_managed)),
      primitives_by_store(setup.index(primitives, store_of)),
      agents_by_ref(setup.index(agents, referenced_uids)),
      proxies_by_ref(setup.index(proxies, referenced_uids)) {}

std::optional<Object> Caches::resolve(const Context& ctx, const Object& from, std::string_view field) const {
  const Key key = object_ref(from.json(), field);
  std::optional<Object> found;
  if (field == "store") {
    found = find_store(ctx, key);
  } else if (key.ns == from.ns()) {
    // A reference to another namespace is not followed. Otherwise anyone who can create an Agent could make
    // the host call another tenant's Pod.
    found = ctx.get(field == "pod" ? pods : field == "agent" ? agents : primitives, key);
  }
  return found && from["spec"][field]["uid"] == found->uid() ? found : std::nullopt;
}

std::optional<Object> Caches::fetch_ref(Context& ctx, const Object& from, std::string_view field) const {
  const Key key = object_ref(from.json(), field);
  const bool allowed = field == "store" ? covers_store(ctx, key) : key.ns == from.ns();
  if (!allowed || !davit::is_dns_label(key.ns) || !davit::is_dns_subdomain(key.name)) return std::nullopt;
  const auto found = ctx.fetch(kind_of_field(field), key);
  return found && from["spec"][field]["uid"] == found->uid() ? found : std::nullopt;
}

std::vector<Object> Caches::fetch_dependents(Context& ctx, const davit::Kind& kind, std::string_view field,
                                             const Object& object) const {
  const std::string labels = davit::concat(field, "=", object.uid());
  // Only a Store has dependents in other namespaces.
  if (field != "store") return ctx.fetch_all(kind, {.ns = object.ns(), .labels = labels});
  try {
    return ctx.fetch_all(kind, {.labels = labels});
  } catch (const davit::Error& error) {
    if (error.http_code() != 403) throw;
  }
  // A namespace-scoped host may not list across the cluster, so it lists in each namespace that has a managed
  // Pod.
  std::set<std::string> namespaces{std::string(object.ns())};
  for (const Key& pod : managed_pods(ctx, "")) namespaces.insert(pod.ns);
  std::vector<Object> found;
  for (const std::string& ns : namespaces)
    std::ranges::move(ctx.fetch_all(kind, {.ns = ns, .labels = labels}), std::back_inserter(found));
  return found;
}

bool Caches::covers_store(const Context& ctx, const Key& key) const {
  try {
    static_cast<void>(ctx.get(stores, key));
    return true;
  } catch (const davit::Error& error) {
    if (error.code() != davit::Code::Invalid) throw;
    return false;
  }
}

std::optional<Object> Caches::find_store(const Context& ctx, const Key& key) const {
  return covers_store(ctx, key) ? ctx.get(stores, key) : std::nullopt;
}

std::optional<Driver> Caches::find_driver(const Context& ctx, const Object& store) const {
  for (const Object& plugin : ctx.list(plugins)) {
    if (auto driver = driver_for(plugin.json(), store.json())) return driver;
  }
  return std::nullopt;
}

std::vector<Key> Caches::managed_pods(const Context& ctx, std::string_view ns) const {
  return keys_of(ctx.lookup(pods_by_namespace, ns));
}

davit::Mapper Caches::to_agents() const {
  return to_those_in(agents_by_ref);
}

davit::Mapper Caches::to_proxies() const {
  return to_those_in(proxies_by_ref);
}

davit::Mapper to_object_ref(std::string_view field) {
  return
      [field](const Context&, const Object& object) { return std::vector{object_ref(object.json(), field)}; };
}

bool is_managed(const Object& pod) {
  return pod.text().find(broker_name) != std::string_view::npos && is_managed(pod.json());
}

}  // namespace sidecar::atomix
