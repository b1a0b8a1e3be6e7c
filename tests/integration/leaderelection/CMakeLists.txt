davit_add_test(leaderelection_test
  SOURCES leader_elector_test.cpp
  LINK davit_leaderelection test_basics
  LABELS integration threads
)
