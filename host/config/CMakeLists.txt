davit_add_layer(config
  node.cpp
  yaml.cpp
  yaml_writer.cpp
)
target_link_libraries(davit_config PUBLIC davit_telemetry PRIVATE yaml-cpp)
