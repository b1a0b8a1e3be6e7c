davit_add_test(nodeagent_decisions_test
  SOURCES agent_config_test.cpp in_place_test.cpp rollout_test.cpp
          config_test.cpp containerd_test.cpp hosts_test.cpp image_test.cpp journal_test.cpp plan_test.cpp
          unit_jobs_test.cpp
  LINK nodeagent_in_place test_basics
  LABELS unit
)
davit_add_test(nodeagent_upkeep_decisions_test SOURCES upkeep_test.cpp LINK nodeagent_upkeep test_basics LABELS unit)
davit_add_test(nodeagent_credentials_decisions_test
  SOURCES credentials_test.cpp
  LINK nodeagent_credentials test_basics test_server
  LABELS unit
)
