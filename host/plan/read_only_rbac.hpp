#pragma once

#include "bridge/rbac_rules.hpp"
#include "manager/host_declarations.hpp"

namespace davit::plan {

/// Returns the RBAC rules that are enough to plan a host's plugins. They allow only reads and access reviews.
bridge::RbacRules read_only_rules(const manager::HostDeclarations& declared);

}  // namespace davit::plan
