davit_add_layer(runtime
  activity.cpp
  controller.cpp
  controller_metrics.cpp
  crash_ledger.cpp
  crash_report.cpp
  crd_installer.cpp
  elector.cpp
  event_correlator.cpp
  event_recorder.cpp
  history.cpp
  identity.cpp
  ownership.cpp
  span.cpp
  span_exporter.cpp
  work_queue.cpp
)
target_link_libraries(davit_runtime PUBLIC davit_cache davit_net PRIVATE ${CMAKE_DL_LIBS})
