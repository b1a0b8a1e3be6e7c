davit_add_test(crash_test
  SOURCES crash_ledger_test.cpp
  LINK davit_crash test_basics
  LABELS unit
)
