davit_add_layer(bridge
  account.cpp
  cache_group.cpp
  call.cpp
  callbacks.cpp
  catalog.cpp
  ext_admission.cpp
  ext_api.cpp
  ext_cache.cpp
  ext_controller.cpp
  ext_download.cpp
  ext_events.cpp
  ext_http.cpp
  ext_metrics.cpp
  ext_object.cpp
  ext_tasks.cpp
  ext_trace.cpp
  ext_watches.cpp
  ext_yaml.cpp
  host_table.cpp
  instance.cpp
  library.cpp
  metric.cpp
  pending.cpp
  rights.cpp
)
target_link_libraries(davit_bridge PUBLIC davit_admission davit_config PRIVATE ${CMAKE_DL_LIBS})
set_source_files_properties(host_table.cpp PROPERTIES COMPILE_DEFINITIONS DAVIT_VERSION="${PROJECT_VERSION}")
