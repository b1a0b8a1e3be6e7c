davit_add_test(bridge_test
  SOURCES rights_test.cpp
  LINK davit_bridge test_basics
  LABELS unit
)
