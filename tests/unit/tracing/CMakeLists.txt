davit_add_test(tracing_test
  SOURCES span_test.cpp
  LINK davit_tracing test_basics
  LABELS unit
)
