davit_add_test(bridge_test
  SOURCES rbac_rules_test.cpp
  LINK davit_bridge test_basics
  LABELS unit
)
