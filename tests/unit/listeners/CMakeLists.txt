davit_add_test(listeners_test
  SOURCES forwarding_test.cpp holding_test.cpp limits_test.cpp messages_test.cpp
  LINK davit_listeners test_basics test_server
  LABELS unit threads
)
