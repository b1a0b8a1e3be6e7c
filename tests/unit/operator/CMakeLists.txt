davit_add_test(operator_decisions_test
  SOURCES decisions_test.cpp
  LINK operator_play test_basics
  LABELS unit
)
