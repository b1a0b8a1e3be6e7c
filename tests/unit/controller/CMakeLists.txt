davit_add_test(controller_test
  SOURCES
    changed_fields_test.cpp
    controller_test.cpp
    failing_keys_test.cpp
    loop_detector_test.cpp
    recent_warnings_test.cpp
    reconcile_history_test.cpp
    work_queue_test.cpp
  LINK davit_controller test_basics
  LABELS unit threads
)
