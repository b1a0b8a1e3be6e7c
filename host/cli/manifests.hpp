#pragma once

#include "manager/host_declarations.hpp"

#include <set>
#include <string>
#include <vector>

namespace davit::cli {

struct ManifestOptions {
  /// The parts to print, out of "crds", "rbac" and "webhooks". If there are none, all are printed.
  std::vector<std::string> only;
  /// The host's own namespace. If it is empty, `admission.service.namespace` is used.
  std::string ns;
  /// If this is true, only the ServiceAccount NAME-plan is printed, with the RBAC rules for a plan.
  bool read_only = false;
};

/// Returns the objects that the host and its plugins need in a cluster, as YAML documents.
std::string render_manifests(const manager::HostDeclarations& declared, const ManifestOptions& options);

/// Returns the PolicyRule for one of a plugin's declared rules.
Json policy_rule(const bridge::RbacRules::Target& target, const std::set<std::string>& verbs);

/// Adds the annotations that tell Helm, Argo CD and Flux to keep a CRD, since deleting it deletes every
/// object of its kind.
Json protected_from_pruning(Json crd);

}  // namespace davit::cli
