davit_add_test(runtime_test
  SOURCES controller_test.cpp crash_ledger_test.cpp crd_precedence_test.cpp events_test.cpp loop_detector_test.cpp
          span_test.cpp work_queue_test.cpp
  LINK davit_runtime test_basics test_server
  LABELS unit threads
)
