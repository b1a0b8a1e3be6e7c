set(CMAKE_UNITY_BUILD OFF)
davit_add_test(sandbox_decisions_test
  SOURCES decisions_test.cpp extensions_test.cpp profiles_test.cpp safety_test.cpp
  LINK sandbox_decisions test_basics
  LABELS unit
)
target_include_directories(sandbox_decisions_test PRIVATE "${PROJECT_SOURCE_DIR}/plugins")
