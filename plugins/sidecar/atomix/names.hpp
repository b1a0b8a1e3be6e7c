// The kinds, annotation keys and ports of the Atomix API.
#pragma once

#include "../placement.hpp"

#include <davit/json.hpp>
#include <davit/key.hpp>
#include <davit/kind.hpp>
#include <davit/metadata.hpp>

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <string_view>

namespace sidecar::atomix {

inline constexpr davit::Kind plugin_kind{"atomix.io/v2beta1", "StoragePlugin", "storageplugins", true};
inline constexpr davit::Kind store_kind{"atomix.io/v2beta1", "Store", "stores"};
inline constexpr davit::Kind primitive_kind{"atomix.io/v2beta1", "Primitive", "primitives"};
inline constexpr davit::Kind profile_kind{"atomix.io/v2beta1", "StorageProfile", "storageprofiles"};
inline constexpr davit::Kind agent_kind{"sidecar.atomix.io/v2beta1", "Agent", "agents"};
inline constexpr davit::Kind proxy_kind{"sidecar.atomix.io/v2beta1", "Proxy", "proxies"};

inline constexpr std::string_view typed_api_version = "primitives.atomix.io/v2beta1";
inline constexpr auto typed_kinds = std::to_array<davit::Kind>({
    {typed_api_version, "Counter", "counters"},
    {typed_api_version, "Election", "elections"},
    {typed_api_version, "IndexedMap", "indexedmaps"},
    {typed_api_version, "List", "lists"},
    {typed_api_version, "Lock", "locks"},
    {typed_api_version, "Map", "maps"},
    {typed_api_version, "Set", "sets"},
    {typed_api_version, "Value", "values"},
});

inline constexpr std::string_view broker_request_key = "broker.atomix.io/inject";
inline constexpr std::string_view broker_status_key = "broker.atomix.io/status";
inline constexpr std::string_view profile_request_key = "storage.atomix.io/profile";
inline constexpr std::string_view profile_status_key = "profile.storage.atomix.io/status";
inline constexpr std::string_view injected = "injected";
/// This annotation on a Proxy records the type under which the driver knows the primitive. Clean-up needs it
/// after the Primitive has been changed or deleted.
inline constexpr std::string_view primitive_type_key = "sidecar.davit.dev/primitive-type";
/// This annotation on a Primitive or protocol object records the kind of its owner, which has the same name.
/// A restore from backup drops the owner reference but keeps the annotation, so the owner can adopt the
/// object.
inline constexpr std::string_view made_for_key = "davit/made-for";

inline constexpr std::string_view ready_condition = "AtomixReady";
inline constexpr std::string_view agent_finalizer = "agent";
inline constexpr std::string_view proxy_finalizer = "proxy";

inline constexpr std::int64_t broker_port = 5678;
inline constexpr std::int64_t first_driver_port = 5680;
inline constexpr std::int64_t first_agent_port = 55680;

/// Returns the key of the object that `spec.FIELD` refers to. The namespace defaults to that of `object`.
inline davit::Key object_ref(const Json& object, std::string_view field) {
  const Json& reference = object["spec"][field];
  const std::string_view ns = reference["namespace"].as_string();
  return {std::string(ns.empty() ? object["metadata"]["namespace"].as_string() : ns),
          std::string(reference["name"].as_string())};
}

inline bool is_ready(const Json& object) {
  return object["status"]["ready"].as_bool();
}

}  // namespace sidecar::atomix
