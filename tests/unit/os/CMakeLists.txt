davit_add_test(os_test
  SOURCES lru_test.cpp process_test.cpp threads_test.cpp
  LINK davit_os test_basics
  LABELS unit threads
)
