// Context's requests about objects, to the API server.

#include <davit/context.hpp>

#include "boundary.hpp"
#include "staleness.hpp"

#include <davit/metadata.hpp>
#include <davit/patch.hpp>
#include <davit/text.hpp>

namespace davit {
namespace {

using detail::check;
using detail::from_abi;
using detail::tables;
using detail::to_abi;

Object save_difference(Context& context, const Object& object, Json difference,
                       std::string_view subresource) {
  if (difference.empty()) return object;
  difference.edit("metadata").set("resourceVersion", object.resource_version());
  return context.send(Request::merge_patch(object, difference).subresource(subresource)).value();
}

}  // namespace

std::optional<Resource> Context::discover(std::string_view api_version, std::string_view kind) {
  davit_resource resource{.struct_size = sizeof resource};
  const davit_code code =
      tables().api[&davit_api_ext::discover](call_, to_abi(api_version), to_abi(kind), &resource);
  if (code == DAVIT_NO_SUCH_KIND) return std::nullopt;
  check(call_, code);
  return Resource{std::string(from_abi(resource.plural)), resource.cluster_scoped != 0,
                  resource.has_status != 0};
}

std::optional<Object> Context::fetch(const Kind& kind, const Key& key) {
  try {
    return send(Request::get(kind, key));
  } catch (const Error& error) {
    if (!error.is_not_found()) throw;
    return std::nullopt;
  }
}

std::optional<Object> Context::get_or_fetch(Cache cache, const Kind& kind, const Key& key) {
  try {
    if (auto cached = get(cache, key)) return cached;
  } catch (const Error& error) {
    if (error.code() != Code::NotSynced) throw;
  }
  return fetch(kind, key);
}

void Context::confirm(const Object& seen) {
  std::optional<Object> current;
  try {
    // The read is marked as a dry run, so that the host does not assume that the plugin has now seen the
    // whole object.
    current = send(Request::get({seen.api_version(), seen.kind()}, seen.key()).dry_run());
  } catch (const Error& error) {
    if (!error.is_not_found()) throw;
  }
  if (!detail::is_same_version(current, seen)) throw detail::stale_cache(seen.kind(), seen.name());
}

void Context::confirm_absent(const Kind& kind, const Key& key) {
  try {
    if (fetch(kind, key)) throw detail::stale_cache(kind.name, key.name);
  } catch (const Error& error) {
    if (error.code() != Code::NoSuchKind) throw;
  }
}

std::vector<Object> Context::fetch_all(const Kind& kind, const ListOptions& options) {
  const davit_list_request request{sizeof request,     to_abi(kind.api_version), to_abi(kind.name),
                                   to_abi(options.ns), to_abi(options.labels),   to_abi(options.fields)};
  davit_objects objects{};
  check(call_, tables().api[&davit_api_ext::list](call_, &request, &objects));
  return detail::retain_objects(objects);
}

Object Context::create(const Json& object) {
  return send(Request::create(object)).value();
}

Object Context::patch(const Object& object, Json changes) {
  // A UID is immutable, so the API server rejects this patch for any other object of the name.
  changes.edit("metadata").set("uid", object.uid());
  return send(Request::merge_patch(object, changes)).value();
}

Object Context::save(const Object& object, const Json& edited) {
  return save_difference(*this, object, merge_diff(object.json(), edited), {});
}

Object Context::save_status(const Object& object, const Json& status) {
  const Json& stored = object["status"];
  Json changes = status.is_object() ? merge_diff(stored, status) : status;
  const bool is_unchanged = status.is_object() ? stored.is_object() && changes.empty() : stored == status;
  if (is_unchanged) return object;
  Json difference;
  difference.set("status", std::move(changes));
  return save_difference(*this, object, std::move(difference), "status");
}

Object Context::add_finalizer(const Object& object, std::string_view finalizer) {
  if (has_finalizer(object.json(), finalizer)) return object;
  Json finalizers = object["metadata"]["finalizers"];
  return save_difference(*this, object, {{"metadata", {{"finalizers", finalizers.push(finalizer)}}}}, {});
}

Object Context::remove_finalizer(const Object& object, std::string_view finalizer) {
  Json finalizers = object["metadata"]["finalizers"];
  if (std::erase(finalizers.edit_items(), Json(finalizer)) == 0) return object;
  return save_difference(*this, object, {{"metadata", {{"finalizers", finalizers}}}}, {});
}

void Context::remove(const Object& object) {
  if (object.deleting()) return;
  try {
    send(Request::remove(object));
  } catch (const Error& error) {
    // With the UID as the only precondition, a conflict means that another object now has the name.
    if (!error.is_not_found() && !error.is_conflict()) throw;
  }
}

void Context::remove_if_unchanged(const Object& object) {
  if (object.deleting()) return;
  try {
    send(Request::remove(object).if_unchanged(object));
  } catch (const Error& error) {
    if (!error.is_not_found()) throw;
  }
}

davit_request Context::prioritised(const Request& request) const {
  davit_request raw = request.raw();
  raw.priority = priority_;
  return raw;
}

std::optional<Object> Context::send(const Request& request) {
  const davit_request raw = prioritised(request);
  const davit_object* reply = nullptr;
  check(call_, tables().api[&davit_api_ext::send](call_, &raw, &reply));
  return detail::adopt_object(reply);
}

Pending Context::start(const Request& request) {
  const davit_request raw = prioritised(request);
  Pending pending;
  check(call_, tables().api[&davit_api_ext::start](call_, &raw, &pending.raw));
  return pending;
}

std::optional<Object> Context::wait(Pending pending) {
  const davit_object* reply = nullptr;
  check(call_, tables().api[&davit_api_ext::wait](call_, pending.raw, &reply));
  return detail::adopt_object(reply);
}

bool Context::has_write_backlog() const noexcept {
  const auto ask = tables().api.find(&davit_api_ext::has_write_backlog);
  return ask && ask(call_) != 0;
}

}  // namespace davit
