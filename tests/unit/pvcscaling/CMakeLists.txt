set(CMAKE_UNITY_BUILD OFF)
davit_add_test(pvcscaling_decisions_test
  SOURCES decisions_test.cpp
  LINK pvcscaling_decisions test_basics
  LABELS unit
)
target_include_directories(pvcscaling_decisions_test PRIVATE "${PROJECT_SOURCE_DIR}/plugins")
