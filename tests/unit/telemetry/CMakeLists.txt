davit_add_test(telemetry_test
  SOURCES telemetry_test.cpp
  LINK davit_telemetry
  LABELS unit
)
