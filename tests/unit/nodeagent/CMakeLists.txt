set(CMAKE_UNITY_BUILD OFF)
davit_add_test(nodeagent_decisions_test
  SOURCES grammars_test.cpp plan_test.cpp
  LINK nodeagent_decisions test_basics
  LABELS unit
)
target_include_directories(nodeagent_decisions_test PRIVATE "${PROJECT_SOURCE_DIR}/plugins")
