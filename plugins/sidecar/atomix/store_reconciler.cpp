#include "reconcilers.hpp"
#include "store.hpp"

#include <davit/text.hpp>

#include <functional>

namespace sidecar::atomix {
namespace {

using davit::Code;
using davit::concat;

class StoreReconciler {
 public:
  StoreReconciler(const Caches& caches, davit::CacheGroup protocols)
      : caches_(caches), protocols_(protocols) {}

  davit::Result operator()(Context& ctx, const Key& key) const {
    const auto found = caches_.find_store(ctx, key);
    if (!found || found->deleting()) {
      ctx.keep_watching(protocols_, {});
      return found ? finalize_after_dependents(ctx, caches_, *found) : davit::done();
    }
    const Object store = ctx.add_finalizer(*found, agent_finalizer);
    const auto protocol = ensure_protocol(ctx, store);
    ctx.save_status(store, store_status(store.json(), json_of(protocol)["status"]));
    return davit::done();
  }

 private:
  // Returns why the Store may not use this kind as its protocol. Without these checks, the author of a Store
  // could create any object with the host's RBAC permissions.
  std::optional<std::string_view> validate_protocol(Context& ctx, const Object& store,
                                                    const davit::Source& source) const {
    if (!caches_.find_driver(ctx, store)) return "no StoragePlugin has a driver for that kind";
    const auto cache = ctx.watched(protocols_, source).cache;
    const auto existing = cache ? ctx.get(*cache, store.key()) : std::nullopt;
    if (existing && existing->is_owned_by(store)) return std::nullopt;
    const auto resource = ctx.discover(source.api_version, source.kind);
    if (resource && resource->cluster_scoped) return "that kind is not namespaced";
    return std::nullopt;
  }

  std::optional<Object> ensure_protocol(Context& ctx, const Object& store) const {
    const Json& embedded = store["spec"]["protocol"];
    const davit::Source source{std::string(embedded["apiVersion"].as_string()),
                               std::string(embedded["kind"].as_string())};
    const auto warn = [&](std::string_view reason, std::string_view cause) {
      ctx.warning_event(store, reason,
                        concat("Cannot use ", davit::quote(source.kind), " of ",
                               davit::quote(source.api_version), ": ", cause));
      return std::nullopt;
    };

    if (const auto invalid = validate_protocol(ctx, store, source)) {
      ctx.keep_watching(protocols_, {});
      return warn("UnknownProtocol", *invalid);
    }
    ctx.keep_watching(protocols_, {source});
    const auto [cache, problem] = ctx.watched(protocols_, source);
    if (problem && problem->code() == Code::NotSynced) return std::nullopt;
    if (problem)
      return warn(problem->code() == Code::NoSuchKind ? "UnknownProtocol" : "ProtocolForbidden",
                  problem->what());

    auto existing = ctx.get(*cache, store.key());
    if (existing && existing->is_owned_by(store)) return existing;
    if (existing && is_orphan_of(existing->json(), store.json())) return adopt(ctx, *existing, store);
    if (existing) {
      return warn(
          "NameConflict",
          concat("an object with the Store's name exists, and the Store does not own it. If it was restored "
                 "from a backup, annotate it with ",
                 made_for_key, "=Store"));
    }
    try {
      return ctx.create(protocol_object(store.json()));
    } catch (const davit::Error& error) {
      if (!error.is_already_exists()) warn("ProtocolRefused", error.what());
      throw;
    }
  }

  // Makes the Store the controller of a restored protocol object. If the host may not patch that object, it
  // is still used, but is not garbage-collected with the Store.
  static Object adopt(Context& ctx, const Object& protocol, const Object& store) {
    // If the new owner were already gone, the garbage collector would delete the protocol object.
    ctx.confirm(store);
    try {
      return ctx.save(protocol, adopted(protocol.json(), store.json()));
    } catch (const davit::Error& error) {
      if (error.code() != Code::Undeclared && error.http_code() != 403) throw;
      ctx.warning_event(store, "ProtocolNotOwned",
                        concat("The Store cannot adopt its restored protocol object: ", error.what()));
      return protocol;
    }
  }

  Caches caches_;
  davit::CacheGroup protocols_;
};

}  // namespace

void declare_store_reconciler(davit::Setup& setup, const Caches& caches) {
  setup.allow(store_kind, {"patch"});
  setup.allow(store_kind, "status", {"patch"});
  setup.allow(store_kind, "finalizers", {"update"});
  setup.allow(agent_kind, {"delete"});

  const davit::CacheGroup protocols = setup.watch_at_run_time({.keep = {"status"}});
  const auto to_store_of_same_name = [](const Context&, const Object& protocol) {
    return protocol.ns().empty() ? std::vector<Key>() : std::vector{protocol.key()};
  };
  const auto to_all = [caches](const Context& ctx, const Object&) {
    return keys_of(ctx.list(caches.stores));
  };
  setup.controller("atomix-store", StoreReconciler(caches, protocols), {.workers = 8})
      .reconciles(caches.stores)
      .watches(protocols, to_store_of_same_name)
      .watches(caches.plugins, to_all)
      .watches(caches.agents, to_object_ref("store"), davit::generation_changed);
}

}  // namespace sidecar::atomix
