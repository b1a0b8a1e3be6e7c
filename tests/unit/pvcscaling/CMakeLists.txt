davit_add_test(pvcscaling_decisions_test
  SOURCES decisions_test.cpp
  LINK pvcscaling_resize test_basics
  LABELS unit
)
