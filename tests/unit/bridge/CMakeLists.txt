davit_add_test(bridge_test
  SOURCES client_wrappers_test.cpp dynamic_informers_test.cpp rbac_rules_test.cpp
  LINK davit_bridge scripted_api
  LABELS unit threads
)
