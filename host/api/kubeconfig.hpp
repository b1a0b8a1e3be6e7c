#pragma once

#include "api/cluster.hpp"
#include "os/environment.hpp"

#include <functional>
#include <string>

namespace davit::api {

/// Says where `load_cluster` looks for the cluster's configuration.
struct ClusterSource {
  /// If set, this file must exist, and it is not merged with any other.
  std::string kubeconfig;
  /// If set, this replaces the kubeconfig's current context.
  std::string context;
  std::function<std::string(const std::string& name)> environment = os::environment_variable;
  std::string service_account_directory = "/var/run/secrets/kubernetes.io/serviceaccount";
};

/// Reads the first source that applies: `source.kubeconfig`, the files in KUBECONFIG, the Pod's
/// ServiceAccount, or ~/.kube/config. A broken source throws an `Error` that names the file and the field. It
/// never falls back to the next source, which could be another cluster.
Cluster load_cluster(const ClusterSource& source);

}  // namespace davit::api
