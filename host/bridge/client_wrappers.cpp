#include "bridge/client_wrappers.hpp"

#include "api/response.hpp"
#include "bridge/plugin_usage.hpp"
#include "bridge/rbac_rules.hpp"
#include "cache/namespace_scope.hpp"

#include <davit/text.hpp>

namespace davit::bridge {
namespace {

using client::ClientWrapper;
using client::ClusterClient;
using client::Operation;

RequestAttributes attributes_of(const api::Resource& resource, const Operation& operation) {
  return {std::string(rbac_verb_of(operation.verb)), resource.group,
          rbac_resource_name(resource.plural, operation.subresource), operation.ns, operation.name};
}

class RbacClient final : public ClientWrapper {
 public:
  RbacClient(std::shared_ptr<ClusterClient> inner, const RbacRules& rules)
      : ClientWrapper(std::move(inner)), rules_(rules) {}

  json::ObjectPtr perform(const api::Resource& resource, const Operation& operation,
                          const os::CancelScope& scope) override {
    rules_.check(attributes_of(resource, operation));
    return ClientWrapper::perform(resource, operation, scope);
  }

  std::vector<json::ObjectPtr> list(const api::Resource& resource, const cache::WatchSpec& spec,
                                    const os::CancelScope& scope) override {
    rules_.check({"list", resource.group, resource.plural, spec.ns});
    return ClientWrapper::list(resource, spec, scope);
  }

  std::string get_path(const std::string& path, std::size_t max_bytes,
                       const os::CancelScope& scope) override {
    rules_.check(RequestAttributes::of_path(path));
    return ClientWrapper::get_path(path, max_bytes, scope);
  }

  void record_event(const client::EventInput& event) override {
    rules_.check({"create", "", "events"});
    ClientWrapper::record_event(event);
  }

 private:
  const RbacRules& rules_;
};

class SelectorClient final : public ClientWrapper {
 public:
  SelectorClient(std::shared_ptr<ClusterClient> inner, const cache::NamespaceScope& namespaces,
                 const RbacRules& rules)
      : ClientWrapper(std::move(inner)), namespaces_(namespaces), rules_(rules) {}

  json::ObjectPtr perform(const api::Resource& resource, const Operation& operation,
                          const os::CancelScope& scope) override {
    if (operation.verb != Operation::Verb::Get && resource.namespaced && !operation.ns.empty() &&
        !rules_.allows_by_namespace(attributes_of(resource, operation))) {
      require_selected(operation.ns, scope);
    }
    return ClientWrapper::perform(resource, operation, scope);
  }

 private:
  void require_selected(const std::string& ns, const os::CancelScope& scope) const {
    while (!namespaces_.wait_until_known(scope)) scope.check();
    if (namespaces_.may_include(ns)) return;
    throw api::status_error(403, "Forbidden",
                            concat("the namespace ", ns, " does not match cluster.namespaceSelector"));
  }

  const cache::NamespaceScope& namespaces_;
  const RbacRules& rules_;
};

class UsageClient final : public ClientWrapper {
 public:
  UsageClient(std::shared_ptr<ClusterClient> inner, PluginUsage& usage)
      : ClientWrapper(std::move(inner)), usage_(usage) {}

  json::ObjectPtr perform(const api::Resource& resource, const Operation& operation,
                          const os::CancelScope& scope) override {
    usage_.count_call(rbac_verb_of(operation.verb));
    return ClientWrapper::perform(resource, operation, scope);
  }

  std::vector<json::ObjectPtr> list(const api::Resource& resource, const cache::WatchSpec& spec,
                                    const os::CancelScope& scope) override {
    usage_.count_call("list");
    return ClientWrapper::list(resource, spec, scope);
  }

 private:
  PluginUsage& usage_;
};

}  // namespace

std::string_view rbac_verb_of(Operation::Verb verb) {
  switch (verb) {
    case Operation::Verb::Get:
      return "get";
    case Operation::Verb::Create:
      return "create";
    case Operation::Verb::Update:
      return "update";
    case Operation::Verb::Delete:
      return "delete";
    case Operation::Verb::MergePatch:
    case Operation::Verb::JsonPatch:
    case Operation::Verb::StrategicPatch:
    case Operation::Verb::Apply:
      break;
  }
  return "patch";
}

std::shared_ptr<ClusterClient> with_rbac(std::shared_ptr<ClusterClient> inner, const RbacRules& rules) {
  return std::make_shared<RbacClient>(std::move(inner), rules);
}

std::shared_ptr<ClusterClient> with_namespace_selector(std::shared_ptr<ClusterClient> inner,
                                                       const cache::NamespaceScope& namespaces,
                                                       const RbacRules& rules) {
  if (!namespaces.has_selector()) return inner;
  return std::make_shared<SelectorClient>(std::move(inner), namespaces, rules);
}

std::shared_ptr<ClusterClient> with_usage(std::shared_ptr<ClusterClient> inner, PluginUsage& usage) {
  return std::make_shared<UsageClient>(std::move(inner), usage);
}

}  // namespace davit::bridge
