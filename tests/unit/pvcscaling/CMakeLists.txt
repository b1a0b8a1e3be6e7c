davit_add_test(pvcscaling_decisions_test
  SOURCES decision_test.cpp event_throttle_test.cpp injection_test.cpp policy_test.cpp resize_record_test.cpp
          sizing_test.cpp status_test.cpp usage_history_test.cpp volume_stats_test.cpp
  LINK pvcscaling_resize test_basics
  LABELS unit
)
