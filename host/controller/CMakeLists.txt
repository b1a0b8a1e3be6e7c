davit_add_layer(controller
  USES telemetry json
  SOURCES
    controller.cpp
    controller_metrics.cpp
    loop_detector.cpp
    reconcile_history.cpp
    work_queue.cpp
)
