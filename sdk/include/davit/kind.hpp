#pragma once

#include <string_view>

namespace davit {

/// A kind of object. `plural` and `cluster_scoped` let the host print RBAC rules without asking a cluster.
struct Kind {
  std::string_view api_version;
  std::string_view name;
  std::string_view plural;
  bool cluster_scoped = false;
};

/// Returns the API group of "GROUP/VERSION". It is empty for the core group's "v1".
constexpr std::string_view group_of(std::string_view api_version) {
  const auto slash = api_version.find('/');
  return slash == std::string_view::npos ? std::string_view() : api_version.substr(0, slash);
}

constexpr std::string_view version_of(std::string_view api_version) {
  return api_version.substr(api_version.find('/') + 1);
}

namespace kinds {

inline constexpr Kind config_map{"v1", "ConfigMap", "configmaps"};
inline constexpr Kind deployment{"apps/v1", "Deployment", "deployments"};
inline constexpr Kind job{"batch/v1", "Job", "jobs"};
inline constexpr Kind node{"v1", "Node", "nodes", true};
inline constexpr Kind persistent_volume_claim{"v1", "PersistentVolumeClaim", "persistentvolumeclaims"};
inline constexpr Kind pod{"v1", "Pod", "pods"};
inline constexpr Kind secret{"v1", "Secret", "secrets"};
inline constexpr Kind service{"v1", "Service", "services"};
inline constexpr Kind storage_class{"storage.k8s.io/v1", "StorageClass", "storageclasses", true};

}  // namespace kinds
}  // namespace davit
