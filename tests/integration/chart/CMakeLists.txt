davit_add_test(chart_test
  SOURCES chart_test.cpp listeners_test.cpp retirement_test.cpp values_test.cpp
  LINK test_cluster
  LABELS integration
  DEPENDS davit plugins plugin_newer plugin_owner plugin_stamp
)
target_compile_definitions(chart_test PRIVATE PROJECT_VERSION="${PROJECT_VERSION}")

# Each of these tests starts a control plane of its own, because it changes the CRDs.
davit_add_test(chart_takeover_test
  SOURCES takeover_test.cpp
  LINK test_cluster
  LABELS integration
  DEPENDS davit plugin_sandbox
)
