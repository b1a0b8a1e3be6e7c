davit_add_test(json_test
  SOURCES object_test.cpp
  LINK davit_json scripted_api
  LABELS unit
)
