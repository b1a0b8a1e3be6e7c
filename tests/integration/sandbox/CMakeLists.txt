add_library(sandbox_fixture STATIC EXCLUDE_FROM_ALL extensions_fixture.cpp fixture.cpp)
target_link_libraries(sandbox_fixture PUBLIC test_cluster)

# Each program starts one control plane, and runs its files in the order in which they are listed. The
# files are grouped so that each program takes about two minutes on a busy machine.

# These tests share a host that watches all namespaces, so they cannot share a control plane with tests that
# start their own host. limits_test.cpp is last, because it leaves 5,000 Pods behind.
davit_add_test(sandbox_test
  SOURCES children_test.cpp lifecycle_test.cpp metrics_test.cpp writes_test.cpp ownership_test.cpp
          limits_test.cpp
  LINK sandbox_fixture
  LABELS integration
  DEPENDS davit plugin_sandbox
)

# all_namespaces_test.cpp is first, because its host would also reconcile the objects of earlier tests.
# v1alpha1_test.cpp is last, because the CRDs that it leaves behind need its host's conversion webhook.
davit_add_test(sandbox_extensions_test
  SOURCES all_namespaces_test.cpp claims_test.cpp pools_test.cpp rolling_test.cpp idle_test.cpp
          pod_failure_test.cpp dashboard_test.cpp isolation_test.cpp profiles_test.cpp tracing_test.cpp
          v1alpha1_test.cpp
  LINK sandbox_fixture
  LABELS integration
  DEPENDS davit plugin_sandbox
)

davit_add_test(sandbox_faults_test LONG
  SOURCES races_test.cpp faults_test.cpp stale_caches_test.cpp
  LINK sandbox_fixture
  LABELS integration
  DEPENDS davit plugin_sandbox
)

# older_crds_test.cpp is last, because it leaves the CRDs changed.
davit_add_test(sandbox_safety_test
  SOURCES crowding_test.cpp rejections_test.cpp restore_test.cpp upgrade_test.cpp request_counts_test.cpp
          pool_fairness_test.cpp older_crds_test.cpp
  LINK sandbox_fixture
  LABELS integration
  DEPENDS davit plugin_sandbox
)
