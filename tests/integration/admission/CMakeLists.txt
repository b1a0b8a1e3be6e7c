davit_add_test(steward_test
  SOURCES registering_test.cpp replica.cpp steward_test.cpp
  LINK test_cluster davit_certs
  LABELS integration
)
