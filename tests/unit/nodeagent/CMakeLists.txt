set(CMAKE_UNITY_BUILD OFF)
davit_add_test(nodeagent_decisions_test
  SOURCES grammars_test.cpp plan_test.cpp
  LINK nodeagent_image test_basics
  LABELS unit
)
