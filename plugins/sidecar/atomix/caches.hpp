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

/// The caches that several reconcilers read, and the ways from one object to those related to it.
struct Caches {
  explicit Caches(davit::Setup& setup);

  /// What `spec.FIELD` of an Agent or Proxy refers to, by name and UID.
  [[nodiscard]] std::optional<Object> resolve(const Context& ctx, const Object& from,
                                              std::string_view field) const;
  /// The same from the API server, to confirm a step that cannot be undone.
  [[nodiscard]] std::optional<Object> fetch_referent(Context& ctx, const Object& from,
                                                     std::string_view field) const;
  /// The Agents or Proxies whose `spec.FIELD` refers to the object, from the API server.
  [[nodiscard]] std::vector<Object> fetch_dependents(Context& ctx, const davit::Kind& kind,
                                                     std::string_view field, const Object& object) const;
  /// Whether the host watches the namespace of that Store.
  [[nodiscard]] bool covers_store(const Context& ctx, const Key& key) const;
  /// Nothing if it does not exist, or is in a namespace that the host does not watch.
  [[nodiscard]] std::optional<Object> find_store(const Context& ctx, const Key& key) const;
  /// Of the first StoragePlugin that has one for it.
  [[nodiscard]] std::optional<Driver> find_driver(const Context& ctx, const Object& store) const;
  /// In a namespace, or in all if that is empty.
  [[nodiscard]] std::vector<Key> managed_pods(const Context& ctx, std::string_view ns) const;

  /// Mappers to the Agents or Proxies that refer to an object.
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
  /// By the UID of each object that they refer to.
  davit::Index agents_by_referent;
  davit::Index proxies_by_referent;
};

/// A mapper to the key in `spec.FIELD`.
davit::Mapper to_referent(std::string_view field);

/// Whether a Pod is managed, found out without a parse for most that are not.
bool is_managed(const Object& pod);

}  // namespace sidecar::atomix
