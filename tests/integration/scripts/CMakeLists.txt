davit_add_test(scripts_test LONG
  SOURCES cluster_test.cpp demo_test.cpp install_test.cpp
  LINK test_cluster test_server
  LABELS integration
  DEPENDS davit plugins
)

add_test(NAME schemas_are_current COMMAND "${PROJECT_SOURCE_DIR}/scripts/generate-schemas" --check)
set_tests_properties(schemas_are_current PROPERTIES ENVIRONMENT "DAVIT_BUILD=${PROJECT_BINARY_DIR}" LABELS integration TIMEOUT 300 SKIP_RETURN_CODE 77)

add_test(NAME alert_rules COMMAND "${PROJECT_SOURCE_DIR}/scripts/promtool" test rules
  "${CMAKE_CURRENT_SOURCE_DIR}/host_alerts_test.yaml" "${CMAKE_CURRENT_SOURCE_DIR}/pvcscaling_alerts_test.yaml")
set_tests_properties(alert_rules PROPERTIES LABELS integration TIMEOUT 300 SKIP_RETURN_CODE 77)
