davit_add_layer(controller
  USES telemetry json
  SOURCES
    controller.cpp
    controller_metrics.cpp
    history.cpp
    loop_detector.cpp
    work_queue.cpp
)
