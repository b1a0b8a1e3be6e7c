davit_add_test(crds_test
  SOURCES crd_precedence_test.cpp
  LINK davit_crds test_basics
  LABELS unit
)
