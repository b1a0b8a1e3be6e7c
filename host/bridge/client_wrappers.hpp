// The wrappers that the host puts around every plugin's client.
#pragma once

#include "client/cluster_client.hpp"

#include <memory>
#include <string_view>

namespace davit::cache {
class NamespaceScope;
}

namespace davit::bridge {

class PluginUsage;
class RbacRules;

/// Returns the RBAC verb that an operation needs, as a string literal.
std::string_view rbac_verb_of(client::Operation::Verb verb);

/// Throws `Code::Undeclared` for each request that `rules` does not allow. `rules` must outlive the result.
std::shared_ptr<client::ClusterClient> with_rbac(std::shared_ptr<client::ClusterClient> inner,
                                                 const RbacRules& rules);

/// Counts each request about objects in `usage`, which must outlive the result.
std::shared_ptr<client::ClusterClient> with_usage(std::shared_ptr<client::ClusterClient> inner,
                                                  PluginUsage& usage);

/// With `cluster.namespaceSelector`, the host's ClusterRole allows writes in every namespace. This refuses
/// those outside the selected ones with a 403, as the API server does with `cluster.namespaces`. `namespaces`
/// and `rules` must outlive the result.
std::shared_ptr<client::ClusterClient> with_namespace_selector(std::shared_ptr<client::ClusterClient> inner,
                                                               const cache::NamespaceScope& namespaces,
                                                               const RbacRules& rules);

}  // namespace davit::bridge
