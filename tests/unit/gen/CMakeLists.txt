davit_add_test(gen_test
  SOURCES gen_test.cpp
  LINK davit_gen test_basics
  LABELS unit
)
