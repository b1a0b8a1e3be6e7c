/// All that a test of a plugin includes. It builds on GoogleTest, and runs the real host on a real API
/// server. For a test with no cluster, see `OfflineCluster`.
///
///     ControlPlane& cluster = ControlPlane::shared();
///     const Host host(cluster, {.config = yaml("plugins: {stamp: {}}")});
///     cluster.apply_yaml("{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}");
///     EXPECT_TRUE(eventually([&] { return cluster.get("/api/v1/namespaces/default/configmaps/a"); },
///                            includes(yaml("metadata: {labels: {seen: 'true'}}"))));
///     EXPECT_EQ(host.writes_to("configmaps"), 1);
#pragma once

#include <davit/testing/checks.hpp>
#include <davit/testing/control_plane.hpp>
#include <davit/testing/host.hpp>
#include <davit/testing/offline_cluster.hpp>
#include <davit/testing/sweep.hpp>
#include <davit/text.hpp>
