davit_add_layer(cache
  health.cpp
  informer.cpp
  list.cpp
  list_decoder.cpp
  object.cpp
  object_client.cpp
  outline.cpp
  reflector.cpp
  registry.cpp
  store.cpp
  view.cpp
  watch_decoder.cpp
  watch_spec.cpp
)
target_link_libraries(davit_cache PUBLIC davit_api davit_telemetry Boost::headers)
target_link_libraries(davit_cache PRIVATE davit_json_reader)
