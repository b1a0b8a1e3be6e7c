add_library(sandbox_fixture STATIC EXCLUDE_FROM_ALL extensions_fixture.cpp fixture.cpp)
target_link_libraries(sandbox_fixture PUBLIC test_cluster)

davit_add_test(sandbox_test
  SOURCES children_test.cpp lifecycle_test.cpp metrics_test.cpp writes_test.cpp ownership_test.cpp
  LINK sandbox_fixture
  LABELS integration
  DEPENDS davit plugin_sandbox
)

# Mostly waiting, which can overlap with other programs.
davit_add_test(sandbox_limits_test
  SOURCES limits_test.cpp
  LINK sandbox_fixture
  LABELS integration
  DEPENDS davit plugin_sandbox
)

davit_add_test(sandbox_extensions_test
  SOURCES claims_test.cpp pools_test.cpp races_test.cpp faults_test.cpp
  LINK sandbox_fixture
  LABELS integration
  DEPENDS davit plugin_sandbox
)

davit_add_test(sandbox_safety_test
  SOURCES isolation_test.cpp rejections_test.cpp restore_test.cpp stale_caches_test.cpp upgrade_test.cpp
  LINK sandbox_fixture
  LABELS integration
  DEPENDS davit plugin_sandbox
)

davit_add_test(sandbox_options_test
  SOURCES all_namespaces_test.cpp profiles_test.cpp tracing_test.cpp v1alpha1_test.cpp
  LINK sandbox_fixture
  LABELS integration
  DEPENDS davit plugin_sandbox
)
