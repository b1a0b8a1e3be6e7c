davit_add_test(core_test
  SOURCES field_test.cpp health_test.cpp helpers_test.cpp injection_test.cpp json_test.cpp parsers_test.cpp patch_test.cpp typed_test.cpp
  LINK davit_core_internals test_basics
  LABELS unit
)
