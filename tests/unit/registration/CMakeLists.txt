davit_add_test(registration_test
  SOURCES registration_test.cpp
  LINK davit_registration test_basics
  LABELS unit
)
