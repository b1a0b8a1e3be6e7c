davit_add_layer(telemetry
  USES os
  SOURCES
    log.cpp
    metrics.cpp
    probe.cpp
    redaction.cpp
)
target_link_libraries(davit_telemetry PUBLIC prometheus-cpp::core PRIVATE spdlog::spdlog)
