davit_add_test(config_test
  SOURCES config_test.cpp yaml_test.cpp
  LINK test_basics
  LABELS unit
)
