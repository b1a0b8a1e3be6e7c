davit_add_layer(runtime
  controller.cpp
  controller_metrics.cpp
  crd_installer.cpp
  elector.cpp
  event_correlator.cpp
  event_recorder.cpp
  identity.cpp
  ownership.cpp
  span.cpp
  span_exporter.cpp
  work_queue.cpp
)
target_link_libraries(davit_runtime PUBLIC davit_cache davit_net)
