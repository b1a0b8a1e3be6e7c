davit_add_test(crash_test
  SOURCES crash_history_test.cpp function_names_test.cpp
  LINK davit_crash test_basics
  LABELS unit
)
