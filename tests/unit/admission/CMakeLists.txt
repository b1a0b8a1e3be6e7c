davit_add_test(protocol_test
  SOURCES parse_budget_test.cpp protocol_test.cpp
  LINK davit_admission test_basics
  LABELS unit
)
davit_add_test(registration_test
  SOURCES keyring_test.cpp registration_test.cpp
  LINK davit_admission test_basics
  LABELS unit
)
