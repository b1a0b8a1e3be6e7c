#include "cache/namespace_scope.hpp"

#include "cache/informer_factory.hpp"

#include <utility>

namespace davit::cache {

NamespaceScope::NamespaceScope(NamespaceNames names) : fixed_(std::move(names)) {}

NamespaceScope::NamespaceScope(InformerFactory& factory, std::string selector)
    : selected_(factory.acquire(
          {.api_version = "v1", .kind = "Namespace", .labels = std::move(selector), .metadata_only = true})) {
}

NamespaceScope NamespaceScope::of(const config::Config::Cluster& cluster, InformerFactory& factory) {
  if (!cluster.namespace_selector.empty()) return {factory, cluster.namespace_selector};
  return NamespaceScope({cluster.namespaces.begin(), cluster.namespaces.end()});
}

// A namespace that is being deleted stays in the scope until it is gone, since its objects may have
// finalizers to remove.
std::optional<NamespaceNames> NamespaceScope::names() const {
  if (!selected_) return is_cluster_wide() ? NamespaceNames{""} : fixed_;
  if (!selected_->store().synced()) return std::nullopt;
  NamespaceNames names;
  for (const json::ObjectPtr& object : selected_->store().list({})) names.emplace(object->name());
  return names;
}

bool NamespaceScope::may_include(std::string_view ns) const {
  if (!selected_) return is_cluster_wide() || fixed_.contains(ns);
  return !ns.empty() && (!selected_->store().synced() || selected_->store().get({{}, ns}) != nullptr);
}

bool NamespaceScope::wait_until_known(const os::CancelScope& scope, os::Instant since) const {
  return !selected_ || selected_->wait_until_synced(scope, since);
}

std::optional<Error> NamespaceScope::problem() const {
  return selected_ ? selected_->health().problem() : std::nullopt;
}

}  // namespace davit::cache
