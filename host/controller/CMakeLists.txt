davit_add_layer(controller
  USES telemetry json
  SOURCES
    changed_fields.cpp
    controller.cpp
    controller_metrics.cpp
    failing_keys.cpp
    loop_detector.cpp
    recent_warnings.cpp
    reconcile_history.cpp
    work_queue.cpp
)
