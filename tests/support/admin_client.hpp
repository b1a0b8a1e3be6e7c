#pragma once

#include "api/client.hpp"
#include "api/kubeconfig.hpp"

#include <davit/testing/control_plane.hpp>

namespace davit::test {

/// Returns the host's API client as the cluster's administrator, for tests that run parts of the host.
inline api::Client admin_client(const ControlPlane& cluster) {
  return api::Client(api::load_cluster({.kubeconfig = cluster.admin_kubeconfig()}),
                     {.max_writes_in_flight = 0});
}

}  // namespace davit::test
