davit_add_test(events_test
  SOURCES events_test.cpp
  LINK davit_events test_basics test_server
  LABELS unit threads
)
