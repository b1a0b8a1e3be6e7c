#include "plan/plan_client.hpp"

#include "bridge/client_wrappers.hpp"
#include "controller/reconcile_history.hpp"
#include "plan/status_errors.hpp"

#include <davit/text.hpp>

namespace davit::plan {
namespace {

// These are answers that a plugin expects, and acts on.
bool is_ordinary(const Error& error) {
  return error.is_not_found() || error.is_conflict() || error.is_already_exists() ||
         error.code() == Code::NoSuchKind || error.code() == Code::Cancelled;
}

}  // namespace

auto PlanClient::noting_failure(const Author& author, std::string_view what, const auto& request) {
  try {
    return request();
  } catch (const Error& error) {
    if (!is_ordinary(error)) deps_.findings.add_error(author, concat("cannot ", what, ": ", error.what()));
    throw;
  }
}

json::ObjectPtr PlanClient::perform(const api::Resource& resource, const client::Operation& operation,
                                    const os::CancelScope& scope) {
  using enum client::Operation::Verb;
  const Author author{plugin_, operation.field_manager, operation.key};
  const auto write = [&] { return deps_.writer.perform(resource, operation, author, scope); };
  // A plugin makes a dry run to learn whether the write would fail.
  if (operation.dry_run && operation.verb != Get && !is_review(resource.group)) return write();

  const std::string what =
      concat(bridge::rbac_verb_of(operation.verb), " ",
             trim(controller::object_title(resource.kind, operation.ns, operation.name)));
  return noting_failure(author, what, [&] {
    if (operation.verb == Get) return get(resource, operation, scope);
    return is_review(resource.group) ? review(resource, operation, scope) : write();
  });
}

json::ObjectPtr PlanClient::get(const api::Resource& resource, const client::Operation& operation,
                                const os::CancelScope& scope) {
  // This throws for a name or namespace that a running host would not send.
  static_cast<void>(client::to_request(resource, operation));
  const Key key{resource.namespaced ? operation.ns : "", operation.name};
  json::ObjectPtr object = operation.subresource.empty() || operation.subresource == "status"
                               ? deps_.overlay.get(resource, key, scope)
                               : deps_.source.get(resource, key.ns, key.name, operation.subresource, scope);
  if (!object) throw not_found(resource, key.name);
  return object;
}

json::ObjectPtr PlanClient::review(const api::Resource& resource, const client::Operation& operation,
                                   const os::CancelScope& scope) {
  json::ObjectPtr answer = deps_.source.review(resource, operation, scope);
  if (deps_.source.is_offline()) {
    deps_.findings.add_warning({plugin_}, "with no cluster, every access review is assumed to be allowed");
  } else if (answer && Json::parse(answer->text())["status"]["allowed"] == Json(false)) {
    deps_.findings.add_warning(
        {plugin_}, "an access review was denied; roles and bindings count only once they are in the cluster");
  }
  return answer;
}

std::vector<json::ObjectPtr> PlanClient::list(const api::Resource& resource, const cache::WatchSpec& spec,
                                              const os::CancelScope& scope) {
  return noting_failure({plugin_}, "list " + spec.to_string(),
                        [&] { return deps_.overlay.list(resource, spec, scope); });
}

std::string PlanClient::get_path(const std::string& path, std::size_t max_bytes,
                                 const os::CancelScope& scope) {
  return noting_failure({plugin_}, "GET " + path,
                        [&] { return deps_.source.get_path(path, max_bytes, scope); });
}

}  // namespace davit::plan
