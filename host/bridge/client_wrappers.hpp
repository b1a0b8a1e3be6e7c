// The wrappers that the host puts around every plugin's client.
#pragma once

#include "client/cluster_client.hpp"

#include <memory>
#include <string_view>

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

}  // namespace davit::bridge
