davit_add_test(webhook_test
  SOURCES configuration_test.cpp parse_budget_test.cpp protocol_test.cpp router_test.cpp
  LINK davit_webhook test_basics
  LABELS unit threads
)
