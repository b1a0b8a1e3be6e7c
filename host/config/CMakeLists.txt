davit_add_layer(config
  USES telemetry
  SOURCES
    config.cpp
    host_schema.cpp
    listen.cpp
    node.cpp
    schema.cpp
    schema_validator.cpp
    secrets.cpp
    yaml.cpp
    yaml_input.cpp
    yaml_writer.cpp
)
target_link_libraries(davit_config PRIVATE yaml-cpp davit_core_internals)
