davit_add_test(protocol_test
  SOURCES protocol_test.cpp
  LINK davit_admission test_basics
  LABELS unit
)
