davit_add_test(commands_test
  SOURCES commands_test.cpp
  LINK test_cluster
  LABELS integration
  DEPENDS davit plugin_sandbox plugin_stamp plugin_cstamp test_plugins
)

davit_add_test(host_test
  SOURCES caches_test.cpp fixture.cpp leadership_test.cpp life_cycle_test.cpp plugins_test.cpp
  LINK test_cluster davit_runtime
  LABELS integration
  DEPENDS davit plugin_sandbox plugin_stamp plugin_cstamp test_plugins
)
