davit_add_test(leaderelection_test
  SOURCES leader_elector_test.cpp
  LINK davit_leaderelection test_basics
  LABELS integration threads
)

davit_add_test(leases_test
  SOURCES plugin_lease_test.cpp siblings_test.cpp
  LINK host_fixture davit_manager
  LABELS integration
  DEPENDS davit plugin_sandbox plugin_stamp test_plugins
)
