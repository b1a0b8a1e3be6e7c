add_library(nodeagent_crash_injector MODULE EXCLUDE_FROM_ALL crash_injector.c)
set_target_properties(nodeagent_crash_injector PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
target_compile_definitions(nodeagent_crash_injector PRIVATE _GNU_SOURCE)

add_library(nodeagent_fixture OBJECT EXCLUDE_FROM_ALL fixture.cpp)
target_link_libraries(nodeagent_fixture PUBLIC test_cluster)

# The tests mostly wait, so they are several programs that CTest can run at the same time.
davit_add_test(nodeagent_test
  SOURCES cluster_test.cpp containerd_test.cpp downloads_test.cpp files_test.cpp images_test.cpp mirrors_test.cpp
          settings_test.cpp unit_kinds_test.cpp units_test.cpp
  LINK nodeagent_fixture davit_net
  LABELS integration
  DEPENDS davit plugin_nodeagent
)
davit_add_test(nodeagent_rollout_test
  SOURCES agent_config_test.cpp in_place_test.cpp rollout_crash_test.cpp serial_test.cpp static_pods_test.cpp
  LINK nodeagent_fixture
  LABELS integration
  DEPENDS davit plugin_nodeagent nodeagent_crash_injector
)
davit_add_test(nodeagent_recovery_test
  SOURCES crash_test.cpp cri_test.cpp drift_test.cpp dry_run_test.cpp revert_test.cpp rollback_test.cpp state_test.cpp
          upgrade_test.cpp
  LINK nodeagent_fixture
  LABELS integration
  DEPENDS davit plugin_nodeagent nodeagent_crash_injector
)
davit_add_test(nodeagent_upkeep_test
  SOURCES health_test.cpp heartbeat_test.cpp host_name_test.cpp restart_test.cpp unit_check_test.cpp
          whole_agent_test.cpp
  LINK nodeagent_fixture nodeagent_signer
  LABELS integration
  DEPENDS davit plugin_nodeagent
)

add_library(nodeagent_signer OBJECT EXCLUDE_FROM_ALL signer.cpp)
target_link_libraries(nodeagent_signer PUBLIC test_cluster)
davit_add_test(nodeagent_credentials_test
  SOURCES certificate_test.cpp tokens_test.cpp
  LINK nodeagent_fixture nodeagent_signer
  LABELS integration
  DEPENDS davit plugin_nodeagent nodeagent_crash_injector
)
davit_add_test(nodeagent_kubelet_test
  SOURCES kubelet_test.cpp swap_test.cpp
  LINK nodeagent_fixture nodeagent_signer
  LABELS integration
  DEPENDS davit plugin_nodeagent nodeagent_crash_injector
)
