#pragma once

#include "api/cluster.hpp"

#include <functional>
#include <string>

namespace davit::api {

/// The value of one of this process's environment variables, or nothing.
std::string process_environment(const std::string& name);

/// Where to look for the cluster.
struct ClusterSource {
  /// A file that must exist, and is never merged with another.
  std::string kubeconfig;
  /// Replaces the kubeconfig's current context.
  std::string context;
  std::function<std::string(const std::string& name)> environment = process_environment;
  std::string service_account_folder = "/var/run/secrets/kubernetes.io/serviceaccount";
};

/// Reads the first source that applies: `source.kubeconfig`, the files in KUBECONFIG, the Pod's service
/// account, or ~/.kube/config. A broken source never gives way to the next, which could be another
/// cluster: it throws `Error`, naming the file and the field.
Cluster load_cluster(const ClusterSource& source);

}  // namespace davit::api
