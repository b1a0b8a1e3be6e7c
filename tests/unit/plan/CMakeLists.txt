davit_add_test(plan_unit_test
  SOURCES crd_schema_test.cpp manifest_files_test.cpp merge_test.cpp read_only_rbac_test.cpp yaml_diff_test.cpp
  LINK davit_plan test_basics
  LABELS unit
)
