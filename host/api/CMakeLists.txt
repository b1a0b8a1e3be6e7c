davit_add_layer(api
  client.cpp
  credentials.cpp
  discovery.cpp
  exec_plugin.cpp
  kubeconfig.cpp
  kubeconfig_file.cpp
  request.cpp
  response.cpp
  write_gate.cpp
)
target_link_libraries(davit_api PUBLIC davit_net davit_telemetry PRIVATE davit_config)
set_source_files_properties(client.cpp PROPERTIES COMPILE_DEFINITIONS
  "DAVIT_VERSION=\"${PROJECT_VERSION}\";DAVIT_PROCESSOR=\"${CMAKE_SYSTEM_PROCESSOR}\"")
