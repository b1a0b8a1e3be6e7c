#pragma once

#include "drivers.hpp"

#include <davit/setup.hpp>

#include <optional>
#include <string_view>
#include <vector>

namespace sidecar::atomix {

using davit::Context;
using davit::Key;
using davit::Object;

/// The caches that several reconcilers read, and the lookups from one object to its related objects.
struct Caches {
  explicit Caches(davit::Setup& setup);

  /// Returns the cached object that `spec.FIELD` of an Agent or Proxy refers to, if both its name and UID
  /// match.
  [[nodiscard]] std::optional<Object> resolve(const Context& ctx, const Object& from,
                                              std::string_view field) const;
  /// Like `resolve`, but reads from the API server. Use it before a step that cannot be undone.
  [[nodiscard]] std::optional<Object> fetch_ref(Context& ctx, const Object& from,
                                                std::string_view field) const;
  /// Lists from the API server the Agents or Proxies whose `spec.FIELD` refers to `object`.
  [[nodiscard]] std::vector<Object> fetch_dependents(Context& ctx, const davit::Kind& kind,
                                                     std::string_view field, const Object& object) const;
  /// Returns whether the host watches the namespace of the Store with this key.
  [[nodiscard]] bool covers_store(const Context& ctx, const Key& key) const;
  /// Returns nothing if the Store does not exist, or is in a namespace that the host does not watch.
  [[nodiscard]] std::optional<Object> find_store(const Context& ctx, const Key& key) const;
  /// Returns the driver of the first StoragePlugin that has one for the Store's protocol.
  [[nodiscard]] std::optional<Driver> find_driver(const Context& ctx, const Object& store) const;
  /// Returns the Pods of a namespace for which `is_managed` is true, or those of all namespaces if `ns` is
  /// empty.
  [[nodiscard]] std::vector<Key> managed_pods(const Context& ctx, std::string_view ns) const;

  /// These return mappers from an object to the Agents, or the Proxies, that refer to it.
  [[nodiscard]] davit::Mapper to_agents() const;
  [[nodiscard]] davit::Mapper to_proxies() const;

  davit::Cache pods;
  davit::Cache plugins;
  davit::Cache stores;
  davit::Cache primitives;
  davit::Cache profiles;
  davit::Cache agents;
  davit::Cache proxies;

  davit::Index pods_by_namespace;
  davit::Index primitives_by_store;
  /// These index each Agent or Proxy by the UID of every object that it refers to.
  davit::Index agents_by_ref;
  davit::Index proxies_by_ref;
};

/// Returns a mapper from an object to the object that its `spec.FIELD` refers to.
davit::Mapper to_object_ref(std::string_view field);

/// Like `is_managed` on JSON, but searches the Pod's text first, so that most unmanaged Pods are never
/// parsed.
bool is_managed(const Object& pod);

}  // namespace sidecar::atomix
