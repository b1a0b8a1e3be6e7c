#include "plan/admission.hpp"

#include "api/response.hpp"
#include "bridge/callbacks.hpp"
#include "plan/builtin_kinds.hpp"

#include <davit/kind.hpp>
#include <davit/patch.hpp>
#include <davit/selector.hpp>
#include <davit/text.hpp>

#include <algorithm>

namespace davit::plan {
namespace {

using Request = Admission::Request;

std::string_view operation_of(const Request& request, const Json& object) {
  if (object.is_null()) return "DELETE";
  return request.old_object.is_null() ? "CREATE" : "UPDATE";
}

bool lists(const Json& names, std::string_view name) {
  return std::ranges::any_of(names.items(), [&](const Json& one) { return one == name || one == "*"; });
}

// This checks everything but the rule's apiVersions.
bool rule_covers(const Json& rule, const Request& request, std::string_view operation) {
  const api::Resource& resource = request.resource;
  const auto names_resource = [&](const Json& entry) {
    const std::vector<std::string_view> parts = split(entry.as_string(), '/');
    const std::string_view subresource = parts.size() > 1 ? parts[1] : "";
    return !parts.empty() && (parts[0] == "*" || parts[0] == resource.plural) &&
           (subresource == "*" || subresource == request.subresource);
  };
  return lists(rule["operations"], operation) && lists(rule["apiGroups"], resource.group) &&
         rule["scope"] != (resource.namespaced ? "Cluster" : "Namespaced") &&
         std::ranges::any_of(rule["resources"].items(), names_resource);
}

bool selects_object(const Json& settings, const Request& request, const Json& object) {
  if (settings["objectSelector"].empty()) return true;
  const Selector selector = Selector::from_json(settings["objectSelector"]);
  const auto matches = [&](const Json& one) {
    return !one.is_null() && selector.matches(one["metadata"]["labels"]);
  };
  return matches(object) || matches(request.old_object);
}

// The user is an administrator, since a plan cannot know who will apply the files, and the host's
// ServiceAccount may not exist yet.
std::string review_body(const Request& request, std::string_view api_version, const Json& object,
                        const Json& old_object) {
  const api::Resource& resource = request.resource;
  const std::string_view version = version_of(api_version);
  const Json review{
      {"uid", "plan"},
      {"kind", {{"group", resource.group}, {"version", version}, {"kind", resource.kind}}},
      {"resource", {{"group", resource.group}, {"version", version}, {"resource", resource.plural}}},
      {"subResource", request.subresource},
      {"namespace", request.key.ns},
      {"name", request.key.name},
      {"operation", operation_of(request, object)},
      {"userInfo",
       {{"username", "davit-plan"}, {"groups", Json::array({"system:masters", "system:authenticated"})}}},
      {"object", object},
      {"oldObject", old_object},
      {"dryRun", request.dry_run}};
  return Json{{"apiVersion", "admission.k8s.io/v1"}, {"kind", "AdmissionReview"}, {"request", review}}.dump();
}

}  // namespace

void Admission::set_webhooks(const webhook::WebhookSet& webhooks, std::list<bridge::Instance>& plugins) {
  mutators_.clear();
  validators_.clear();
  for (const bool mutating : {true, false}) {
    const Json configuration = webhook::webhook_configuration(webhooks, mutating, {});
    for (const Json& settings : configuration["webhooks"].items()) {
      for (bridge::Instance& plugin : plugins) {
        for (const bridge::Handles::Webhook& handle : plugin.handles().webhooks) {
          if (settings["name"] == handle.hook.name)
            (mutating ? mutators_ : validators_).push_back({plugin, handle, settings});
        }
      }
    }
  }
}

bool Admission::has_webhook_for(const api::Resource& resource) const {
  const auto covers = [&](const Hook& hook) {
    return std::ranges::any_of(hook.settings["rules"].items(), [&](const Json& rule) {
      return rule_covers(rule, {resource}, "CREATE") || rule_covers(rule, {resource}, "UPDATE");
    });
  };
  return std::ranges::any_of(mutators_, covers) || std::ranges::any_of(validators_, covers);
}

std::vector<Author> Admission::mutate(const Request& request, Json& object, const os::CancelScope& scope) {
  std::vector<Author> authors;
  // This holds the object as each webhook left it, to find those that must see a later change.
  std::vector<Json> seen;
  const auto run = [&](const Hook& hook) {
    Json changed = call(hook, request, object, scope);
    if (changed != object) authors.push_back({hook.plugin.name(), hook.handle.hook.name, request.key});
    object = std::move(changed);
  };
  for (const Hook& hook : mutators_) {
    run(hook);
    seen.push_back(object);
  }
  for (std::size_t i = 0; i < mutators_.size(); ++i) {
    if (mutators_[i].settings["reinvocationPolicy"] == "IfNeeded" && seen[i] != object) run(mutators_[i]);
  }
  return authors;
}

void Admission::validate(const Request& request, const Json& object, const os::CancelScope& scope) {
  for (const Hook& hook : validators_) call(hook, request, object, scope);
}

// Returns the apiVersion in which the webhook gets the object, or an empty string if it is not called.
std::string Admission::wanted_api_version(const Hook& hook, const Request& request, const Json& object,
                                          const os::CancelScope& scope) {
  const std::string_view operation = operation_of(request, object);
  // A plan cannot evaluate matchConditions. Those that skip a controller's own updates are common, and
  // calling the webhook regardless could deny what the API server allows.
  if (hook.settings.contains("matchConditions") && operation != "CREATE" && !request.is_by_user) return {};
  if (hook.plugin.state() != bridge::Instance::State::Running) return {};

  api::Resource wanted = request.resource;
  wanted.version.clear();
  for (const Json& rule : hook.settings["rules"].items()) {
    if (!rule_covers(rule, request, operation)) continue;
    if (lists(rule["apiVersions"], request.resource.version)) {
      wanted.version = request.resource.version;
    } else if (wanted.version.empty() && hook.settings["matchPolicy"] == "Equivalent") {
      wanted.version = rule["apiVersions"].item(0).as_string();
    }
  }
  const bool is_called = !wanted.version.empty() && selects_object(hook.settings, request, object) &&
                         selects_namespace(hook, request, object, scope);
  return is_called ? wanted.api_version() : std::string();
}

bool Admission::selects_namespace(const Hook& hook, const Request& request, const Json& object,
                                  const os::CancelScope& scope) {
  const bool is_namespace = request.resource.group.empty() && request.resource.kind == "Namespace";
  if (hook.settings["namespaceSelector"].empty() || (!request.resource.namespaced && !is_namespace))
    return true;
  const std::string& name = is_namespace ? request.key.name : request.key.ns;
  json::ObjectPtr ns = is_namespace && !object.is_null() ? json::Object::read(object.dump()) : nullptr;
  // The Namespace is read only if the selector needs more than its name.
  const Selector::Lookup label = [&](std::string_view key) -> std::optional<std::string_view> {
    if (key == "kubernetes.io/metadata.name") return name;
    if (!ns) ns = overlay_.get(guess_resource("v1", "Namespace"), {.name = name}, scope);
    return ns ? ns->label(key) : std::nullopt;
  };
  return Selector::from_json(hook.settings["namespaceSelector"]).matches(label);
}

Json Admission::call(const Hook& hook, const Request& request, const Json& object,
                     const os::CancelScope& scope) {
  const std::string api_version = wanted_api_version(hook, request, object, scope);
  if (api_version.empty()) return object;
  const std::string& name = hook.handle.hook.name;
  const Author author{hook.plugin.name(), name, request.key};
  Json given = in_version(object, api_version);
  const std::string body =
      review_body(request, api_version, given, in_version(request.old_object, api_version));

  webhook::Verdict verdict;
  try {
    const std::chrono::seconds timeout(hook.settings["timeoutSeconds"].as_int());
    verdict = bridge::review(hook.plugin, hook.handle, webhook::Review::read(body), scope.within(timeout));
  } catch (const Error& error) {
    const std::string message = concat("failed calling webhook ", quote(name), ": ", error.what());
    if (hook.settings["failurePolicy"] != "Ignore") throw api::status_error(500, "InternalError", message);
    // The webhook may have failed only because this is a plan, so the result cannot be relied on.
    findings_.add_error(author, message);
  }
  for (std::string& warning : verdict.warnings) findings_.add_warning(author, std::move(warning));
  if (!verdict.allowed) {
    throw api::status_error(
        verdict.code >= 400 ? verdict.code : 403, {},
        concat("admission webhook ", quote(name), " denied the request: ", verdict.message));
  }
  if (verdict.patch.empty() || !hook.handle.hook.mutating) return object;
  return in_version(apply_json_patch(std::move(given), Json::parse(verdict.patch)),
                    request.resource.api_version());
}

Json Admission::in_version(const Json& object, std::string_view api_version) const {
  if (object.is_null() || object["apiVersion"] == api_version) return object;
  return Json::parse(kinds_.convert(json::Object::read(object.dump()), api_version)->text());
}

}  // namespace davit::plan
